// Traces: bounded summaries of the learner's own work, from which the runner draws pictures. simulator/README.md lists
// their records. Each tracer observes one case, or the whole run when there are none, and then writes what it has.
#pragma once

#include "simulator/findings/finding.h"
#include "simulator/ordering/conflicts.h"

// What every tracer's state begins with.
typedef struct {
    FindingLog *findings;
    HappensBefore *hb; // NULL unless the run is being checked
    bool is_optimised; // the code that runs
    NoteKey key;       // the tracer's own
} Tracer;

// NULL for a picture that is not wanted. The machine owns the tracers.
typedef struct {
    Tracer *of[PICTURE_KINDS];
} Tracers;

// `pictures` has a bit for each PictureKind.
Tracers tracers_start(unsigned pictures, Tracer common);
// Writes their records, and starts afresh.
void tracers_flush(const Tracers *tracers);

// For the tracer of elements: the checker has found unwritten ones in this output, so it is drawn even if no kernel
// came near it.
void trace_unfinished_output(void *state, const Buffer *buffer);
// For the tracer of races.
void trace_race(void *state, const WordedConflict *conflict);
