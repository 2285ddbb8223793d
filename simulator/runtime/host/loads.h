// Brings to the checks what runner/check/guest/loads.cpp sees of the host's own accesses: loads of unwritten values,
// and small overruns of managed and pinned memory. Also what the host writes to files.
#pragma once

#include "simulator/checks/unwritten/host_reads.h"
#include "simulator/runtime/call.h"

// Call with the lock, when such a buffer is made and before it is freed.
void loads_watch_end(const Buffer *buffer, bool watch);
// Call after a copy, with the lock.
void loads_note_transfer(Runtime *runtime, const Transfer *transfer);
// These bytes are about to be written to a file, and their pages are open. This takes the lock, if it needs it.
void loads_note_output(Runtime *runtime, const void *pointer, size_t bytes);
