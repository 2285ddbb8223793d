// What the simulator shares with runner/check/guest/loads.cpp, which sees each access of the learner's host code.
// All of it is weak, since a program may have either side without the other.
#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define WARPBOOK_SIM_SHARED __attribute__((weak, visibility("default")))

enum { WARPBOOK_SIM_PAGE = 4096, WARPBOOK_SIM_END_BITS = 10 };

// The ends of managed and pinned buffers, since what follows one in its last page cannot be guarded. The program
// defines the table and the simulator fills it. Of two ends that need one slot, the newer has it.
WARPBOOK_SIM_SHARED extern uintptr_t warpbook_sim_ends[1 << WARPBOOK_SIM_END_BITS];

static inline uintptr_t *warpbook_sim_end_slot(uintptr_t address) {
    return &warpbook_sim_ends[address / WARPBOOK_SIM_PAGE * 0x9e3779b97f4a7c15 >> (64 - WARPBOOK_SIM_END_BITS)];
}

// The access starts in the page of such an end, and goes beyond it.
WARPBOOK_SIM_SHARED void warpbook_sim_passed_end(uintptr_t address, int writes);
// The bytes that the code at `caller` is about to load look like those of unwritten memory.
WARPBOOK_SIM_SHARED void warpbook_sim_loaded_poison(uintptr_t address, unsigned size, void *caller);

#ifdef __cplusplus
}
#endif
