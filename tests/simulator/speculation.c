// Random launches give the same findings and results whether their blocks are observed, or speculated on any number of
// threads, or replayed.
#include "base/map.h"
#include "base/text.h"
#include "simulator/simulation/simulation.h"
#include "tests/simulator/kernels.h"

enum { PROGRAMS = 160, BLOCKS = 40, THREADS = 64, LARGEST = 16, BUFFERS = 3, KERNELS = 2, LAUNCHES = 6 };
enum { BUFFER_BYTES = BLOCKS * THREADS * LARGEST };

typedef struct {
    uint64_t random;
    unsigned boldness; // of a hundred choices, about this many are likely to be mistakes
    unsigned size;
    Text ptx;
    struct {
        unsigned kernel, first_buffer;
        bool follows;
    } launches[LAUNCHES];
} Script;

static unsigned below(Script *script, unsigned bound) {
    script->random = hash_mix(script->random, 1);
    return (unsigned)(script->random % bound);
}

static bool dares(Script *script) {
    return below(script, 100) < script->boldness;
}

#define ONE_OF(script, choices) (choices)[below(script, COUNT_OF(choices))]

// Sets %p for the threads that skip the statement.
static void add_guard(Script *script) {
    static const char *const GUARDS[] = {"setp.eq.u32 %p, %t, 99;", "setp.eq.u32 %p, %t, 99;",
                                         "setp.ge.u32 %p, %t, 9;",  "setp.lt.u32 %p, %t, 32;",
                                         "setp.ne.u32 %p, %b, 23;", "setp.ne.u32 %p, %g, 1900;"};
    text_add(&script->ptx, ONE_OF(script, GUARDS));
}

// Sets %i to an element: as a rule one of the block's own, and for each thread a different one.
static void add_index(Script *script, bool is_shared, bool may_share) {
    static const char *const APART[] = {"mov.u32 %i, %t;",
                                        "mov.u32 %i, %t;",
                                        "xor.b32 %i, %t, 1;",
                                        "xor.b32 %i, %t, 32;",
                                        "xor.b32 %i, %t, 16;",
                                        "sub.u32 %i, 63, %t;",
                                        "add.u32 %i, %t, 5; and.b32 %i, %i, 63;"};
    static const char *const SHARED[] = {"mov.u32 %i, 7;", "shr.u32 %i, %t, 4;", "and.b32 %i, %t, 15;"};
    static const char *const BLOCKS_AWAY[] = {"xor.b32 %j, %b, 1;", "mov.u32 %j, 0;", "sub.u32 %j, 39, %b;"};
    bool shares = (may_share && !below(script, 3)) || dares(script);
    text_add(&script->ptx, shares ? ONE_OF(script, SHARED) : ONE_OF(script, APART));
    if (is_shared) return;
    text_add(&script->ptx, dares(script) ? ONE_OF(script, BLOCKS_AWAY) : "mov.u32 %j, %b;");
    text_add(&script->ptx, "mad.lo.u32 %i, %j, 64, %i;");
}

// No two threads store the same value, or a race would depend on the schedule.
static void add_move(Script *script, bool is_store, unsigned size) {
    const char *type = size == 1 ? "u8" : size == 2 ? "u16" : size == 4 ? "u32" : size == 8 ? "v2.u32" : "v4.u32";
    const char *values = size <= 4 ? "%w" : size == 8 ? "{%w, %x}" : "{%w, %x, %y, %z}";
    if (is_store)
        text_addf(&script->ptx, "mad.lo.u32 %%w, %%v, 64, %%g; mov.u32 %%x, %%v; st.%s [%%a], %s;", type, values);
    else
        text_addf(&script->ptx, "ld.%s %s, [%%a]; mad.lo.u32 %%v, %%v, 3, %%w; add.u32 %%v, %%v, %%x;", type, values);
}

