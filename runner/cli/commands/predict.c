#include "runner/cli/command.h"
#include "runner/present/exercise.h"

static ExitStatus predict(Workbook *workbook, const Exercise *exercise, const Arguments *arguments) {
    const Prediction *prediction = &exercise->prediction;
    uint64_t choice = 0;
    Error error;
    if (!prediction->question) return command_fail(EXIT_FAILED, "%s asks for no prediction", exercise->name);
    if (!arguments_number(arguments, "answer", 1, prediction->choices.count, &choice, &error))
        return command_fail(EXIT_USAGE, "%s", error.message);
    if (choice && !workbook_predict(workbook, exercise, (int)choice, &error))
        return command_fail(EXIT_ERROR, "%s", error.message);

    int recorded = workbook_progress(workbook, exercise)->prediction;
    Lines lines = {0};
    present_question(prediction, print_width(), &lines);
    lines_add(&lines);
    if (recorded) present_answer(prediction, recorded, print_width(), &lines);
    lines_print(&lines);
    if (choice && (int)choice != recorded) command_print("Only your first answer is recorded.");
    if (recorded) command_print("See for yourself with `warpbook run %s`.", exercise->name);
    if (!recorded) command_print("Answer with `warpbook predict %s --answer N`.", exercise->name);
    return EXIT_PASSED;
}

const Command predict_command = {
    .name = "predict",
    .operands = "[NAME]",
    .summary = "say what the program will do, and learn why",
    .options = (const Option[]){{"answer", "N", "the number of your choice"}, {0}},
    .run_in_workspace = predict,
};
