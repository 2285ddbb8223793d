// Watches the host's use of managed and pinned memory.
//
// While there is work that the host has not waited for, those pages are closed. A touch runs the machine and asks the
// checks whether the work conflicts with it. Pages that the work leaves alone are then opened, so the host runs at full
// speed in them; in a page that the work partly uses, it is let through one instruction at a time.
// The caller holds the lock.
#pragma once

#include "simulator/machine/memory/buffer.h"

void guard_add(Buffer *buffer);
// Call before the buffer is freed.
void guard_remove(Buffer *buffer);

// Call when work is issued, and before it runs.
void guard_close(void);
// Call when the host has waited for everything.
void guard_relax(void);

// Opens the page of a live buffer at which the host faulted. True when that is for one instruction only, after which
// the caller must call one of the next two.
bool guard_touch(Buffer *buffer, uint64_t address, bool writes);
void guard_end_step(void);
// For an instruction that cannot be run alone: its pages stay open until more work is issued.
void guard_abandon_step(void);

// For memory that the system is about to use, where a closed page would give an error and no fault.
// This one takes the lock itself, and only if the range may be guarded.
void guard_open_range(const void *pointer, size_t bytes, bool writes);

// Whether the address is in the pages of a buffer that is guarded.
bool guard_covers(const Buffer *buffer, uint64_t address);
