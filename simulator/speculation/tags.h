// The race check within one speculated block. It only has to prove that there is no race, so it is far simpler than the
// one in ordering/: a unit of memory has a tag for its last write, and one that stands for all of its reads.
#pragma once

#include "simulator/machine/events.h"

// From the top: the block's time, two flags for several threads, and a thread. It is 0 for none.
typedef uint32_t Tag;
enum {
    TAG_THREAD = MAX_BLOCK_THREADS - 1,
    TAG_WARP = TAG_THREAD & -WARP_SIZE,
    TAG_SEVERAL_LANES = MAX_BLOCK_THREADS,
    TAG_SEVERAL_WARPS = MAX_BLOCK_THREADS << 1,
    TAG_TICK = MAX_BLOCK_THREADS << 2,
};

// Who touches a run of units. A tag from before the last barrier, or before the warp's last __syncwarp, is lower than
// the matching one here.
typedef struct {
    Tag first;
    unsigned step; // 1 if each unit is the next lane's, and 0 if all are one lane's
    Tag barrier, warp_sync;
} Toucher;

// Neighbouring units that neighbouring lanes touch, or that one lane does.
typedef struct {
    size_t first;
    unsigned count, lane, step;
} UnitRun;

INLINED bool tag_is_ordered(Tag old, Tag tag, Toucher toucher) {
    Tag differs = old ^ tag;
    return (old < toucher.barrier) | !(differs & (TAG_SEVERAL_LANES | TAG_THREAD)) |
           ((old < toucher.warp_sync) & !(differs & (TAG_SEVERAL_WARPS | TAG_WARP)));
}

INLINED bool tags_have_rival(const Tag *tags, unsigned count, Toucher toucher) {
    unsigned rivals = 0;
    for (unsigned i = 0; i < count; i++) rivals |= !tag_is_ordered(tags[i], toucher.first + i * toucher.step, toucher);
    return rivals;
}

INLINED unsigned tags_count_empty(const Tag *tags, unsigned count) {
    unsigned empty = 0;
    for (unsigned i = 0; i < count; i++) empty += !tags[i];
    return empty;
}

INLINED void tags_replace(Tag *tags, unsigned count, Toucher toucher) {
    for (unsigned i = 0; i < count; i++) tags[i] = toucher.first + i * toucher.step;
}

// For reads and atomics, which several threads may make at once.
INLINED void tags_join(Tag *tags, unsigned count, Toucher toucher) {
    for (unsigned i = 0; i < count; i++) {
        Tag old = tags[i], tag = toucher.first + i * toucher.step;
        Tag several = TAG_SEVERAL_LANES | ((old ^ tag) & (TAG_SEVERAL_WARPS | TAG_WARP) ? TAG_SEVERAL_WARPS : 0);
        tags[i] = tag_is_ordered(old, tag, toucher) ? tag : tag | several;
    }
}

// The lanes that begin `step` bytes after the lane below them. Idle lanes count for nothing.
INLINED LaneMask lanes_that_follow(const Access *access, uint64_t step) {
    const uint64_t *offsets = access->offsets;
    if (access->shape != SHAPE_ANY) {
        LaneMask within_halves = offsets[1] - offsets[0] == step ? ~(LANE_BIT(0) | LANE_BIT(HALF_WARP)) : 0;
        return within_halves | (LaneMask)(offsets[HALF_WARP] - offsets[HALF_WARP - 1] == step) << HALF_WARP;
    }
    uint64_t lanes = 0;
    for (uint64_t lane = 0; lane < WARP_SIZE; lane++)
        lanes |= (uint64_t)(offsets[(lane + 1) % WARP_SIZE] - offsets[lane] == step) << lane;
    return (LaneMask)(lanes << 1) & access->lanes & access->lanes << 1;
}

// The last lane of the run that begins at `lane`.
INLINED unsigned last_of_run(LaneMask followers, unsigned lane) {
    return lane + (unsigned)__builtin_ctzll(~((uint64_t)followers >> (lane + 1)));
}

// Units have 1 << grain bytes, which is no more than the access has. Returns how many runs there are.
INLINED unsigned runs_of_units(const Access *access, unsigned grain, UnitRun runs[WARP_SIZE]) {
    unsigned units = access->size >> grain, count = 0;
    LaneMask followers = units == 1 ? lanes_that_follow(access, access->size) : 0;
    EACH_LANE(lane, access->lanes & ~followers) {
        unsigned lanes = last_of_run(followers, lane) + 1 - lane;
        runs[count++] = (UnitRun){access->offsets[lane] >> grain, lanes * units, lane, units == 1};
    }
    return count;
}
