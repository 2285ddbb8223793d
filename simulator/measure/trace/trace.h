// Traces: bounded summaries of the learner's own work, from which the runner draws pictures. simulator/README.md lists
// their records. Each tracer observes one case, or the whole run when there are none, and then writes what it has.
#pragma once

#include "simulator/checks/race/report.h"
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
