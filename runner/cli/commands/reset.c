#include "runner/cli/learner.h"
#include "runner/workbook/history.h"

static ExitStatus reset(Workbook *workbook, const Exercise *exercise, const Arguments *arguments) {
    if (!learner_confirms(arguments, "Start %s again? Your code is kept in the history.", exercise->name))
        return EXIT_FAILED;
    Error error;
    int kept = 0;
    if (!history_reset(workbook, exercise, &kept, &error)) return command_fail(EXIT_ERROR, "%s", error.message);
    command_print("%s is back at its starter.", exercise->name);
    if (kept) command_print("`warpbook restore %s %d` brings your code back.", exercise->name, kept);
    return EXIT_PASSED;
}

const Command reset_command = {
    .name = "reset",
    .operands = "[NAME]",
    .summary = "start an exercise again from its starter",
    .details = "Your code is kept in the history. The exercise no longer counts as passed.",
    .options = (const Option[]){OPTION_YES, {0}},
    .run_in_workspace = reset,
};
