#include "runner/cli/learner.h"
#include "runner/present/history.h"

static ExitStatus diff(Workbook *workbook, const Exercise *exercise, const Arguments *arguments) {
    int from = 0, to = 0;
    Lines lines = {0};
    Error error;
    if (!learner_read_attempt(arguments, 1, &from, &error) || !learner_read_attempt(arguments, 2, &to, &error) ||
        !present_attempt_changes(workbook, exercise, from, to, print_width(), &lines, &error))
        return command_fail(EXIT_USAGE, "%s", error.message);
    lines_print(&lines);
    return EXIT_PASSED;
}

const Command diff_command = {
    .name = "diff",
    .operands = "NAME N [M]",
    .summary = "compare attempt N with attempt M or your file",
    .run_in_workspace = diff,
};
