#include "simulator/measure/trace/trace.h"

#include <string.h>

static const Tracer *const TRACERS[] = {&elements_tracer, &blocks_tracer, &race_tracer, &traffic_tracer, &pools_tracer};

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
        const char *own = TRACERS[i]->name;
        if (strlen(own) == length && !strncmp(name, own, length)) found |= 1U << i;
    }
    return length == strlen("all") && !strncmp(name, "all", length) ? (1U << COUNT_OF(TRACERS)) - 1 : found;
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

bool trace_is_on(const Tracer *tracer) {
    EACH_LANE(i, chosen) {
        if (TRACERS[i] == tracer) return true;
    }
    return false;
}

void trace_finish(void) {
    EACH_LANE(i, chosen) TRACERS[i]->flush();
}

void trace_begin_case(const char *name) {
    trace_finish();
    free(case_name);
    case_name = xstrdup(name);
}

Record trace_record(const Tracer *tracer) {
    Record record = record_begin("trace");
    record_string(&record, "picture", tracer->name);
    record_string(&record, "case", case_name);
    return record;
}

void trace_record_launch(Record *record, const Task *task) {
    record_string(record, "kernel", task->what);
    record_place(record, task->place);
    record_size(record, "grid", task->launch.grid);
    record_size(record, "block", task->launch.block);
}

void trace_record_buffer(Record *record, const Buffer *buffer) {
    record_open(record, "buffer", '{');
    record_string(record, "name", buffer->name);
    record_string(record, "space",
                  buffer->kind == BUFFER_SHARED     ? "shared"
                  : buffer->kind == BUFFER_CONSTANT ? "constant"
                                                    : "global");
    record_place(record, buffer->is_own ? NO_PLACE : buffer->place);
    record_close(record, '}');
}
