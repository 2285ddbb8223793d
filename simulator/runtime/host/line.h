// Finds the learner's line that host code is running for, from the program's own debugging information.
// Frames in foreign folders, in nvcc's stubs and in other libraries are passed over. The caller holds the lock.
#pragma once

#include "simulator/program/place.h"
#include "simulator/runtime/host/debug_info.h"

// The line of the code at this address, or of the call that inlined it.
Place host_line_of_code(Runtime *runtime, uintptr_t address);
// Usually one look-up in a table; the stack is walked only when the direct caller is not the learner.
Place host_line_of_call(Runtime *runtime, void *return_address);
// The innermost line of the learner's on this thread's stack, through signal frames too.
Place host_line_here(Runtime *runtime);
Place host_line_of_declaration(Runtime *runtime, Dwarf_Die *unit, Dwarf_Die *variable);

// Whether this thread's stack has code from a file whose path contains `folder`.
bool host_line_stack_has(Runtime *runtime, const char *folder);
