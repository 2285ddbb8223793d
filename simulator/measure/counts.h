// Counts what each of the learner's grids does, so that a checker can judge how the work was done.
#pragma once

#include "simulator/include/warpbook_sim.h"
#include "simulator/ordering/order.h"

// Only checkers ask about launches and copies, and they begin a case first. Until then, no more of each are kept.
enum { MAX_KEPT_WITHOUT_CASE = 1024 };

typedef struct LaunchCounter LaunchCounter;

// Without `hb`, no two tasks count as concurrent. The machine owns the result.
LaunchCounter *counts_start(Machine *machine, HappensBefore *hb);
// Grids are numbered from 0 again.
void counts_begin_case(LaunchCounter *counter);
// Fills in the counts of the grid with this number, but for sectors and bank conflicts. NULL when there is none.
const Task *counts_launch(const LaunchCounter *counter, size_t index, WarpbookSimLaunch *launch);
// The `concurrent_stores` of a finished launch or copy.
uint64_t counts_concurrent_stores(const LaunchCounter *counter, const Task *task);

// For blocks that run on a worker's machine. It has no events for their accesses, so the second call counts those.
void counts_start_tally(Machine *machine, WarpbookSimLaunch *tally);
void counts_note_access(WarpbookSimLaunch *counts, const Access *access);
void counts_add_tally(LaunchCounter *counter, const Task *task, const WarpbookSimLaunch *tally);
