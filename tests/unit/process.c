#include "runner/os/process/process.h"
#include "runner/os/process/memory.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runner/os/process/workers.h"
#include "tests/unit/support/unit.h"

#define SHELL(script) ((char *[]){"sh", "-c", script, NULL})
// Holds descriptor 3 in a process that has left the session and lost its parent.
#define ESCAPE "(setsid sh -c 'echo >&3; exec sleep 1000' &); "

static ProcessResult run(ProcessSpec spec) {
    return process_run(&spec);
}

static void assert_limit(ProcessSpec spec, ProcessEnd end, ProcessLimit limit) {
    ProcessResult result = run(spec);
    assert_int_equal(result.end, end);
    assert_int_equal(result.limit, limit);
    process_result_free(&result);
}

static void exit_signal_and_failure_differ(void **state) {
    (void)state;
    ProcessResult result = run((ProcessSpec){.arguments = SHELL("echo out; echo err >&2; exit 127")});
    assert_int_equal(result.end, PROCESS_EXITED);
    assert_int_equal(result.status, 127);
    assert_string_equal(text_string(&result.output), "out\n");
    assert_string_equal(text_string(&result.errors), "err\n");
    process_result_free(&result);

    result = run((ProcessSpec){.arguments = SHELL("kill -SEGV $$")});
    assert_int_equal(result.end, PROCESS_SIGNALLED);
    assert_int_equal(result.status, SIGSEGV);
    process_result_free(&result);

    result = run((ProcessSpec){.arguments = (char *[]){"./absent", NULL}});
    assert_int_equal(result.end, PROCESS_FAILED);
    assert_contains(result.error.message, "cannot run ./absent: No such file");
    process_result_free(&result);
}

static void time_limits_end_it(void **state) {
    (void)state;
    assert_limit((ProcessSpec){.arguments = SHELL("sleep 1000"), .limits = {.wall_seconds = 0.1}}, PROCESS_TIMED_OUT,
                 LIMIT_WALL);
    assert_limit((ProcessSpec){.arguments = SHELL("sleep 1000"), .limits = {.cpu_seconds = 0.5, .idle_seconds = 0.1}},
                 PROCESS_TIMED_OUT, LIMIT_IDLE);
    assert_limit((ProcessSpec){.arguments = SHELL("while :; do :; done & wait"),
                               .limits = {.cpu_seconds = 0.2, .idle_seconds = 0.1}},
                 PROCESS_TIMED_OUT, LIMIT_CPU);
}

static void ignoring_the_warning_does_not_help(void **state) {
    (void)state;
    ProcessResult result = run((ProcessSpec){.arguments = SHELL("trap 'echo warned' TERM; while :; do :; done"),
                                             .limits = {.cpu_seconds = 0.1}});
    assert_int_equal(result.end, PROCESS_TIMED_OUT);
    assert_string_equal(text_string(&result.output), "warned\n");
    process_result_free(&result);
}

static void other_limits_end_it(void **state) {
    (void)state;
    ProcessResult result = run((ProcessSpec){.arguments = SHELL("yes"), .limits = {.output_bytes = 100000}});
    assert_int_equal(result.end, PROCESS_LIMITED);
    assert_int_equal(result.limit, LIMIT_OUTPUT);
    assert_int_equal(result.output.length, 100000);
    process_result_free(&result);

    assert_limit((ProcessSpec){.arguments = SHELL("dd if=/dev/zero bs=64M count=1 | sleep 1000"),
                               .limits = {.memory_bytes = 32 << 20}},
                 PROCESS_LIMITED, LIMIT_MEMORY);
    assert_limit((ProcessSpec){.arguments = SHELL("exec yes >file"), .limits = {.file_bytes = 1 << 16}},
                 PROCESS_LIMITED, LIMIT_FILE);
    assert_limit((ProcessSpec){.arguments = SHELL("for i in 1 2 3 4 5 6; do sleep 1000 & done; wait"),
                               .limits = {.processes = 4}},
                 PROCESS_LIMITED, LIMIT_PROCESSES);
    assert_limit((ProcessSpec){.arguments = SHELL("sleep 1000 & sleep 1000 & wait"), .limits = {.threads = 2}},
                 PROCESS_LIMITED, LIMIT_THREADS);
    assert_limit((ProcessSpec){.arguments = SHELL("exec >gone; rm gone; seq 300000; seq 300000 >.hidden; sleep 1000"),
                               .folder = ".",
                               .limits = {.disk_bytes = 3 << 20}},
                 PROCESS_LIMITED, LIMIT_DISK);
}

