#include "runner/cli/learner.h"

static ExitStatus open_exercise(Workbook *workbook, const Exercise *exercise, const Arguments *arguments) {
    (void)arguments;
    Error error;
    if (!workbook_go_to(workbook, exercise, &error)) return command_fail(EXIT_ERROR, "%s", error.message);
    learner_introduce(workbook, exercise);
    return EXIT_PASSED;
}

const Command open_command = {
    .name = "open",
    .operands = "NAME",
    .summary = "make any exercise the current one",
    .run_in_workspace = open_exercise,
};
