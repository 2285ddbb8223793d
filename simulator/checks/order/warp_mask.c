// warp-mask: a mask that leaves out a lane that uses it, or names lanes that can never join in.
// A value taken from an inactive lane matters only if it is used, so the check for unwritten values follows that.
#include "simulator/checks/checks.h"
#include "simulator/findings/describe.h"

static void on_bad_mask(void *findings, const BadMask *bad) {
    Finding *finding =
        finding_in_warp(findings, FINDING_WARP_MASK, bad->warp, bad->lanes, bad->instruction->place, !bad->absent);
    if (!finding_is_new(finding)) return;
    LaneMask lanes = bad->absent ? bad->absent : bad->lanes;
    const char *many = plural(lanes_count(lanes));
    if (bad->absent)
        finding_say(finding, "the mask 0x%08x names lane%s %s, which never made this call with it", bad->mask, many,
                    describe_ranges(&lanes, 1).text);
    else
        finding_say(finding, "lane%s %s made this call with the mask 0x%08x, which leaves %s out", many,
                    describe_ranges(&lanes, 1).text, bad->mask, *many ? "them" : "it");
    finding_help(finding, "The mask must name exactly the lanes that make the call. Make it outside the branch, or get "
                          "the mask from __ballot_sync before branching.");
    finding_publish(finding);
}

const Observer warp_mask_check = {.bad_mask = on_bad_mask};
