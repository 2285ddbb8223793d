// arm64 lets only a debugger single-step a program. So the instruction runs in a trampoline: a copy of it, followed by
// a breakpoint. Moving it is safe, since an access to guarded memory takes its address from registers, not the pc.
#include "simulator/runtime/runtime.h"

#ifdef __aarch64__
#include <signal.h>
#include <sys/mman.h>

#include "base/alloc.h"

enum {
    PUSH_BYTES = 1024, // the most by which a store moves the stack pointer down
    MAX_TRAMPOLINES = 1 << 16,
};

#define BREAKPOINT 0xd4200000U

// A trampoline never changes once it is made, so threads can share it.
typedef struct Trampoline {
    uint32_t instruction, breakpoint;
    uint64_t origin;
} Trampoline;

static uint32_t instruction_of(const ucontext_t *context) {
    return *(const uint32_t *)context->uc_mcontext.pc;
}

// The first row that matches decides. The patterns are from the A64 encoding index, under "Loads and Stores".
static bool instruction_writes(uint32_t instruction) {
    static const struct {
        uint32_t mask, pattern;
        bool writes;
    } kinds[] = {
        {0xffffffe0, 0xd50b7420, true},  // dc zva, with which memset clears
        {0x3fa00000, 0x08a00000, true},  // cas
        {0xbfa00000, 0x08200000, true},  // casp
        {0x3a400000, 0x08000000, true},  // exclusive and releasing stores, and those of vector structures
        {0x3a400000, 0x28000000, true},  // pairs
        {0x3fe00c00, 0x19000000, true},  // stlur
        {0x3f20fc00, 0x3820c000, false}, // ldapr, which lies among the atomics
        {0x3f200c00, 0x38200000, true},  // atomics
        {0x3ec00000, 0x38000000, true},  // one general register
        {0x3e400000, 0x3c000000, true},  // one vector register
        {0xfe000000, 0xe4000000, true},  // SVE
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if ((instruction & kinds[i].mask) == kinds[i].pattern) return kinds[i].writes;
    return false;
}

static bool syndrome_says_write(const ucontext_t *context) {
    enum { CLASS_SHIFT = 26, CLASS_MASK = 0x3f, DATA_ABORT = 0x24, WRITE = 1 << 6, CACHE_MAINTENANCE = 1 << 8 };
    const unsigned char *at = context->uc_mcontext.__reserved;
    for (const struct _aarch64_ctx *record; (record = (const void *)at)->magic; at += record->size) {
        if (record->magic != ESR_MAGIC) continue;
        uint64_t syndrome = ((const struct esr_context *)record)->esr;
        return (syndrome >> CLASS_SHIFT & CLASS_MASK) == DATA_ABORT &&
               (syndrome & (WRITE | CACHE_MAINTENANCE)) == WRITE;
    }
    return false;
}

// The kernel's syndrome covers instructions that are newer than our table. But it calls an atomic on a closed page a
// read, and an emulator may give none.
bool processor_fault_writes(const ucontext_t *context, uint64_t address) {
    uint64_t pc = context->uc_mcontext.pc;
    bool jumped_there = (address ^ pc) << 8 == 0; // the top byte is a tag, which a fault's address lacks
    return !jumped_there && (syndrome_says_write(context) || instruction_writes(instruction_of(context)));
}

uint64_t processor_stack_floor(const ucontext_t *context) {
    return context->uc_mcontext.sp - PUSH_BYTES;
}

static Trampoline *trampoline_for(Trampolines *trampolines, const ucontext_t *context) {
    Trampoline wanted = {instruction_of(context), BREAKPOINT, context->uc_mcontext.pc};
    MapValue *known = map_at(&trampolines->by_origin, wanted.origin);
    if (known->pointer && ((Trampoline *)known->pointer)->instruction == wanted.instruction) return known->pointer;
    if (!trampolines->items)
        trampolines->items = mmap(NULL, MAX_TRAMPOLINES * sizeof(Trampoline), PROT_READ | PROT_WRITE | PROT_EXEC,
                                  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (trampolines->items == MAP_FAILED || trampolines->count == MAX_TRAMPOLINES) return NULL;
    Trampoline *trampoline = known->pointer = &trampolines->items[trampolines->count++];
    *trampoline = wanted;
    __builtin___clear_cache((char *)trampoline, (char *)(trampoline + 1));
    return trampoline;
}

// A signal between an exclusive load and its store makes the store fail, so a loop of them would never end.
static bool is_exclusive(uint32_t instruction) {
    bool is_casp = (instruction & 0xbfa00000) == 0x08200000;
    return (instruction & 0x3f800000) == 0x08000000 && !is_casp;
}

bool processor_begin_single_step(Trampolines *trampolines, ucontext_t *context) {
    Trampoline *trampoline = is_exclusive(instruction_of(context)) ? NULL : trampoline_for(trampolines, context);
    if (trampoline) context->uc_mcontext.pc = (uintptr_t)trampoline;
    return trampoline;
}

void processor_end_single_step(Trampolines *trampolines, ucontext_t *context) {
    const Trampoline *all = trampolines->items;
    uint64_t offset = context->uc_mcontext.pc - (uintptr_t)all;
    if (!all || all == MAP_FAILED || offset >= MAX_TRAMPOLINES * sizeof(Trampoline)) return;
    context->uc_mcontext.pc = all[offset / sizeof(Trampoline)].origin + offset % sizeof(Trampoline);
}
#endif