static void add_statement(Script *script, unsigned number) {
    static const char *const BASES[] = {"%tile", "%tile", "%in", "%out"};
    const char *base = ONE_OF(script, BASES);
    unsigned size = below(script, 8) ? script->size : 1U << below(script, 5), kind = below(script, 8);
    bool is_input = !strcmp(base, "%in"), is_store = !is_input && kind < 4;
    bool is_atomic = !is_input && kind == 4 && script->size >= 4;
    add_guard(script);
    text_addf(&script->ptx, "@%%p bra SKIP%u;\n.loc 1 %u 1\n", number, number + 10);
    add_index(script, !strcmp(base, "%tile"), !is_store);
    text_addf(&script->ptx, "mad.wide.u32 %%a, %%i, %u, %s;", script->size, base);
    if (is_atomic)
        text_add(&script->ptx, "red.add.u32 [%a], %v;");
    else
        add_move(script, is_store, size < script->size ? size : script->size);
    const char *weaker = below(script, 2) ? "bar.warp.sync -1;" : "";
    bool skips_barrier = below(script, 100) < 2 * script->boldness;
    text_addf(&script->ptx, "\nSKIP%u: %s\n", number, skips_barrier ? weaker : "bar.sync 0;");
}

static void add_kernel(Script *script, unsigned number) {
    text_addf(&script->ptx, ".entry kernel%u", number);
    text_add(&script->ptx,
             "(.param .u64 in, .param .u64 out, .param .u64 stream) {\n"
             ".reg .pred %p; .reg .b32 %t, %b, %g, %i, %j, %v, %w, %x, %y, %z; .reg .b64 %in, %out, %tile, %a;\n"
             ".shared .align 16 .b8 tile[1024];\n.loc 1 1 1\n"
             "ld.param.u64 %in, [in]; ld.param.u64 %out, [out]; mov.u64 %tile, tile; cvta.shared.u64 %tile, %tile;\n"
             "mov.u32 %t, %tid.x; mov.u32 %b, %ctaid.x; mad.lo.u32 %g, %b, 64, %t;\n"
             "ld.param.u32 %v, [stream]; mad.lo.u32 %g, %v, 4099, %g; mov.u32 %v, %g; mov.u32 %x, 1; mov.u32 %y, 2; "
             "mov.u32 %z, 3;\n");
    if (!dares(script)) {
        text_addf(&script->ptx, "mad.wide.u32 %%a, %%t, %u, %%tile;", script->size);
        add_move(script, true, script->size);
        text_add(&script->ptx, "bar.sync 0;\n");
    }
    for (unsigned i = 0, count = 1 + below(script, 8); i < count; i++) add_statement(script, number * 10 + i);
    text_add(&script->ptx, ".loc 1 2 1\nsetp.eq.u32 %p, %v, 12345; @%p bra END; bar.warp.sync -1; END: ret; }\n");
}

static Script write_script(uint64_t seed) {
    Script script = {.random = seed, .boldness = seed % 4 * 5};
    script.size = below(&script, 2) ? 4 : 1U << below(&script, 5);
    text_add(&script.ptx, ".version 8.0 .file 1 \"test.cu\"\n");
    for (unsigned i = 0; i < KERNELS; i++) add_kernel(&script, i);
    for (unsigned i = 0; i < LAUNCHES; i++) {
        if (i && below(&script, 2)) {
            script.launches[i] = script.launches[i - 1];
        } else {
            script.launches[i].kernel = below(&script, KERNELS);
            script.launches[i].first_buffer = below(&script, BUFFERS);
        }
        script.launches[i].follows = !dares(&script);
    }
    return script;
}

typedef struct {
    uint64_t codes, memory, steps, committed, repeated;
} Outcome;

static void upload(Task *task, void *buffer, bool cancelled) {
    static uint8_t bytes[BUFFER_BYTES];
    for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = (uint8_t)hash_mix(i, 1);
    if (!cancelled) transfer_run(&(Transfer){task, buffer, .bytes = sizeof bytes, .host_from = bytes});
}

