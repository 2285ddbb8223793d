// Barriers among a block's threads. As on hardware, threads at different instructions meet if the number is the same,
// and threads that have exited are not waited for.
#include <string.h>

#include "simulator/machine/internal.h"

static bool is_complete(const Block *block, const Barrier *barrier) {
    if (!barrier->expected) return barrier->count >= block->live_threads;
    uint32_t threads = 0;
    for (uint32_t i = 0; i < block->warp_count; i++)
        if (barrier->arrived[i] && !(block->warps[i].live & ~barrier->arrived[i])) threads += WARP_SIZE;
    return threads >= barrier->expected;
}

static void reduce(Block *block, const Barrier *barrier) {
    uint32_t yes = 0, all = 0;
    for (const Warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
        EACH_LANE(lane, barrier->waiting[warp->index]) {
            const Instruction *instruction = warp_waits_at(warp, lane);
            if (instruction->barrier.kind < BARRIER_COUNT) continue;
            all++;
            yes += (uint32_t)warp_read(warp, instruction, 2, lane);
        }
    }
    const uint32_t results[] = {[BARRIER_COUNT] = yes, [BARRIER_ALL] = yes == all, [BARRIER_ANY] = yes > 0};
    for (Warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
        EACH_LANE(lane, barrier->waiting[warp->index]) {
            const Instruction *instruction = warp_waits_at(warp, lane);
            if (instruction->barrier.kind >= BARRIER_COUNT)
                warp_write(warp, instruction, 0, lane, results[instruction->barrier.kind]);
        }
    }
}

// The running warp has yet to step past its instruction.
static void release_warp(Warp *warp, LaneMask lanes, bool is_running) {
    if (!warp->waits_as_one) {
        warp_resume(warp, &warp->at_barrier, lanes);
        return;
    }
    warp->pc = warp->lane_pc[0] + !is_running;
    warp->rejoin_pc = UINT32_MAX;
    warp->active = FULL_MASK;
    warp->at_barrier = 0;
}

static void release_if_complete(Block *block, unsigned id, const Warp *running) {
    Barrier *barrier = &block->barriers[id];
    if (!barrier->count || !is_complete(block, barrier)) return;
    EMIT(block->warps->machine, barrier, &(BarrierPass){block, barrier->waiting, id, !barrier->expected});
    if (barrier->reduces) reduce(block, barrier);
    for (Warp *warp = block->warps; warp < block->warps + block->warp_count; warp++)
        if (barrier->waiting[warp->index]) release_warp(warp, barrier->waiting[warp->index], warp == running);
    memset(barrier, 0, sizeof *barrier);
    block->barriers_in_use &= ~(1U << id);
}

VECTORISED void barrier_arrive(const Step *step) {
    Warp *warp = step->warp;
    unsigned id = (unsigned)warp_read(warp, step->instruction, 0, lanes_first(step->lanes)) % BARRIERS_PER_BLOCK;
    Barrier *barrier = &warp->block->barriers[id];
    warp->block->barriers_in_use |= 1U << id;
    barrier->expected = (uint32_t)warp_read(warp, step->instruction, 1, lanes_first(step->lanes));
    barrier->count += lanes_count(step->lanes);
    barrier->arrived[warp->index] |= step->lanes;
    barrier->reduces |= step->instruction->barrier.kind >= BARRIER_COUNT;
    if (barrier->expected) EMIT(warp->machine, barrier_arrival, step);
    if (step->instruction->barrier.kind != BARRIER_ARRIVE) {
        barrier->waiting[warp->index] |= step->lanes;
        warp->waits_as_one = step->lanes == FULL_MASK;
        warp_suspend(warp, &warp->at_barrier);
    }
    release_if_complete(warp->block, id, warp);
}

void barriers_retry(Block *block) {
    EACH_LANE(id, block->barriers_in_use) release_if_complete(block, id, NULL);
}
