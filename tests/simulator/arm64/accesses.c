// Each kind of arm64 load and store faults on a closed page, is told for what it is, and is then run alone.
#include <signal.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "simulator/runtime/host/processor.h"

typedef enum { READS, WRITES } Kind;

static Trampolines trampolines;
static void *page;
static volatile struct {
    int faults, traps;
    bool writes;
} seen;
static int wrong;

static void set_page(int access) {
    mprotect(page, (size_t)getpagesize(), access);
}

static void on_fault(int number, siginfo_t *information, void *context) {
    (void)number;
    seen.faults++;
    seen.writes = processor_fault_writes(context, (uintptr_t)information->si_addr);
    set_page(PROT_READ | PROT_WRITE);
    processor_begin_single_step(&trampolines, context);
}

static void on_trap(int number, siginfo_t *information, void *context) {
    (void)number, (void)information;
    seen.traps++;
    processor_end_single_step(&trampolines, context);
    set_page(PROT_NONE);
}

static void expect(const char *instruction, Kind kind, int steps, long moved, long should_move) {
    if (seen.faults == 1 && seen.traps == steps && seen.writes == (kind == WRITES) && moved == should_move) return;
    printf("%s: %d faults and %d traps, taken for a %s, and the pointer moved by %ld\n", instruction, seen.faults,
           seen.traps, seen.writes ? "write" : "read", moved);
    wrong++;
}

#define TRY(instruction, kind, steps, should_move) \
    do { \
        char *pointer = page; \
        seen.faults = seen.traps = 0; \
        set_page(PROT_NONE); \
        __asm__ volatile("mov x0, 0\n" instruction : "+r"(pointer)::"x0", "x1", "x2", "x3", "v0", "v1", "memory"); \
        expect(instruction, kind, steps, pointer - (char *)page, should_move); \
    } while (0)
#define PAIR(load, store, operands, should_move) \
    TRY(load " " operands, READS, 1, should_move); \
    TRY(store " " operands, WRITES, 1, should_move)

static void try_registers(void) {
    PAIR("ldrb", "strb", "w1, [%0]", 0);
    PAIR("ldrsb", "strb", "w1, [%0, x0]", 0);
    PAIR("ldrh", "strh", "w1, [%0], 2", 2);
    PAIR("ldur", "stur", "w1, [%0, 1]", 0);
    PAIR("ldr", "str", "x1, [%0, 8]!", 8);
    PAIR("ldp", "stp", "x1, x2, [%0], 16", 16);
    PAIR("ldnp", "stnp", "w1, w2, [%0]", 0);
    TRY("ldrsw x1, [%0]", READS, 1, 0);
    TRY("ldrsh x1, [%0]", READS, 1, 0);
    TRY("ldpsw x1, x2, [%0]", READS, 1, 0);
    TRY("isb; dc zva, %0", WRITES, 1, 0); // without the isb, qemu 7 blames an earlier instruction
}

static void try_vectors(void) {
    PAIR("ldr", "str", "s0, [%0]", 0);
    PAIR("ldr", "str", "d0, [%0, x0]", 0);
    PAIR("ldr", "str", "q0, [%0], 16", 16);
    PAIR("ldp", "stp", "q0, q1, [%0, 32]!", 32);
    PAIR("ld1", "st1", "{v0.16b}, [%0], 16", 16);
    PAIR("ld2", "st2", "{v0.s, v1.s}[1], [%0]", 0);
    TRY("ld1r {v0.4s}, [%0]", READS, 1, 0);
}

static void try_atomics(void) {
    PAIR("ldar", "stlr", "w1, [%0]", 0);
    PAIR("ldapur", "stlur", "w1, [%0, 4]", 0);
    TRY("ldapr w1, [%0]", READS, 1, 0);
    TRY("ldaddal w1, w2, [%0]", WRITES, 1, 0);
    TRY("swp x1, x2, [%0]", WRITES, 1, 0);
    TRY("casal w1, w2, [%0]", WRITES, 1, 0);
    TRY("caspal x0, x1, x2, x3, [%0]", WRITES, 1, 0);
    TRY("1: ldaxr w1, [%0]; stlxr w2, w1, [%0]; cbnz w2, 1b", READS, 0, 0);
    TRY("ldxp x1, x2, [%0]", READS, 0, 0);
}

int main(void) {
    if (!(getauxval(AT_HWCAP) & HWCAP_ILRCPC)) return 77; // older than Armv8.4
    page = mmap(NULL, (size_t)getpagesize(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO}, NULL);
    try_registers();
    try_vectors();
    try_atomics();
    return wrong > 0;
}
