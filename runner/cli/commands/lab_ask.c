#include "runner/cli/command.h"
#include "runner/workbook/lab.h"

static ExitStatus ask(Workbook *workbook, const Exercise *current, const Arguments *arguments) {
    (void)current;
    bool wanted = !arguments_has(arguments, "cancel");
    Error error;
    if (!lab_ask_for_help(workbook, wanted, &error)) return command_fail(EXIT_FAILED, "%s", error.message);
    command_print(wanted ? "You have asked for help." : "You are no longer asking for help.");
    if (membership_trouble(&workbook->membership))
        command_print("The lab will hear once it is in reach: %s", membership_trouble(&workbook->membership));
    return EXIT_PASSED;
}

const Command lab_ask_command = {
    .name = "lab ask",
    .summary = "join the lab's queue for help",
    .options = (const Option[]){{"cancel", NULL, "step out of the queue"}, {0}},
    .run_in_workspace = ask,
};
