#include "runner/cli/learner.h"

static ExitStatus next(Workbook *workbook, const Exercise *current, const Arguments *arguments) {
    (void)current;
    (void)arguments;
    const Exercise *last = workbook_last_worked(workbook), *following = workbook_next(workbook, last);
    Error error;
    if (workbook_progress(workbook, last)->status != STATUS_PASSED)
        return command_fail(EXIT_FAILED, "%s is not passed yet; `warpbook skip` leaves it for later", last->name);
    if (!following) {
        command_print("%s", workbook_congratulation(workbook));
        return EXIT_PASSED;
    }
    if (!workbook_go_to(workbook, following, &error)) return command_fail(EXIT_ERROR, "%s", error.message);
    learner_introduce(workbook, following);
    return EXIT_PASSED;
}

const Command next_command = {
    .name = "next",
    .summary = "after a pass, go to the next unfinished exercise",
    .run_in_workspace = next,
};
