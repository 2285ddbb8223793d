// Brings the host's uses of poison to the check for unwritten values: the loads that runner/check/guest/loads.cpp sees,
// and what is written to files.
#pragma once

#include "simulator/checks/unwritten/host_reads.h"
#include "simulator/runtime/call.h"

// Call after a copy, with the lock.
void loads_note_transfer(Runtime *runtime, const Transfer *transfer);
// These bytes are about to be written to a file, and their pages are open. This takes the lock, if it needs it.
void loads_note_output(Runtime *runtime, const void *pointer, size_t bytes);
