#include "runner/cli/checking.h"
#include "runner/course/export.h"

static ExitStatus write_copy(const Arguments *arguments, const Course *course, Export *export, Error *error) {
    const char *destination = arguments_operand(arguments, 0);
    Strings names = {0};
    ExitStatus status = EXIT_PASSED;
    if (!checking_exercise_names(arguments, 1, course, &names, error) || !export_accepts(course, destination, error))
        status = EXIT_USAGE;
    else if (!export_plan(course, &names, destination, export, error))
        status = EXIT_FAILED;
    else if (!new_files_write(&export->files, error))
        status = EXIT_ERROR;
    strings_free(&names);
    return status;
}

static ExitStatus run(const Arguments *arguments) {
    Course course;
    ExitStatus status = checking_load_authors_course(arguments, &course);
    if (status != EXIT_PASSED) return status;

    Export export = {0};
    Error error;
    status = write_copy(arguments, &course, &export, &error);
    if (status == EXIT_PASSED) {
        command_print("Wrote %zu exercise%s of %s to %s.", export.exercises, plural(export.exercises), course.root,
                      arguments_operand(arguments, 0));
        command_print("Left out: the solutions, the attempts and %zu grading-only passage%s.", export.passages_removed,
                      plural(export.passages_removed));
        command_print("Students start with `warpbook init WORKSPACE --course DIR`, where DIR is their copy.");
    } else {
        command_fail(status, "%s", error.message);
    }
    new_files_free(&export.files);
    course_free(&course);
    return status;
}

const Command author_export_command = {
    .name = "author export",
    .operands = "DIR [NAME...]",
    .summary = "write the students' copy of a course",
    .details = "The copy has the named exercises, or all of them, and their checkers. It has no solutions, no\n"
               "attempts, and nothing between `// grading-only: begin` and `// grading-only: end`.\n"
               "DIR must be new or empty.\n"
               "The course is --course, else the current folder if it is one, else the built-in one.",
    .options = (const Option[]){OPTION_COURSE, {0}},
    .run = run,
};
