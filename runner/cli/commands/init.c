#include "runner/cli/command.h"

static ExitStatus run(const Arguments *arguments) {
    Workbook workbook;
    Error error;
    bool made =
        workbook_create(&workbook, arguments_operand(arguments, 0), arguments_value(arguments, "course"), &error);
    if (made) {
        size_t count = workbook.course.exercises.count;
        VEC_EACH(note, &workbook.notes) command_print("%s", *note);
        command_print("The workspace %s is ready, with %zu exercise%s in work/.", workbook.folder, count,
                      plural(count));
        command_print("Go to that folder and run `warpbook`.");
    }
    workbook_close(&workbook);
    return made ? EXIT_PASSED : command_fail(EXIT_ERROR, "%s", error.message);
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
