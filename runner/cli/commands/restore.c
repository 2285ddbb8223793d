#include "runner/cli/learner.h"
#include "runner/workbook/history.h"

static ExitStatus restore(Workbook *workbook, const Exercise *exercise, const Arguments *arguments) {
    int number = 0, kept = 0;
    SCOPED(text_free) Text source = {0};
    Error error;
    if (!learner_read_attempt(arguments, 1, &number, &error) ||
        !history_source(workbook, exercise, number, &source, &error))
        return command_fail(EXIT_USAGE, "%s", error.message);
    if (!history_restore(workbook, exercise, number, &kept, &error))
        return command_fail(EXIT_ERROR, "%s", error.message);
    command_print("%s is back at attempt %d.", exercise->name, number);
    if (kept) command_print("What it held before is now attempt %d.", kept);
    return EXIT_PASSED;
}

const Command restore_command = {
    .name = "restore",
    .operands = "NAME N",
    .summary = "put attempt N back in your file",
    .details = "What the file holds now is kept in the history.",
    .run_in_workspace = restore,
};
