// Ends the run when the host is out of memory. Otherwise a consequence, such as a null pointer in host code, would be
// reported as the program's mistake.
#pragma once

#include "simulator/runtime/call.h"

// From now on a failed malloc or new ends the run, unless the program has asked for more than its `host_memory`
// setting.
void shortage_watch(void);
// Call after a failure that a lack of memory could explain. It returns if there is still room for a thread's stack.
void shortage_stop_if_tight(Runtime *runtime);
// Call when malloc has failed. A program that asks for more than it was promised, at once or in all, is left to handle
// the refusal.
void shortage_note_refusal(Runtime *runtime, size_t count, size_t size);
_Noreturn void shortage_stop(Runtime *runtime);
