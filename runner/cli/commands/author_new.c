#include <string.h>

#include "runner/cli/checking.h"
#include "runner/course/scaffold.h"

static void show_files(const Course *course, const NewFiles *files, const char *name, bool is_elsewhere) {
    command_print("Made %s in %s:", name, course->root);
    VEC_EACH(file, files) command_print("  %s", file->path + strlen(course->root) + 1);
    command_print("It works as it is. Make it your own, and after each change run%s:",
                  is_elsewhere ? " this in that folder" : "");
    command_print("  warpbook author verify %s", name);
}

static ExitStatus run(const Arguments *arguments) {
    const char *name = arguments_operand(arguments, 0), *chapter = arguments_value(arguments, "chapter");
    const char *root = arguments_value(arguments, "course");
    if (root ? !*root : !path_is_folder("exercises") && !folder_is_empty("."))
        return command_fail(EXIT_USAGE, "say where the course is, or where to start one, with --course DIR");
    SCOPED(course_free) Course course = {0};
    Error error;
    if (!course_load_draft(root ? root : ".", &course, &error)) return command_fail(EXIT_FAILED, "%s", error.message);

    SCOPED(new_files_free) NewFiles files = {0};
    if (!scaffold_accepts(&course, name, chapter, &error)) return command_fail(EXIT_USAGE, "%s", error.message);
    if (!scaffold_plan(&course, name, chapter, &files, &error) || !new_files_write(&files, &error))
        return command_fail(EXIT_ERROR, "%s", error.message);
    show_files(&course, &files, name, root != NULL);
    return EXIT_PASSED;
}

const Command author_new_command = {
    .name = "author new",
    .operands = "NEW-NAME",
    .summary = "make a working exercise to edit",
    .details = "It writes a starter, a lesson, hints, settings, a solution, a checker and three attempts, and never\n"
               "replaces a file. The course is --course, else the current folder if that is a course or is empty.\n"
               "A course or a chapter that does not exist yet is made too.",
    .options =
        (const Option[]){OPTION_COURSE,
                         {"chapter", "CHAPTER", "such as streams or 11-streams; the default is the last chapter"},
                         {0}},
    .run = run,
};
