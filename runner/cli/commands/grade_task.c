#include "runner/cli/command.h"
#include "runner/grade/run/slurm.h"

static ExitStatus run(const Arguments *arguments) {
    const char *number = getenv("SLURM_ARRAY_TASK_ID");
    if (!number) return command_fail(EXIT_USAGE, "Slurm runs this command; use `warpbook grade --slurm`");
    Error error;
    return slurm_task_run(arguments_operand(arguments, 0), strtoul(number, NULL, 10), &error)
               ? EXIT_PASSED
               : command_fail(EXIT_ERROR, "%s", error.message);
}

const Command grade_task_command = {
    .name = "grade-task",
    .operands = "DIR",
    .summary = "what a node runs for `grade --slurm`",
    .run = run,
};
