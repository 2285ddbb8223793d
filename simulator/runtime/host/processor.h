// What the signal handlers need of the host's processor: to tell a fault's kind, and to run a single instruction.
#pragma once

#include <ucontext.h>

#include "base/map.h"

// Only arm64 needs these, to run a single instruction. Zeroed, there are none yet.
typedef struct {
    struct Trampoline *_Atomic items;
    size_t count;
    Map by_origin;
} Trampolines;

// Whether the access that faulted at this address was a write.
bool processor_fault_writes(const ucontext_t *context, uint64_t address);
// The lowest address that the instruction might take for part of its stack.
uint64_t processor_stack_floor(const ucontext_t *context);

// When the handler returns, the instruction that faulted runs and SIGTRAP follows. False if it cannot be run alone.
// The caller holds the lock.
bool processor_begin_single_step(Trampolines *trampolines, ucontext_t *context);
// Puts the context back in the program, whether or not the instruction has run. Harmless outside a step.
void processor_end_single_step(Trampolines *trampolines, ucontext_t *context);
