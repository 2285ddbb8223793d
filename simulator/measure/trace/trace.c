#include "simulator/measure/trace/tracer.h"

#include <string.h>

static const TracerKind *const KINDS[PICTURE_KINDS] = {&elements_tracer, &blocks_tracer, &race_tracer, &traffic_tracer,
                                                       &pools_tracer};

Tracers tracers_start(unsigned pictures, Tracer common) {
    Machine *machine = common.findings->machine;
    Tracers tracers = {0};
    EACH_LANE(i, pictures) {
        common.key = machine_new_note_key(machine);
        tracers.of[i] = memcpy(machine_alloc(machine, KINDS[i]->state_size), &common, sizeof common);

        machine_observe(machine, &KINDS[i]->observer, tracers.of[i]);
    }
    return tracers;
}

void tracers_flush(const Tracers *tracers) {
    for (size_t i = 0; i < PICTURE_KINDS; i++)
        if (tracers->of[i]) KINDS[i]->flush(tracers->of[i]);
}

CodeLocation trace_location(Place place) {
    return (CodeLocation){.file = string_copy(place_file(place)), .line = (int)place_line(place)};
}

KernelLaunch trace_launch(const Task *task) {
    return (KernelLaunch){string_copy(task->what), trace_location(task->place), dimensions_of(task->launch.grid),
                          dimensions_of(task->launch.block)};
}

BufferLabel trace_buffer_label(const Buffer *buffer) {
    BufferLabel label = {string_copy(buffer->name), SPACE_GLOBAL,
                         trace_location(buffer->from_checker ? NO_PLACE : buffer->place)};
    if (buffer->kind == BUFFER_SHARED) label.space = SPACE_SHARED;
    if (buffer->kind == BUFFER_CONSTANT) label.space = SPACE_CONSTANT;
    return label;
}

void trace_write(const Tracer *tracer, Trace trace) {
    RunRecord record = {RECORD_TRACE, .trace = trace};
    record.trace.case_name = string_copy(tracer->findings->case_name);
    sink_write(tracer->findings->sink, &record);
    run_record_free(&record);
}
