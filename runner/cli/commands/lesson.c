#include "runner/cli/learner.h"
#include "runner/present/exercise.h"

static ExitStatus lesson(Workbook *workbook, const Exercise *exercise, const Arguments *arguments) {
    (void)arguments;
    Lines lines = {0};
    present_lesson(exercise, print_width(), &lines);
    lines_add(&lines);
    lines_print(&lines);
    learner_introduce(workbook, exercise);
    if (workbook_asks_prediction(workbook, exercise))
        command_print("Before you check it, try `warpbook predict %s`.", exercise->name);
    return EXIT_PASSED;
}

const Command lesson_command = {
    .name = "lesson",
    .operands = "[NAME]",
    .summary = "print an exercise's lesson",
    .run_in_workspace = lesson,
};
