// The decoder's passes shorten a kernel, and change neither its results nor its findings. SEED=N chooses other kernels.
#include <stdlib.h>

#include "base/text.h"
#include "simulator/simulation/simulation.h"
#include "tests/simulator/kernels.h"

enum { KERNELS = 400, VARIABLES = 5, MAX_DEPTH = 3 };

typedef struct {
    uint32_t data[DATA_WORDS];
    uint64_t codes, steps;
    long long overflows;
} Outcome;

static void collect(void *context, const RunRecord *record) {
    Outcome *outcome = context;
    collect_codes(&outcome->codes, record);
    if (record->kind == RECORD_FINDING && record->finding.code == FINDING_OVERFLOW)
        outcome->overflows = record->finding.count;
}

static Outcome run(const char *body, bool is_tidied) {
    Outcome outcome = {0};
    Simulation simulation = simulation_new(&sim_settings_default, (RecordSink){collect, &outcome});
    Machine *machine = simulation.machine;
    machine->executable.skips_tidying = !is_tidied;
    Buffer *data = new_data(machine);
    submit_kernel(machine, body, data, (Dim3){1, 1, 1}, (Dim3){DATA_WORDS, 1, 1});
    assert_int_equal(machine_run(machine, NULL, 0), RUN_DONE);
    findings_flush(simulation.findings);
    memcpy(outcome.data, data->data, sizeof outcome.data);
    outcome.steps = machine->steps;
    machine_free(machine);
    return outcome;
}

// Writes PTX in the manner of the unoptimised compiler, with variables %x0 and up that are set many times.
typedef struct {
    Text text;
    unsigned seed, names;
} Draft;

static unsigned below(Draft *draft, unsigned bound) {
    return (unsigned)rand_r(&draft->seed) % bound;
}

static void write_statements(Draft *draft, unsigned depth);

static void write_choice(Draft *draft, unsigned depth) {
    unsigned label = draft->names++, x = below(draft, VARIABLES), y = below(draft, VARIABLES);
    text_addf(&draft->text,
              "setp.lt.s32 %%p, %%x%u, %%x%u; not.pred %%q, %%p; mov.u32 %%x%u, %%x%u; @%%q bra ELSE%u;\n", x, y, y,
              below(draft, VARIABLES), label);
    write_statements(draft, depth + 1);
    text_addf(&draft->text, "bra END%u; ELSE%u:\n", label, label);
    write_statements(draft, depth + 1);
    text_addf(&draft->text, "END%u:\n", label);
}

// Threads make different numbers of passes.
static void write_loop(Draft *draft, unsigned depth) {
    unsigned label = draft->names++;
    text_addf(&draft->text,
              "and.b32 %%k%u, %%x%u, 3; LOOP%u: mov.u32 %%n%u, %%k%u; setp.eq.s32 %%p, %%n%u, 0; @%%p bra END%u;\n",
              depth, below(draft, VARIABLES), label, label, depth, label, label);
    write_statements(draft, depth + 1);
    text_addf(&draft->text, "sub.s32 %%k%u, %%n%u, 1; bra LOOP%u; END%u:\n", depth, label, label, label);
}

// Each takes the variables that it may set and read, and three fresh names.
static const char *const STATEMENTS[] = {
    "mov.u32 X, Y;",
    "mov.u32 %nA, X; mov.u32 X, Y; mov.u32 Y, %nA;",
    "add.s32 %nA, Y, Z; mov.u32 X, %nA;",
    "mov.u32 %nA, X; add.s32 X, X, 1; xor.b32 Y, Z, %nA;",
    "mul.lo.s32 %nA, Y, Z; add.s32 X, X, %nA;",
    "mov.u32 %nA, %ntid.x; mul.lo.s32 %nB, %nA, Y; mov.u32 %nC, %tid.x; add.s32 X, %nB, %nC;",
    "mov.u32 %nA, %tid.x; shl.b32 %nB, %nA, 3; sub.s32 X, %nB, Y;",
    "mov.u32 %nA, %tid.y; shl.b32 %nB, %nA, 3; xor.b32 %nC, %nB, %t; sub.s32 X, %nC, Y;",
    "st.u32 [%own], Y; ld.u32 X, [%own];",
    "add.s32 %nA, Y, Z; cvt.s64.s32 %wA, %nA; shl.b64 %wB, %wA, 2; add.s64 %wC, %wB, 7; mov.b64 {X, Y}, %wC;",
    "add.s32 %nA, Y, Z; cvt.u64.u32 %wA, %nA; shl.b64 %wB, %wA, 3; add.s64 %wC, 9, %wB; mov.b64 {X, Y}, %wC;",
    "mul.wide.s32 %wA, Y, -12; add.s64 %wB, %wA, 5; mov.b64 {X, Z}, %wB;",
    "mul.wide.u32 %wA, Y, 12; add.s64 %wB, %wA, 5; mov.b64 {X, Z}, %wB;",
    "mad.wide.s32 %wA, Y, 64, 1; mad.wide.u32 %wB, %t, 4, %wA; mov.b64 {X, Z}, %wB;",
};

