// The driver's side of buffers. On a GPU each lies between guard zones, which show a stray write afterwards. The
// simulator sees stray accesses for itself, so there sizes are exact. Not for checkers.
#pragma once

namespace checker {

// Puts every buffer of the case back as it began.
void buffers_restore();
// Writes every buffer of the case to its record. Returns false if one of them is gone.
bool buffers_record();

// Fills every SM's shared memory with ones: -1 in an int, NaN in a float.
// Null on the simulator, which needs no such help.
__attribute__((weak)) void poison_shared_memory();

// Tells the simulator, if it is there, whose calls follow.
enum class Caller { Checker, Learner };
void set_caller(Caller caller);

} // namespace checker
