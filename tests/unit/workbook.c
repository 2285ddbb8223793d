#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "runner/os/files/watch.h"
#include "runner/workbook/history.h"
#include "tests/unit/support/unit.h"

static void write_file(const char *format, const char *name, const char *content) {
    char *path = xasprintf(format, name, name);
    scratch_write(path, content);
    free(path);
}

static void open_workbook(Workbook *workbook) {
    static const char *const names[] = {"a", "b", "c"};
    scratch_write("course/exercises/01-x/chapter.ini", "[chapter]\nformat=1\ntitle=X\n");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char *settings = xasprintf("[exercise]\nformat=1\ntitle=T\norder=%zu\npoints=5\ndifficulty=1\nkind=bug\n"
                                   "[starter]\nsim=race\ngpu=any\n",
                                   i + 1);
        write_file("course/exercises/01-x/%s/exercise.ini", names[i], settings);
        write_file("course/exercises/01-x/%s/lesson.md", names[i], "# T\n");
        write_file("course/exercises/01-x/%s/hints.md", names[i], "## 1\nx\n## 2\ny\n## 3\nz\n");
        write_file("course/exercises/01-x/%s/%s.cu", names[i], "starter\n");
        write_file("course/kernels/01-x/%s.cu", names[i], "checker\n");
        free(settings);
    }
    Error error;
    if (!workbook_create(workbook, ".", "course", &error)) fail_msg("%s", error.message);
}

static const Exercise *named(const Workbook *workbook, const char *name) {
    return course_find(&workbook->course, name);
}

static void record(Workbook *workbook, const char *name, const char *source, Verdict verdict) {
    Error error;
    Submission submission = submission_of(name, &(Text){.data = (char *)source, .length = strlen(source)});
    assert_true(workbook_record(workbook, named(workbook, name), &submission, &(Report){.verdict = verdict}, &error));
    submission_free(&submission);
}

// The current exercise, then each one's status.
static void assert_state(const Workbook *workbook, const char *expected) {
    Text state = {0};
    text_addf(&state, "%s:", workbook_current(workbook)->name);
    VEC_EACH(exercise, &workbook->course.exercises)
        text_addf(&state, " %s", status_name(workbook_progress(workbook, exercise)->status));
    assert_string_equal(state.data, expected);
    text_free(&state);
}

static void verdicts_move_status_and_place(void **state) {
    (void)state;
    Workbook workbook;
    open_workbook(&workbook);
    record(&workbook, "a", "starter\n", VERDICT_ERROR);
    assert_state(&workbook, "a: todo todo todo");
    record(&workbook, "b", "right", VERDICT_PASS);
    record(&workbook, "a", "wrong", VERDICT_FAIL);
    assert_state(&workbook, "a: tried passed todo");
    record(&workbook, "a", "right", VERDICT_PASS);
    record(&workbook, "a", "an experiment", VERDICT_FAIL);
    assert_state(&workbook, "c: passed passed todo");
    assert_string_equal(workbook_last_worked(&workbook)->name, "a");

    Error error;
    int kept = 0;
    assert_true(history_reset(&workbook, named(&workbook, "a"), &kept, &error));
    assert_state(&workbook, "a: todo passed todo");
    workbook_close(&workbook);
}

static void a_skip_lasts_until_the_learner_returns(void **state) {
    (void)state;
    Workbook workbook;
    Error error;
    open_workbook(&workbook);
    assert_true(workbook_skip(&workbook, named(&workbook, "a"), &error));
    record(&workbook, "a", "starter\n", VERDICT_FAIL);
    assert_state(&workbook, "b: skipped todo todo");
    record(&workbook, "b", "right", VERDICT_PASS);
    record(&workbook, "c", "right", VERDICT_PASS);
    assert_state(&workbook, "a: skipped passed passed");
    record(&workbook, "a", "wrong", VERDICT_FAIL);
    assert_state(&workbook, "a: tried passed passed");
    record(&workbook, "a", "right", VERDICT_PASS);
    assert_null(workbook_next(&workbook, NULL));
    assert_int_equal(workbook_totals(&workbook).points, 15);
    workbook_close(&workbook);
}

static void a_flood_of_output_is_not_stored_whole(void **state) {
    (void)state;
    Workbook workbook;
    Error error;
    open_workbook(&workbook);
    Report report = {.verdict = VERDICT_FAIL}, stored = {0};
    for (int i = 0; i < 100000; i++) text_add(&report.output, "a line\n");
    Submission empty = submission_of("a.cu", &(Text){0});
    assert_true(workbook_record(&workbook, named(&workbook, "a"), &empty, &report, &error));
    submission_free(&empty);
    assert_true(history_report(&workbook, named(&workbook, "a"), 1, &stored));
    assert_int_in_range(stored.output.length, 1000, 10000);
    assert_contains(stored.output.data, "the rest was not kept");
    report_free(&stored);
    report_free(&report);
    workbook_close(&workbook);
}

static void saves_are_seen_without_inotify(void **state) {
    (void)state;
    FileWatch watch;
    scratch_write("a.cu", "one");
    file_watch_start(&watch, "a.cu");
    close(watch.descriptor);
    watch.descriptor = -1;
    assert_false(file_watch_take_save(&watch));
    scratch_write("a.cu", "longer");
    assert_true(file_watch_take_save(&watch));
    assert_false(file_watch_take_save(&watch));

    assert_int_equal(rename("a.cu", "a.cu~"), 0);
    assert_false(file_watch_take_save(&watch));
    scratch_write("a.cu", "");
    assert_false(file_watch_take_save(&watch));
    scratch_write("a.cu", "second");
    assert_true(file_watch_take_save(&watch));
    file_watch_stop(&watch);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(verdicts_move_status_and_place),
        scratch_test(a_skip_lasts_until_the_learner_returns),
        scratch_test(a_flood_of_output_is_not_stored_whole),
        scratch_test(saves_are_seen_without_inotify),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
