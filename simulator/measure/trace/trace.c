#include "simulator/measure/trace/tracer.h"

#include <string.h>

#include "protocol/records.h"
#include "simulator/checks/record.h"

static const Tracer *const TRACERS[PICTURE_KINDS] = {&elements_tracer, &blocks_tracer, &race_tracer, &traffic_tracer,
                                                     &pools_tracer};

static unsigned chosen; // a bit for each of those
static char *case_name;

static void on_block_started(Block *block) {
    if (!block->notes[NOTE_TRACE]) block->notes[NOTE_TRACE] = xmalloc(sizeof(BlockTrace));
    *trace_of_block(block) = (BlockTrace){0};
}

static void on_block_dropped(Block *block) {
    free(block->notes[NOTE_TRACE]);
}

static void on_barrier(const BarrierPass *pass) {
    trace_of_block(pass->block)->barriers++;
}

static unsigned tracers_named(const char *name, size_t length) {
    unsigned found = 0;
    for (size_t i = 0; i < COUNT_OF(TRACERS); i++) {
        const char *own = picture_names[i];
        if (strlen(own) == length && !strncmp(name, own, length)) found |= 1U << i;
    }
    return length == strlen("all") && !strncmp(name, "all", length) ? ALL_PICTURES : found;
}

bool trace_start(const char *names) {
    static const Observer block_notes = {
        .block_started = on_block_started, .block_dropped = on_block_dropped, .barrier = on_barrier};
    unsigned wanted = 0;
    for (size_t length; *names; names += length + (names[length] == ',')) {
        length = strcspn(names, ",");
        if (!tracers_named(names, length)) return false;
        wanted |= tracers_named(names, length);
    }
    chosen = wanted;
    if (chosen) events_observe(&block_notes);
    EACH_LANE(i, chosen) events_observe(&TRACERS[i]->observer);
    return true;
}

bool trace_is_on(PictureKind picture) {
    return chosen >> picture & 1;
}

void trace_finish(void) {
    EACH_LANE(i, chosen) TRACERS[i]->flush();
}

void trace_begin_case(const char *name) {
    trace_finish();
    free(case_name);
    case_name = xstrdup(name);
}

CodeLocation trace_location(Place place) {
    return (CodeLocation){.file = string_copy(place_file(place)), .line = (int)place_line(place)};
}

KernelLaunch trace_launch(const Task *task) {
    return (KernelLaunch){string_copy(task->what), trace_location(task->place), trace_dimensions(task->launch.grid),
                          trace_dimensions(task->launch.block)};
}

BufferLabel trace_buffer_label(const Buffer *buffer) {
    BufferLabel label = {string_copy(buffer->name), SPACE_GLOBAL,
                         trace_location(buffer->is_own ? NO_PLACE : buffer->place)};
    if (buffer->kind == BUFFER_SHARED) label.space = SPACE_SHARED;
    if (buffer->kind == BUFFER_CONSTANT) label.space = SPACE_CONSTANT;
    return label;
}

void trace_write(Trace trace) {
    RunRecord record = {RECORD_TRACE, .trace = trace};
    record.trace.case_name = string_copy(case_name);
    run_record_write(records_descriptor(), &record);
    run_record_free(&record);
}
