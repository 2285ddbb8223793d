#include "runner/cli/command.h"

static ExitStatus run(const Arguments *arguments) {
    SCOPED(workbook_close) Workbook workbook = {0};
    Error error;
    if (!workbook_create(&workbook, arguments_operand(arguments, 0), arguments_value(arguments, "course"), &error))
        return command_fail(EXIT_ERROR, "%s", error.message);
    size_t count = workbook.course.exercises.count;
    VEC_EACH(note, &workbook.notes) command_print("%s", *note);
    command_print("The workspace %s is ready, with %zu exercise%s in work/.", workbook.folder, count, plural(count));
    command_print("Go to that folder and run `warpbook`.");
    return EXIT_PASSED;
}

const Command init_command = {
    .name = "init",
    .operands = "DIR",
    .summary = "make a workspace in a folder",
    .details = "A workspace holds your copies of the exercises, in work/, and your progress, in\n"
               "course.db. If there is one in DIR already, its files and progress are kept.",
    .options = (const Option[]){{"course", "DIR", "use this course, not the built-in one"}, {0}},
    .run = run,
};
