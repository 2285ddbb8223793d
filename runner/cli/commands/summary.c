#include "runner/cli/command.h"
#include "runner/present/history.h"

static json_t *mistake_to_json(const Workbook *workbook, const Mistake *mistake) {
    json_t *names = json_array();
    VEC_EACH(exercise, &workbook->course.exercises) {
        if (finding_codes_contain(&exercise->treats, finding_code_parse(mistake->code)))
            json_array_append_new(names, json_string(exercise->name));
    }
    return json_pack("{ss si si so}", "code", mistake->code, "versions", mistake->versions, "exercises",
                     mistake->exercises, "taught_in", names);
}

static void print_json(const Workbook *workbook, const Summary *summary) {
    json_t *mistakes = json_array();
    VEC_EACH(mistake, &summary->mistakes) json_array_append_new(mistakes, mistake_to_json(workbook, mistake));
    const Totals *totals = &summary->totals;
    command_print_json(json_pack("{si si si si si si si si si so}", "passed", totals->passed, "exercises",
                                 totals->exercises, "score", totals->points, "max_score", totals->max_points, "checks",
                                 summary->checks, "hints", summary->hints, "early_solutions", summary->early_solutions,
                                 "predictions", summary->predictions, "right_predictions", summary->right_predictions,
                                 "mistakes", mistakes));
}

static ExitStatus summarise(Workbook *workbook, const Exercise *current, const Arguments *arguments) {
    (void)current;
    Summary summary;
    Lines lines = {0};
    Error error;
    bool read = history_summary(workbook, &summary, &error), json = arguments_has(arguments, "json");
    if (read && json) print_json(workbook, &summary);
    if (read && !json) present_summary(workbook, &summary, print_width(), &lines);
    lines_print(&lines);
    VEC_FREE(&summary.mistakes);
    return read ? EXIT_PASSED : command_fail(EXIT_ERROR, "%s", error.message);
}

const Command summary_command = {
    .name = "summary",
    .summary = "show your totals and your commonest mistakes",
    .options = (const Option[]){OPTION_JSON, {0}},
    .run_in_workspace = summarise,
};
