#include <unistd.h>

#include "runner/cli/learner.h"
#include "runner/data/fields.h"
#include "runner/present/exercise.h"
#include "runner/text/code.h"
#include "runner/workbook/lab.h"

static bool print_solution(Workbook *workbook, const Exercise *exercise, const Text *text, const Arguments *arguments,
                           Error *error) {
    Lines lines = {0};
    SCOPED(text_free) Text own = {0};
    if (arguments_has(arguments, "json")) {
        command_print_json(
            json_pack("{ss so}", "name", exercise->name, "source", json_from_bytes(text->data, text->length)));
    } else if (arguments_has(arguments, "diff")) {
        if (!workbook_read(workbook, exercise, &own, error)) return false;
        present_solution(&own, text, print_width(), &lines);
    } else if (isatty(STDOUT_FILENO)) {
        code_render(text, false, print_width(), &lines);
    } else {
        fputs(text_string(text), stdout);
    }
    lines_print(&lines);
    return true;
}

static ExitStatus solution(Workbook *workbook, const Exercise *exercise, const Arguments *arguments) {
    if (!arguments->operands.count) exercise = workbook_last_worked(workbook);
    if (workbook_guards_solution(workbook, exercise) &&
        !learner_confirms(arguments, "You have not passed %s, and a look is recorded. Show the solution?",
                          exercise->name))
        return EXIT_FAILED;
    SCOPED(text_free) Text text = {0};
    Error error;
    if (workbook_solution(workbook, exercise, &text, &error) &&
        print_solution(workbook, exercise, &text, arguments, &error))
        return EXIT_PASSED;
    return command_fail(lab_allows_solution(workbook, exercise) ? EXIT_ERROR : EXIT_FAILED, "%s", error.message);
}

const Command solution_command = {
    .name = "solution",
    .operands = "[NAME]",
    .summary = "show the model answer",
    .details = "With no name, it is that of the exercise you last worked on. Before a pass it asks\n"
               "first, if there is a terminal, and the look is recorded.",
    .options = (const Option[]){{"diff", NULL, "show it as changes to your code"}, OPTION_YES, OPTION_JSON, {0}},
    .run_in_workspace = solution,
};
