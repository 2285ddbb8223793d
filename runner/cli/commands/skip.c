#include "runner/cli/learner.h"

static ExitStatus skip(Workbook *workbook, const Exercise *exercise, const Arguments *arguments) {
    (void)arguments;
    Error error;
    if (!workbook_skip(workbook, exercise, &error)) return command_fail(EXIT_ERROR, "%s", error.message);
    bool passed = workbook_progress(workbook, exercise)->status == STATUS_PASSED;
    learner_say("%s is %s.", exercise->name, passed ? "already passed" : "left for later");
    learner_introduce(workbook, workbook_current(workbook));
    return EXIT_PASSED;
}

const Command skip_command = {
    .name = "skip",
    .operands = "[NAME]",
    .summary = "leave an exercise for later",
    .details = "Skipped exercises come round again when no other is left.",
    .max_operands = 1,
    .run_in_workspace = skip,
};