static Outcome run(const Script *script, SimMode mode, uint64_t large_grid, unsigned threads) {
    SimSettings settings = sim_settings_default;
    settings.mode = mode;
    settings.large_grid = large_grid;
    settings.threads = threads;
    Outcome outcome = {0};
    Simulation simulation = simulation_new(&settings, (RecordSink){collect_codes, &outcome.codes});
    Machine *machine = simulation.machine;
    Error error;
    if (!executable_add_module(&machine->executable, script->ptx.data, script->ptx.length, &error) ||
        !machine_link(machine, &error))
        fail_msg("%s", error.message);

    Buffer *buffers[BUFFERS];
    Task *uploaded = NULL, *last = NULL;
    for (unsigned i = 0; i < BUFFERS; i++) {
        buffers[i] = buffer_new(machine, BUFFER_DEVICE, BUFFER_BYTES, NO_PLACE);
        uploaded = task_new_action(machine, upload, buffers[i]);
        task_follow(uploaded, last);
        task_submit(last = uploaded);
    }
    for (unsigned i = 0, stream = 0; i < LAUNCHES; i++) {
        stream += !script->launches[i].follows;
        unsigned first = script->launches[i].first_buffer;
        uint64_t parameters[] = {buffers[first]->address, buffers[(first + 1) % BUFFERS]->address, stream};
        Launch launch = {executable_kernel(&machine->executable, script->launches[i].kernel ? "kernel1" : "kernel0"),
                         .grid = {BLOCKS, 1, 1}, .block = {THREADS, 1, 1}};
        Task *task = task_new_grid(machine, &launch, parameters);
        task_follow(task, script->launches[i].follows ? last : uploaded);
        task_submit(last = task);
    }
    assert_int_equal(machine_run(machine, NULL, 0), RUN_DONE);

    for (unsigned i = 0; i < BUFFERS; i++)
        for (size_t at = 0; at < BUFFER_BYTES; at += sizeof(uint64_t))
            outcome.memory = hash_mix(outcome.memory, *(const uint64_t *)(buffers[i]->data + at));
    outcome.steps = machine->steps;
    outcome.committed = simulation.speculation->blocks_committed;
    outcome.repeated = simulation.speculation->launches_repeated;
    machine_free(machine);
    return outcome;
}

static void changes_nothing_but_the_speed(void **state) {
    (void)state;
    unsigned clean = 0, found_late = 0, wholly_speculated = 0, replayed = 0;
    for (uint64_t seed = 0; seed < PROGRAMS; seed++) {
        Script script = write_script(seed);
        Outcome observed = run(&script, SIM_MODE_CHECK, UINT64_MAX, 1), alone = run(&script, SIM_MODE_CHECK, 1, 1),
                together = run(&script, SIM_MODE_CHECK, 1, 3);
        assert_int_equal(observed.committed, 0);
        assert_memory_equal(&alone, &together, sizeof alone);
        bool is_same = alone.codes == observed.codes && (observed.codes || alone.memory == observed.memory);
        if (!is_same) fail_msg("script %d differs:\n%s", (int)seed, script.ptx.data);
        if (!observed.codes) assert_int_equal(run(&script, SIM_MODE_PLAIN, 1, 2).memory, observed.memory);
        clean += !observed.codes;
        found_late += observed.codes && alone.committed;
        wholly_speculated += alone.committed + alone.repeated * BLOCKS == (uint64_t)LAUNCHES * BLOCKS;
        replayed += alone.repeated > 0;
        text_free(&script.ptx);
    }
    // Or else the scripts would show little.
    assert_true(clean > PROGRAMS / 4 && found_late > PROGRAMS / 8);
    assert_true(wholly_speculated > PROGRAMS / 8 && replayed > PROGRAMS / 8);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(changes_nothing_but_the_speed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
