// A finding's counts are exact, or say "at least"; a bound that drops something says so; and progress is told.
#include "simulator/measure/progress.h"
#include "simulator/simulation/simulation.h"
#include "tests/simulator/kernels.h"

#define OVERRUN "st.u32 [%data+256], %t;"
#define NULL_POINTER "mov.u64 %a, 0; st.u32 [%a], %t;"
// The threads read one word, each block fences and takes a ticket, and the last block writes the word.
#define LAST_BLOCK_WRITES(last) \
    "ld.u32 %v, [%data]; bar.sync 0; setp.ne.u32 %p, %t, 0; @%p ret; membar.gl; atom.global.add.u32 %v, [total], 1;" \
    "setp.ne.u32 %p, %v, " last "; @%p ret; membar.gl; st.u32 [%data], %v;"

typedef struct {
    Simulation simulation;
    Buffer *data;
    Text first_message, message, threads, unchecked, kernels;
    long long count, blocks;
    bool at_least;
} Run;

static void take(void *context, const RunRecord *record) {
    Run *run = context;
    if (record->kind == RECORD_UNCHECKED) text_add(&run->unchecked, record->unchecked.cause);
    if (record->kind == RECORD_PROGRESS) {
        text_addf(&run->kernels, "%s;", record->progress.kernel ?: "none");
        if (record->progress.kernel) run->blocks = record->progress.blocks;
    }
    if (record->kind != RECORD_FINDING) return;
    if (!run->first_message.length) text_set(&run->first_message, record->finding.message);
    text_set(&run->message, record->finding.message);
    text_set(&run->threads, record->finding.threads ?: "");
    run->count = record->finding.count;
    run->at_least = record->finding.at_least;
}

static Task *start(Run *run, const char *body, uint32_t blocks, uint32_t threads) {
    *run = (Run){0};
    run->simulation = simulation_new(&sim_settings_default, (RecordSink){take, run});
    run->data = new_data(run->simulation.machine);
    memset(run->data->data, 0, run->data->size);
    return submit_kernel(run->simulation.machine, body, run->data, (Dim3){blocks, 1, 1}, (Dim3){threads, 1, 1});
}

static void finish(Run *run) {
    machine_run(run->simulation.machine, NULL, 0);
    simulation_flush(&run->simulation);
}

static void end(Run *run) {
    machine_free(run->simulation.machine);
    Text *texts[] = {&run->first_message, &run->message, &run->threads, &run->unchecked, &run->kernels};
    for (size_t i = 0; i < COUNT_OF(texts); i++) text_free(texts[i]);
}

static void assert_begins(const Text *text, const char *start) {
    if (strncmp(text_string(text), start, strlen(start)) != 0)
        fail_msg("'%s' is not '%s...'", text_string(text), start);
}

static void each_thread_of_a_large_grid_counts_once(void **state) {
    (void)state;
    Run run;
    start(&run, OVERRUN OVERRUN, 270000, 1);
    finish(&run);
    assert_begins(&run.first_message, "at least 1 thread wrote");
    assert_begins(&run.message, "270000 threads wrote");
    assert_string_equal(run.threads.data, "block 0, thread 0, and 269999 more blocks");
    assert_int_equal(run.count, 540000);
    assert_false(run.at_least);
    end(&run);
}

static void threads_of_later_grids_are_not_counted(void **state) {
    (void)state;
    Run run;
    Launch launch = start(&run, OVERRUN, 2, 40)->launch;
    finish(&run);
    assert_begins(&run.message, "80 threads wrote");
    task_submit(task_new_grid(run.simulation.machine, &launch, &run.data->address));
    finish(&run);
    assert_begins(&run.message, "at least 80 threads wrote");
    assert_contains(run.threads.data, "and at least 1 more block");
    assert_int_equal(run.count, 160);
    assert_false(run.at_least);
    end(&run);
}

static void a_fault_cuts_the_count_short(void **state) {
    (void)state;
    Run run;
    start(&run, NULL_POINTER, 10000, 32);
    finish(&run);
    assert_begins(&run.message, "at least ");
    assert_true(run.at_least);
    end(&run);

    start(&run, NULL_POINTER, 1, 1);
    finish(&run);
    assert_begins(&run.message, "1 thread wrote");
    end(&run);
}

static void dropped_findings_are_told_of_once(void **state) {
    (void)state;
    Run run;
    start(&run, "", 1, 1);
    uint64_t variant = 0;
    while (finding_at(run.simulation.findings, FINDING_RACE, NO_PLACE, variant++, 1))
        assert_int_equal(run.unchecked.length, 0);
    assert_null(finding_at(run.simulation.findings, FINDING_RACE, NO_PLACE, variant, 1));
    assert_string_equal(text_string(&run.unchecked), "findings");
    end(&run);
}

static void forgotten_readers_are_told_of(void **state) {
    (void)state;
    Run run;
    start(&run, LAST_BLOCK_WRITES("3"), 4, 32);
    finish(&run);
    assert_string_equal(text_string(&run.unchecked), "");
    end(&run);

    start(&run, LAST_BLOCK_WRITES("1999"), 2000, 32);
    finish(&run);
    assert_string_equal(text_string(&run.unchecked), "accesses");
    end(&run);
}

#define UNDER_LOCK \
    "TAKE: atom.global.cas.b32 %v, [total], 0, 1; setp.ne.u32 %p, %v, 0; @%p bra TAKE; membar.gl;" \
    "st.u32 [%data], %t; membar.gl; atom.global.exch.b32 %v, [total], 0;"

static void a_lock_search_that_gives_up_is_told_of(void **state) {
    (void)state;
    Run run;
    start(&run, UNDER_LOCK, 100, 1);
    finish(&run);
    assert_string_equal(text_string(&run.unchecked), "");
    end(&run);

    start(&run, UNDER_LOCK, 66000, 1);
    finish(&run);
    assert_string_equal(text_string(&run.unchecked), "locks");
    end(&run);
}

static void progress_names_a_kernel_and_its_end(void **state) {
    (void)state;
    Run run;
    start(&run, "", 5, 32);
    progress_start(run.simulation.machine, run.simulation.findings->sink);
    finish(&run);
    assert_begins(&run.kernels, "kernel;");
    assert_contains(run.kernels.data, "none;");
    assert_int_equal(run.blocks, 5);
    end(&run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_thread_of_a_large_grid_counts_once),
        cmocka_unit_test(threads_of_later_grids_are_not_counted),
        cmocka_unit_test(a_fault_cuts_the_count_short),
        cmocka_unit_test(dropped_findings_are_told_of_once),
        cmocka_unit_test(forgotten_readers_are_told_of),
        cmocka_unit_test(a_lock_search_that_gives_up_is_told_of),
        cmocka_unit_test(progress_names_a_kernel_and_its_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
