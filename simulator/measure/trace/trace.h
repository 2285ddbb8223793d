// Traces: bounded summaries of the learner's own work, from which the runner draws pictures. simulator/README.md lists
// their records. Each tracer observes one case, or the whole run when there are none, and then writes what it has.
#pragma once

#include "simulator/checks/race/report.h"
#include "simulator/checks/record.h"
#include "simulator/simulation/simulation.h"

// Switches on the tracers whose names are in this comma-separated list, or "all". False for a name that is none.
bool trace_start(const char *names);
// Writes the records of the case that has ended, and starts afresh.
void trace_begin_case(const char *name);
void trace_finish(void);

// The checker has found unwritten elements in this output. It is drawn even if no kernel came near it.
void trace_unfinished_output(const Buffer *buffer);

// One side of a race that has just become a finding, in that finding's words.
typedef struct {
    Party party;
    Place place;
    const char *who, *verb;
} RaceSide;

void trace_race(const char *code, const char *element, RaceSide earlier, RaceSide later);

// The rest is for the tracers.
typedef struct {
    const char *name;
    Observer observer;
    void (*flush)(void); // writes its records and forgets them
} Tracer;

extern const Tracer elements_tracer, blocks_tracer, race_tracer, traffic_tracer, pools_tracer;

bool trace_is_on(const Tracer *tracer);

// A resident block's NOTE_TRACE.
typedef struct {
    uint32_t barriers; // that it has passed
    uint32_t span;     // for blocks.c: from 1, or 0 when it is not followed
} BlockTrace;

static inline BlockTrace *trace_of_block(const Block *block) {
    return block->notes[NOTE_TRACE];
}

Record trace_record(const Tracer *tracer);
// Adds "kernel", "file", "line", "grid" and "block".
void trace_record_launch(Record *record, const Task *task);
// Adds "buffer": its name, its space and the line that allocated it.
void trace_record_buffer(Record *record, const Buffer *buffer);
