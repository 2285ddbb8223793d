// For x86-64, and for processors that we know nothing of. arm64 has a file of its own.
#include "simulator/runtime/host/processor.h"

#include "simulator/runtime/runtime.h"

#ifdef __x86_64__
enum { PAGE_FAULT_WRITE = 2, TRAP_FLAG = 0x100, RED_ZONE_BYTES = 128 };

bool processor_fault_writes(const ucontext_t *context, uint64_t address) {
    (void)address;
    return context->uc_mcontext.gregs[REG_ERR] & PAGE_FAULT_WRITE;
}

uint64_t processor_stack_floor(const ucontext_t *context) {
    return (uint64_t)context->uc_mcontext.gregs[REG_RSP] - RED_ZONE_BYTES;
}

bool processor_begin_single_step(Trampolines *trampolines, ucontext_t *context) {
    (void)trampolines;
    context->uc_mcontext.gregs[REG_EFL] |= TRAP_FLAG;
    return true;
}

void processor_end_single_step(Trampolines *trampolines, ucontext_t *context) {
    (void)trampolines;
    context->uc_mcontext.gregs[REG_EFL] &= ~(greg_t)TRAP_FLAG;
}
#elif !defined(__aarch64__)
// A page that was opened for reading faults again only for a write.
bool processor_fault_writes(const ucontext_t *context, uint64_t address) {
    (void)context;
    bool repeated = address == this_thread.last_fault;
    this_thread.last_fault = repeated ? 0 : address;
    return repeated;
}

uint64_t processor_stack_floor(const ucontext_t *context) {
    (void)context;
    return UINT64_MAX;
}

bool processor_begin_single_step(Trampolines *trampolines, ucontext_t *context) {
    (void)trampolines;
    (void)context;
    return false;
}

void processor_end_single_step(Trampolines *trampolines, ucontext_t *context) {
    (void)trampolines;
    (void)context;
}
#endif
