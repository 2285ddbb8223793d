// Checks one access against a buffer's history, a word at a time.
//
// A volatile access counts as a relaxed atomic when it serves as a flag. One that only carries data, as in a
// warp-synchronous reduction, needs ordering like any other.
#pragma once

#include "simulator/checks/race/report.h"

typedef struct {
    History *history;
    Viewer viewer;
    Ordering ordering;
    unsigned rivals;      // a bit for each set that may hold a conflict
    const Access *access; // NULL for a copy or the host
    unsigned lane;
    Conflict conflict;
} Probe;

// Whether the set may hold a stamp that is not ordered before the viewer.
bool probe_is_live(const Probe *probe, SetKind kind);
unsigned probe_find_rivals(const Probe *probe);
// Reports conflicts with these sets, apart from stamps with any of the flags; returns whether there was one.
bool probe_rivals(Probe *probe, size_t word, unsigned rivals, unsigned excused_flags);
// The same with the probe's own rivals, and then leaves its stamp.
void probe_word(Probe *probe, size_t word);
