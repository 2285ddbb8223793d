// Turns the checks on, and answers the runtime's questions about what they know.
#pragma once

#include "simulator/include/warpbook_sim.h"
#include "simulator/machine/events.h"

// Which of the `notes` each check uses.
enum { NOTE_ORDER, NOTE_RACE, NOTE_UNWRITTEN, NOTE_COUNTS, NOTE_TRACE, NOTE_WRITERS };

typedef enum {
    MODE_CHECK,   // every check, and counts for each launch
    MODE_PROFILE, // counts for each launch and each line
    MODE_PLAIN,
} CheckMode;

// Every mode reports why a run halts.
void checks_start(CheckMode mode);
CheckMode checks_mode(void);
// Writes what only the end of the run can tell, and every finding's last state.
void checks_finish(void);

// The host is about to touch these bytes of a buffer that it can reach, after the machine has run what it could.
// Reports `missing-sync`, and returns true, if work that the host has not awaited conflicts with that.
// With NO_PLACE it only asks, since finding the host's line is slow.
bool checks_host_access(Buffer *buffer, size_t offset, size_t bytes, bool writes, Place place);

typedef enum { HOST_MAY_DO_ANYTHING, HOST_MAY_READ, HOST_MUST_ASK } HostFreedom;
// What the host can do in these bytes without checks_host_access, as long as no more work runs.
HostFreedom checks_host_freedom(Buffer *buffer, size_t offset, size_t bytes);

void checks_mark_unwritten(Buffer *buffer, size_t offset, size_t bytes);
// For warpbook_sim_output.
void checks_output(Buffer *buffer, size_t offset, size_t count, size_t element_size, WarpbookSimWriters *writers);

// For warpbook_sim_launch: the learner's grids since the case began.
void checks_forget_launches(void);
bool checks_launch(size_t index, WarpbookSimLaunch *launch);
// The `concurrent_stores` of a finished launch or copy.
uint64_t checks_concurrent_stores(const Task *task);
