// barrier-divergence: a block's threads meet at barriers that are different places in the source.
#include "simulator/checks/checks.h"
#include "simulator/findings/describe.h"

static const Site *site_of(const Warp *warp, unsigned lane) {
    return warp_waits_at(warp, lane)->barrier.site;
}

static unsigned lanes_at_site(const BarrierPass *pass, const Site *site, LaneMask *lanes) {
    unsigned count = 0;
    for (uint32_t i = 0; i < pass->block->warp_count; i++) {
        EACH_LANE(lane, pass->lanes[i]) lanes[i] |= (LaneMask)(site_of(&pass->block->warps[i], lane) == site) << lane;
        count += lanes_count(lanes[i]);
    }
    return count;
}

// One barrier in a helper is two places when it is called from two: then the calls are what to show.
static void find_difference(const Site **a, const Site **b) {
    while ((*a)->place == (*b)->place && (*a)->column == (*b)->column && (*a)->caller && (*b)->caller) {
        *a = (*a)->caller;
        *b = (*b)->caller;
    }
}

static void report(FindingLog *findings, const BarrierPass *pass, const Site *a, const Site *b) {
    LaneMask at[2][MAX_BLOCK_WARPS] = {0};
    unsigned counts[] = {lanes_at_site(pass, a, at[0]), lanes_at_site(pass, b, at[1])};
    find_difference(&a, &b);
    unsigned first = place_line(b->place) < place_line(a->place);
    Place places[] = {a->place, b->place};
    Finding *finding = NULL;
    for (uint32_t i = 0; i < pass->block->warp_count; i++)
        if (at[first][i])
            finding = finding_in_warp(findings, FINDING_BARRIER_DIVERGENCE, &pass->block->warps[i], at[first][i],
                                      places[first], place_number(places[!first]));
    if (!finding_is_new(finding)) return;
    finding_say(finding, "%u thread%s of a block waited at this barrier while %u waited at another", counts[first],
                plural(counts[first]), counts[!first]);
    finding_relate(finding, places[!first], "thread%s %s waited here", plural(counts[!first]),
                   describe_ranges(at[!first], MAX_BLOCK_WARPS).text);
    finding_help(finding,
                 "Every thread of a block must reach the same __syncthreads(). Can the barrier move out of the "
                 "branch, or can all threads make the same number of passes?");
    finding_rank(finding, RANK_CAUSE);
    finding_publish(finding);
}

VECTORISED static LaneMask lanes_elsewhere(const Warp *warp, uint32_t pc) {
    LaneMask lanes = 0;
    ALL_LANES(lane) lanes |= (LaneMask)(warp->lane_pc[lane] != pc) << lane;
    return lanes;
}

static void on_barrier(void *findings, const BarrierPass *pass) {
    if (!pass->whole_block) return;
    const Site *site = NULL;
    uint32_t pc = UINT32_MAX;
    for (const Warp *warp = pass->block->warps; warp < pass->block->warps + pass->block->warp_count; warp++) {
        LaneMask lanes = pass->lanes[warp->index];
        if (lanes && pc == UINT32_MAX) {
            pc = warp->lane_pc[lanes_first(lanes)];
            site = site_of(warp, lanes_first(lanes));
        }
        if (warp->waits_as_one && warp->lane_pc[0] == pc) continue;
        EACH_LANE(lane, lanes & lanes_elsewhere(warp, pc)) {
            const Site *other = site_of(warp, lane);
            if (!site || !other || other == site) continue;
            report(findings, pass, site, other);
            return;
        }
    }
}

const Observer barrier_divergence_check = {.barrier = on_barrier};
