// Blocks' serials are given out again before they run out, which neither hides a race nor makes one up.
#include "simulator/simulation/simulation.h"
#include "tests/simulator/kernels.h"

typedef struct {
    Machine *machine;
    HappensBefore *hb;
    Buffer *data;
    Launch launch;
    uint64_t codes;
} Run;

// The first launch writes `data`, and the host waits for it only if the test does.
static Task *start(Run *run) {
    Simulation simulation = simulation_new(&sim_settings_default, (RecordSink){collect_codes, &run->codes});
    *run = (Run){simulation.machine, simulation.conflicts->hb, new_data(simulation.machine), {0}, 0};
    run->hb->next_serial = 1000;
    Task *task = submit_kernel(run->machine, "mov.u32 %v, %clock; add.u32 %v, %v, %t; st.u32 [%own], %v;", run->data,
                               (Dim3){1, 1, 1}, (Dim3){DATA_WORDS, 1, 1});
    run->launch = task->launch;
    assert_int_equal(machine_run(run->machine, NULL, 0), RUN_DONE);
    return task;
}

static RunResult write_after(Run *run, Task *earlier, const Buffer *buffer) {
    Task *task = task_new_grid(run->machine, &run->launch, &buffer->address);
    task_follow(task, earlier);
    task_submit(task);
    task_release(task);
    return machine_run(run->machine, NULL, 0);
}

// As if other grids had used up most of the serials, several times over.
static void use_up_serials(Run *run) {
    for (int i = 0; i < 3; i++) {
        run->hb->next_serial = UINT32_MAX - 100;
        assert_int_equal(write_after(run, NULL, new_data(run->machine)), RUN_DONE);
        assert_in_range(run->hb->next_serial, 2, 10);
    }
}

static void a_race_is_still_found(void **state) {
    (void)state;
    Run run;
    task_release(start(&run));
    use_up_serials(&run);
    assert_int_equal(run.codes, 0);
    write_after(&run, NULL, run.data);
    assert_int_equal(run.codes, 1ULL << FINDING_MISSING_SYNC);
    machine_free(run.machine);
}

static void what_was_ordered_stays_so(void **state) {
    (void)state;
    for (int is_awaited = 0; is_awaited < 2; is_awaited++) {
        Run run;
        Task *first = start(&run);
        if (is_awaited) task_await(first);
        use_up_serials(&run);
        write_after(&run, is_awaited ? NULL : first, run.data);
        assert_int_equal(run.codes, 0);
        machine_free(run.machine);
    }
}

static void a_run_that_cannot_renumber_ends(void **state) {
    (void)state;
    Run run;
    start(&run);
    run.hb->renumber_at = UINT32_MAX;
    run.hb->next_serial = UINT32_MAX - 100;
    run.launch.grid.x = 200;
    assert_int_equal(write_after(&run, NULL, run.data), RUN_HALTED);
    assert_true(run.codes >> FINDING_UNSUPPORTED & 1);
    machine_free(run.machine);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_race_is_still_found),
                                       cmocka_unit_test(what_was_ordered_stays_so),
                                       cmocka_unit_test(a_run_that_cannot_renumber_ends)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
