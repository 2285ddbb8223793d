// Counts the threads that had one finding, each once, in the first grid to have it. Its memory follows the blocks that
// are resident, and not the grid's size. A zeroed one is empty.
#pragma once

#include "base/map.h"
#include "simulator/machine/warp/warp.h"

// The lanes of one block.
typedef struct {
    uint64_t number;
    LaneMask lanes[MAX_BLOCK_WARPS];
} TalliedBlock;

typedef struct {
    uint64_t first_grid, latest_grid; // their ids
    uint64_t threads, blocks;
    bool has_whole_grid; // every thread of the first is counted
    bool has_others;     // in other grids
    TalliedBlock lowest;
    Map resident; // from a Block to its TalliedBlock. The machine uses a Block again once it has finished
} ThreadTally;

void tally_add(ThreadTally *tally, const Warp *warp, LaneMask lanes);
// Such as "block 3, threads 232-255", or NULL for no threads. The caller frees it.
char *tally_describe(const ThreadTally *tally, Dim3 grid, bool at_least);
void tally_free(ThreadTally *tally);