// The pipe reaches its end only when every process that holds it has gone.
static void assert_all_gone(int pipe_end) {
    char byte = 0;
    assert_int_equal(read(pipe_end, &byte, 1), 0);
    close(pipe_end);
}

static void await_escape(const int ends[2]) {
    char byte = 0;
    close(ends[1]);
    assert_int_equal(read(ends[0], &byte, 1), 1);
}

static void tree_ends_with_the_program_or_when_stopped(void **state) {
    (void)state;
    for (int stopped = 0; stopped < 2; stopped++) {
        int ends[2], go[2];
        assert_int_equal(pipe(ends) | pipe(go), 0);
        Process *process = process_start(
            &(ProcessSpec){.arguments = SHELL(ESCAPE "read line <&4"), .passed = {ends[1], go[0]}, .passed_count = 2});
        await_escape(ends);
        if (stopped) {
            process_stop(process);
        } else {
            assert_true(descriptor_write(go[1], "\n", 1));
            SCOPED(process_result_free) ProcessResult result = process_finish(process);
            assert_true(process_succeeded(&result));
        }
        assert_all_gone(ends[0]);
        close(go[0]);
        close(go[1]);
    }
}

static void tree_ends_when_the_callers_group_is_signalled(void **state) {
    (void)state;
    const int signals[] = {SIGINT, SIGKILL};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        int ends[2];
        assert_int_equal(pipe(ends), 0);
        pid_t caller = fork();
        if (caller == 0) {
            setpgid(0, 0);
            signal(SIGINT, SIG_DFL);
            run((ProcessSpec){
                .arguments = SHELL("trap '' INT TERM; " ESCAPE "sleep 1000"), .passed = {ends[1]}, .passed_count = 1});
            _exit(0);
        }
        await_escape(ends);
        kill(-caller, signals[i]);
        waitpid(caller, NULL, 0);
        assert_all_gone(ends[0]);
    }
}

static bool refuse(const void *context, Error *error) {
    return error_set(error, "%s", (const char *)context);
}

static void child_gets_only_what_it_is_given(void **state) {
    (void)state;
    scratch_write("inner/file", "inside\n");
    int stray = fcntl(STDERR_FILENO, F_DUPFD, 9);
    setenv("DROPPED", "still here", 1);
    ProcessResult result =
        run((ProcessSpec){.arguments = SHELL("cat file -; echo $ADDED$DROPPED; test ! -e /proc/self/fd/9"),
                          .environment = (char *[]){"ADDED=new", "DROPPED", NULL},
                          .folder = "inner"});
    assert_true(process_succeeded(&result));
    assert_string_equal(text_string(&result.output), "inside\nnew\n");
    process_result_free(&result);
    close(stray);

    result = run((ProcessSpec){.arguments = SHELL("echo ran"), .confine = refuse, .confine_context = "no sandbox"});
    assert_int_equal(result.end, PROCESS_FAILED);
    assert_string_equal(result.error.message, "no sandbox");
    assert_int_equal(result.output.length, 0);
    process_result_free(&result);
}

