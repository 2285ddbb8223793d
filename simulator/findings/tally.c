#include "simulator/findings/tally.h"

#include <inttypes.h>

#include "simulator/findings/describe.h"

static TalliedBlock *entry_of(ThreadTally *tally, const Block *block) {
    MapValue *known = map_at(&tally->resident, (uintptr_t)block);
    TalliedBlock *entry = known->pointer;
    if (entry && entry->number == block->number) return entry;
    if (!entry) entry = known->pointer = xmalloc(sizeof *entry);
    *entry = (TalliedBlock){.number = block->number};
    if (!tally->blocks || block->number < tally->lowest.number) tally->lowest = *entry;
    tally->blocks++;
    return entry;
}

void tally_add(ThreadTally *tally, const Warp *warp, LaneMask lanes) {
    const Block *block = warp->block;
    const Grid *grid = block->grid;
    tally->latest_grid = grid->id;
    if (!tally->blocks) tally->first_grid = grid->id;
    if (grid->id != tally->first_grid) {
        tally->has_others = true;
        return;
    }
    LaneMask *seen = &entry_of(tally, block)->lanes[warp->index];
    tally->threads += lanes_count(lanes & ~*seen);
    *seen |= lanes;
    if (block->number == tally->lowest.number) tally->lowest.lanes[warp->index] |= lanes;
    tally->has_whole_grid = tally->threads == grid->block_count * dim3_volume(grid->task->launch.block);
}

char *tally_describe(const ThreadTally *tally, Dim3 grid, bool at_least) {
    if (!tally->threads) return NULL;
    unsigned here = 0;
    for (unsigned i = 0; i < MAX_BLOCK_WARPS; i++) here += lanes_count(tally->lowest.lanes[i]);
    Text text = {0};
    text_addf(&text, "block %s, thread%s %s", describe_index(grid, tally->lowest.number).text, plural(here),
              describe_ranges(tally->lowest.lanes, MAX_BLOCK_WARPS).text);
    uint64_t others = tally->blocks - 1;
    if (others)
        text_addf(&text, ", and %s%" PRIu64 " more block%s", at_least ? "at least " : "", others, plural(others));
    return text_take(&text);
}

void tally_free(ThreadTally *tally) {
    for (size_t i = 0; i < tally->resident.capacity; i++)
        if (tally->resident.entries[i].used) free(tally->resident.entries[i].value.pointer);
    map_free(&tally->resident);
}
