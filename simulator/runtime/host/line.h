// Finds the learner's line that host code is running for, from the program's own debugging information.
// Frames in foreign folders, in nvcc's stubs and in other libraries are passed over. The caller holds the lock.
#pragma once

#include "base/map.h"
#include "simulator/runtime/call.h"

typedef struct {
    int descriptor;             // of the program's file
    uintptr_t bias, start, end; // of its code in memory
    bool dwarf_tried;
    struct Dwarf *dwarf;
    Map places; // by code address
} HostLines;

// Opens the program's file before it can change folder. It is read on first need.
void host_line_start(Runtime *runtime);
// Usually one look-up in a table; the stack is walked only when the direct caller is not the learner.
Place host_line_of_call(Runtime *runtime, void *return_address);
// The innermost line of the learner's on this thread's stack, through signal frames too.
Place host_line_here(Runtime *runtime);
