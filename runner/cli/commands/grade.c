#include <inttypes.h>
#include <string.h>

#include "runner/cli/teacher.h"
#include "runner/grade/output/output.h"

// A gradebook that cannot be used is better found before the checks than after them.
static bool check_gradebook(const Grading *grading, const Arguments *arguments, Error *error) {
    const char *path = arguments_value(arguments, "gradebook");
    SCOPED(gradebook_free) Gradebook gradebook = {0};
    return !path ||
           gradebook_load(path, arguments_value(arguments, "column"), grading->assignment.title, &gradebook, error);
}

static ExitStatus fill_gradebook(const MarkBook *book, const Arguments *arguments, const char *path) {
    const char *dot = strrchr(path_name(path), '.'), *output = arguments_value(arguments, "output");
    SCOPED_FREE char *beside = xasprintf("%.*s-graded.csv", (int)(dot ? (size_t)(dot - path) : strlen(path)), path);
    return teacher_fill_gradebook(book, arguments, path, output ? output : beside);
}

static ExitStatus finish(const Grading *grading, const MarkBook *before, const MarkBook *after,
                         const Arguments *arguments) {
    if (grading->base.id && grading->base.id != grading->round) {
        printf("Changes since round %" PRId64 ", which is kept:\n", grading->base.id);
        puts(output_changes(before, after, stdout) ? "" : "  no student's mark\n");
    }
    ExitStatus status = output_summary(after, false, stdout) ? EXIT_PASSED : EXIT_ERROR;
    const char *gradebook = arguments_value(arguments, "gradebook");
    ExitStatus filled = gradebook ? fill_gradebook(after, arguments, gradebook) : EXIT_PASSED;
    return filled == EXIT_PASSED ? status : filled;
}

static ExitStatus run(const Arguments *arguments) {
    if (arguments_has(arguments, "output") && !arguments_has(arguments, "gradebook"))
        return command_fail(EXIT_USAGE, "--output goes with --gradebook; `warpbook report` writes the other forms");
    return teacher_grade(arguments, arguments_operand(arguments, 0), &(TeacherSteps){check_gradebook, finish});
}

const Command grade_command = {
    .name = "grade",
    .operands = "SUBMISSIONS",
    .summary = "grade a class's work in a sandbox",
    .details = "SUBMISSIONS is a Canvas or Moodle download, or a folder or archive with a folder or a\n"
               "`warpbook submit` zip for each student. Run it again to resume, or to add late work.\n"
               "It exits 0 when everyone has a mark, and 3 when some work waits for your review.",
    .options =
        (const Option[]){OPTIONS_GRADING,
                         {"exercise", "NAME", "grade this one; may be repeated; the default is all that anyone sent"},
                         {"student", "ID", "all of SUBMISSIONS is this student's"},
                         OPTIONS_GRADEBOOK,
                         {"output", "FILE", "for the filled gradebook; the default is NAME-graded.csv beside it"},
                         {0}},
    .run = run,
};
