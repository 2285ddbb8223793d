#include "runner/cli/command.h"
#include "runner/lab/staff.h"

static ExitStatus run(const Arguments *arguments) {
    SCOPED(text_free) Text words = {0};
    Error error;
    for (size_t i = 1; i < arguments->operands.count; i++) text_addf(&words, " %s", arguments->operands.items[i]);
    bool said = staff_say(arguments_operand(arguments, 0), text_string(&words), &error);
    if (said) command_print("Your message is on its way to every screen.");
    return said ? EXIT_PASSED : command_fail(EXIT_ERROR, "%s", error.message);
}

const Command lab_say_command = {
    .name = "lab say",
    .operands = "DIR MESSAGE",
    .summary = "put a message on every learner's screen",
    .last_operand_repeats = true,
    .run = run,
};
