// The line that shows how far a simulated run has got.
#include "runner/check/run/progress.h"
#include <string.h>

#include "tests/unit/support/unit.h"

static void assert_line(const RunProgress *progress, double now, const char *expected) {
    SCOPED(text_free) Text line = {0};
    run_progress_describe(progress, now, &line);
    assert_string_equal(line.data, expected);
}

static void time_left_follows_the_pace_of_this_launch(void **state) {
    (void)state;
    SCOPED(run_progress_free) RunProgress progress = {0};
    assert_line(&progress, 1.5, "[1 s] running");
    run_progress_take(&progress, &(DeviceProgress){"direct", 7, 1, 100, 0}, 2);
    assert_line(&progress, 3, "[3 s] `direct`: 0 of 100 blocks");
    run_progress_take(&progress, &(DeviceProgress){"direct", 7, 1, 100, 20}, 4);
    assert_line(&progress, 4, "[4 s] `direct`: 20 of 100 blocks, about 8 s left");
    // With no news it counts down, and then stops guessing.
    assert_line(&progress, 9, "[9 s] `direct`: 20 of 100 blocks, about 3 s left");
    assert_line(&progress, 120, "[2 min] `direct`: 20 of 100 blocks");
    run_progress_take(&progress, &(DeviceProgress){"direct", 9, 2, 100, 50}, 121);
    assert_line(&progress, 121, "[2 min] launch 2, `direct`: 50 of 100 blocks");
}

static void a_short_launch_lingers(void **state) {
    (void)state;
    SCOPED(run_progress_free) RunProgress progress = {0};
    run_progress_take(&progress, &(DeviceProgress){"add", 1, 500, 1, 0}, 2);
    run_progress_take(&progress, &(DeviceProgress){.launches = 500}, 2);
    assert_line(&progress, 2.1, "[2 s] launch 500, `add`: 0 of 1 block");
    assert_line(&progress, 3, "[3 s] running, after `add`");
}

static void a_name_cannot_steer_the_terminal(void **state) {
    (void)state;
    SCOPED(run_progress_free) RunProgress progress = {0};
    SCOPED(text_free) Text line = {0};
    run_progress_take(&progress, &(DeviceProgress){"a\033[2J\nb", 1, 1, 1, 0}, 2);
    run_progress_describe(&progress, 2, &line);
    assert_null(strpbrk(line.data, "\033\n"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(time_left_follows_the_pace_of_this_launch),
        cmocka_unit_test(a_short_launch_lingers),
        cmocka_unit_test(a_name_cannot_steer_the_terminal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
