#include "runner/cli/command.h"
#include "runner/workbook/lab.h"

static ExitStatus leave(Workbook *workbook, const Exercise *current, const Arguments *arguments) {
    (void)current;
    const char *named = arguments_operand(arguments, 0);
    SCOPED_FREE char *folder = named ? path_absolute(named) : NULL;
    const char *address = workbook->membership.address;
    if (named && address && !string_equal(address, named) && !string_equal(address, folder))
        return command_fail(EXIT_USAGE, "your lab is %s, not %s", address, named);
    Error error;
    if (!lab_leave(workbook, &error)) return command_fail(EXIT_FAILED, "%s", error.message);
    command_print("You have left the lab. No later work is shared, and the whole course is open again.");
    return EXIT_PASSED;
}

const Command lab_leave_command = {
    .name = "lab leave",
    .operands = "[DIR]",
    .summary = "stop sharing with the lab",
    .details = "What you have checked so far stays with the lab, to be collected. `warpbook lab join` takes you back.",
    .run_in_workspace = leave,
};