static void input_is_given_again_without_waiting_for_its_end(void **state) {
    (void)state;
    int ends[2];
    assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
    assert_true(descriptor_write(ends[1], "one\n", 4));
    ProcessInput input = {.descriptor = ends[0]};
    ProcessResult first = run((ProcessSpec){.arguments = SHELL("read line; echo $line"), .input = &input});
    assert_true(descriptor_write(ends[1], "two\n", 4));
    close(ends[1]);
    ProcessResult second = run((ProcessSpec){.arguments = SHELL("cat"), .input = &input});
    assert_string_equal(text_string(&first.output), "one\n");
    assert_string_equal(text_string(&second.output), "one\ntwo\n");
    process_result_free(&first);
    process_result_free(&second);
    text_free(&input.seen);
    close(ends[0]);
}

static void square_or_die(size_t task, Text *answer, void *context) {
    (void)context;
    if (task == 2) raise(SIGKILL);
    text_addf(answer, "%zu", task * task);
}

static void note_answer(size_t task, const Text *answer, void *context) {
    ((long *)context)[task] = answer ? strtol(text_string(answer), NULL, 10) : -1;
}

static void workers_report_answers_and_deaths(void **state) {
    (void)state;
    long answers[5] = {7, 7, 7, 7, 7};
    workers_run(&(Workers){.count = 5, .at_once = 2, .work = square_or_die, .done = note_answer, .context = answers});
    assert_memory_equal(answers, ((long[]){0, 1, -1, 9, 16}), sizeof answers);
}

static void cores_can_count_once(void **state) {
    (void)state;
    ProcessResult result =
        run((ProcessSpec){.arguments = SHELL("for n in 1 2 3 4; do while :; do :; done & done; wait"),
                          .limits = {.cpu_seconds = 0.5, .cores_count_once = true}});
    assert_int_equal(result.limit, LIMIT_CPU);
    assert_true(result.wall_seconds >= 0.5);
    process_result_free(&result);
}

static void an_interrupt_stops_the_program_and_spares_the_caller(void **state) {
    (void)state;
    signal(SIGINT, SIG_DFL);
    SCOPED_FREE char *script = xasprintf("trap 'echo warned; exit' TERM; kill -INT %d; while :; do :; done", getpid());
    ProcessResult result = run((ProcessSpec){.arguments = SHELL(script), .interruptible = true});
    assert_int_equal(result.end, PROCESS_TIMED_OUT);
    assert_int_equal(result.limit, LIMIT_INTERRUPT);
    assert_string_equal(text_string(&result.output), "warned\n");
    assert_true(signal(SIGINT, SIG_DFL) == SIG_DFL);
    process_result_free(&result);
}

static void memory_follows_the_lowest_control_group(void **state) {
    (void)state;
    ProcessResult result = run((ProcessSpec){
        .arguments = SHELL("mkdir -p job/step memory; echo 3000 >job/memory.max; echo max >job/step/memory.max;"
                           "echo 2000 >memory/memory.limit_in_bytes")});
    process_result_free(&result);
    assert_int_equal(cgroup_memory_limit("0::/job/step\n", "."), 3000);
    assert_int_equal(cgroup_memory_limit("4:memory:/docker/unseen\n0::/job\n", "."), 2000);
    assert_int_equal(cgroup_memory_limit("1:cpu:/job\n0::/\n", "."), SIZE_MAX);
    assert_int_equal(cgroup_memory_limit("", "."), SIZE_MAX);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(exit_signal_and_failure_differ),
        scratch_test(time_limits_end_it),
        scratch_test(ignoring_the_warning_does_not_help),
        scratch_test(other_limits_end_it),
        scratch_test(tree_ends_with_the_program_or_when_stopped),
        scratch_test(tree_ends_when_the_callers_group_is_signalled),
        scratch_test(child_gets_only_what_it_is_given),
        scratch_test(input_is_given_again_without_waiting_for_its_end),
        scratch_test(cores_can_count_once),
        scratch_test(an_interrupt_stops_the_program_and_spares_the_caller),
        scratch_test(memory_follows_the_lowest_control_group),
        scratch_test(workers_report_answers_and_deaths),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
