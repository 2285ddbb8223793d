#include "runner/cli/learner.h"

static ExitStatus skip(Workbook *workbook, const Exercise *exercise, const Arguments *arguments) {
    (void)arguments;
    Error error;
    if (!workbook_skip(workbook, exercise, &error)) return command_fail(EXIT_ERROR, "%s", error.message);
    bool passed = workbook_progress(workbook, exercise)->status == STATUS_PASSED;
    command_print("%s is %s.", exercise->name, passed ? "already passed" : "left for later");
    learner_introduce(workbook, workbook_current(workbook));
    return EXIT_PASSED;
}

const Command skip_command = {
    .name = "skip",
    .operands = "[NAME]",
    .summary = "leave an exercise for later",
    .details = "Skipped exercises come round again when no other is left.",
    .run_in_workspace = skip,
};
