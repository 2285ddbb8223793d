// race, same-value-race, missing-sync and missing-fence: puts each conflict into words. A conflict within a grid and
// its children is a race; one between streams, or with the host, is a missing-sync.
#pragma once

#include "simulator/findings/finding.h"
#include "simulator/ordering/conflicts.h"

typedef struct {
    const Program *program;
    Place place, other_place;
} RacingLines;

typedef struct {
    FindingLog *findings;
    HappensBefore *hb;
    LISTENERS(const WordedConflict) reported;
    RacingLines warp_synchronous; // the first race of that kind in the latest kernel to have one
    Map unfenced_uses;            // from the place of a poll to that of the first access that lacked a fence after it
} RaceCheck;

// The machine owns the result.
RaceCheck *race_check_start(FindingLog *findings, ConflictFinder *finder);