static void write_statement(Draft *draft) {
    const unsigned variables[] = {below(draft, VARIABLES), below(draft, VARIABLES), below(draft, VARIABLES)};
    for (const char *at = STATEMENTS[below(draft, COUNT_OF(STATEMENTS))]; *at; at++) {
        if (*at >= 'X' && *at <= 'Z')
            text_addf(&draft->text, "%%x%u", variables[*at - 'X']);
        else if (*at >= 'A' && *at <= 'C')
            text_addf(&draft->text, "%u", draft->names + (unsigned)(*at - 'A'));
        else
            text_addf(&draft->text, "%c", *at);
    }
    draft->names += 3;
}

static void write_statements(Draft *draft, unsigned depth) {
    for (unsigned count = below(draft, 4) + (depth ? 0 : 4); count--;) {
        unsigned kind = depth < MAX_DEPTH ? below(draft, 6) : 2;
        if (kind == 0)
            write_choice(draft, depth);
        else if (kind == 1)
            write_loop(draft, depth);
        else
            write_statement(draft);
    }
}

static char *random_kernel(unsigned seed) {
    Draft draft = {.seed = seed, .names = 1};
    for (unsigned i = 0; i < VARIABLES; i++)
        text_addf(&draft.text, "mad.lo.s32 %%x%u, %%t, %u, %u;\n", i, below(&draft, 9), below(&draft, 200));
    write_statements(&draft, 0);
    for (unsigned i = 1; i < VARIABLES; i++) text_addf(&draft.text, "mad.lo.s32 %%x0, %%x0, 31, %%x%u;\n", i);
    SCOPED_FREE char *code = text_take(&draft.text);
    return xasprintf(
        ".reg .pred %%q; .reg .b32 %%x<%d>, %%k<%d>, %%n<%u>; .reg .b64 %%w<%u>;\n%s st.u32 [%%own], %%x0;", VARIABLES,
        MAX_DEPTH, draft.names, draft.names, code);
}

static void random_kernels_compute_the_same(void **state) {
    (void)state;
    const char *chosen = getenv("SEED");
    unsigned first = chosen ? (unsigned)strtoul(chosen, NULL, 10) * KERNELS : 0;
    for (unsigned seed = first; seed < first + KERNELS; seed++) {
        SCOPED_FREE char *body = random_kernel(seed);
        Outcome tidied = run(body, true), untidied = run(body, false);
        if (tidied.codes || untidied.codes || memcmp(tidied.data, untidied.data, sizeof tidied.data) != 0)
            fail_msg("kernel %u differs, or has findings:\n%s", seed, body);
    }
}

// Of the warps' steps, those that one pass adds.
static uint64_t steps_of_a_pass(const char *before, const char *after) {
    SCOPED_FREE char *shorter = xasprintf("%s 2 %s", before, after);
    SCOPED_FREE char *longer = xasprintf("%s 3 %s", before, after);
    return (run(longer, true).steps - run(shorter, true).steps) / (DATA_WORDS / WARP_SIZE);
}

static void a_loop_keeps_no_copies(void **state) {
    (void)state;
    // A test, a branch, two sums and a jump.
    assert_int_equal(steps_of_a_pass(".reg .pred %q; .reg .b32 %r<6>; mov.u32 %r0, 0; mov.u32 %r1, 0;"
                                     "LOOP: mov.u32 %r2, %r0; mov.u32 %r3, %r1; setp.lt.s32 %p, %r2,",
                                     "; not.pred %q, %p; mov.u32 %v, %r3; @%q bra END;"
                                     "mul.lo.s32 %r4, %r2, %t; add.s32 %r5, %r3, %r4; add.s32 %r2, %r2, 1;"
                                     "mov.u32 %r1, %r5; mov.u32 %r0, %r2; bra LOOP; END: st.u32 [%own], %v;"),
                     5);
}

// 2^30 * 4 wraps to 0, so the address is right.
#define WRAPPED_STORE(n) \
    "mul.lo.s32 %n" n ", %big, 4; add.s32 %i" n ", %n" n ", %t; mad.wide.s32 %w" n ", %i" n ", 4, %data;" \
    "st.u32 [%w" n "], %t;"

static void a_repeated_product_overflows_each_time(void **state) {
    (void)state;
    const char *body = ".reg .b32 %big, %n<2>, %i<2>; .reg .b64 %w<2>;"
                       "mov.u32 %v, %ntid.x; shl.b32 %big, %v, 24;" WRAPPED_STORE("0") WRAPPED_STORE("1");
    assert_int_equal(run(body, true).overflows, 2 * DATA_WORDS);
}

static void zero_times_an_unwritten_value_is_written(void **state) {
    (void)state;
    const char *body = ".reg .b32 %r<4>; ld.u32 %r0, [%own]; mov.u32 %r1, %tid.y;"
                       "mul.lo.s32 %r2, %r0, %r1; add.s32 %r3, %r2, %t; st.u32 [%own], %r3;";
    assert_int_equal(run(body, true).codes, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_kernels_compute_the_same),
                                       cmocka_unit_test(a_loop_keeps_no_copies),
                                       cmocka_unit_test(a_repeated_product_overflows_each_time),
                                       cmocka_unit_test(zero_times_an_unwritten_value_is_written)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
