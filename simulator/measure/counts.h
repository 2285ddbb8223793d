// What each of the learner's grids did. The counts last for the whole run.
#pragma once

#include "simulator/simulation/simulation.h"

// NULL for a grid of the checker's own.
static inline WarpbookSimLaunch *counts_of(const Warp *warp) {
    return warp_task(warp)->notes[NOTE_COUNTS];
}

typedef enum { COUNTED_GLOBAL, COUNTED_SHARED, COUNTED_CONSTANT, NOT_COUNTED } CountedSpace;

static inline CountedSpace counts_space(const Buffer *buffer) {
    switch (buffer->kind) {
    case BUFFER_SHARED: return COUNTED_SHARED;
    case BUFFER_CONSTANT: return COUNTED_CONSTANT;
    case BUFFER_LOCAL:
    case BUFFER_INTERNAL: return NOT_COUNTED;
    default: return COUNTED_GLOBAL;
    }
}

static inline bool counts_diverges(const Branch *branch) {
    return branch->taken && branch->taken != branch->step.lanes;
}
