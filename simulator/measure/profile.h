// The profile: counts for each source line, and the occupancy of each distinct launch.
#pragma once

#include "simulator/findings/sink.h"
#include "simulator/include/warpbook_sim.h"
#include "simulator/machine/machine.h"

typedef struct Profile Profile;

// The machine owns the result.
Profile *profile_start(Machine *machine);
// Fills in the sectors and bank conflicts of one of the learner's grids.
void profile_traffic(const Profile *profile, const Task *task, WarpbookSimLaunch *launch);
// Writes the `launch` and `line` records, and starts afresh.
void profile_flush(Profile *profile, RecordSink sink);
