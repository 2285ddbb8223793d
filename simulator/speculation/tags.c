#include "simulator/speculation/tags.h"

VECTORISED unsigned runs_of_units(const Access *access, unsigned grain, UnitRun runs[WARP_SIZE]) {
    unsigned units = access->size >> grain, count = 0;
    LaneMask followers = units == 1 ? lanes_that_follow(access, access->size) : 0;
    EACH_LANE(lane, access->lanes & ~followers) {
        unsigned lanes = last_of_run(followers, lane) + 1 - lane;
        runs[count++] = (UnitRun){access->offsets[lane] >> grain, lanes * units, lane, units == 1};
    }
    return count;
}
