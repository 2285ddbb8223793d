// uninitialized: follows unwritten bits through registers, local variables, memory and copies, and reports only when
// one matters: at a branch, an address, an atomic, a printf, a computed value stored to global memory, or a checker's
// output. A value that a shuffle took from an inactive lane is followed in the same way, and reported as warp-mask.
#pragma once

#include "simulator/findings/finding.h"
#include "simulator/ordering/conflicts.h"

typedef struct UnwrittenCheck UnwrittenCheck;

// With a `finder`, a read that finds its word written only by the luck of the schedule counts as unwritten too.
// The machine owns the result.
UnwrittenCheck *unwritten_check_start(FindingLog *findings, ConflictFinder *finder);

// Whatever these bytes hold, they now count as never written.
void unwritten_mark(UnwrittenCheck *check, Buffer *buffer, size_t offset, size_t bytes);
// Judges one element of a checker's output. Returns whether it was never written, and reports it if it was written
// with an undefined value.
bool unwritten_inspect(UnwrittenCheck *check, Buffer *buffer, size_t offset, size_t size);

// The rest is for running blocks without events. The first two change nothing, so many threads may call them at once.
// They do not know of the host's writes until unwritten_refresh.
bool unwritten_is_complete(const UnwrittenCheck *check, const Buffer *buffer);
bool unwritten_is_defined(const UnwrittenCheck *check, const Buffer *buffer, size_t offset, size_t bytes);
// A kernel has stored defined values in these bytes.
void unwritten_define(UnwrittenCheck *check, Buffer *buffer, size_t offset, size_t bytes);
// Takes note of what the host has written anywhere in the buffer, if it can reach it.
void unwritten_refresh(UnwrittenCheck *check, Buffer *buffer);
// The step's lanes in which any source register has undefined bits.
LaneMask unwritten_source_lanes(const UnwrittenCheck *check, const Step *step);
