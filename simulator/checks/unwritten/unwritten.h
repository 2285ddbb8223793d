// uninitialized: follows unwritten bits through registers, memory and copies, and reports only when one matters:
// at a branch, an address, an atomic, a computed value stored to global memory, or a checker's output.
// A value that a shuffle took from an inactive lane is followed in the same way, and reported as warp-mask.
#pragma once

#include "simulator/simulation/simulation.h"

// Whether this lane of the access in hand has an address made from an undefined value, which has been reported.
bool unwritten_explains(const BadAccess *bad);

// These are for the race check, which sees each access just before this check does.

// The lanes whose bytes have never been written.
LaneMask unwritten_lanes(const Access *access);
// The load in hand finds its word written only by luck: nothing orders that first write before it.
void unwritten_suspect(unsigned lane, Place write, unsigned writer);
// The reverse: the first write came after a read that it was not ordered with.
void unwritten_note_late_write(Place read, Place write, unsigned writer);
