#include "runner/present/history.h"
#include "runner/cli/learner.h"
#include "runner/data/fields.h"
#include "runner/text/code.h"

static json_t *attempt_to_json(Workbook *workbook, const Exercise *exercise, const Attempt *attempt) {
    SCOPED(report_free) Report report = {0};
    SCOPED(text_free) Text source = {0};
    json_t *result =
        history_report(workbook, exercise, attempt->number, &report) ? report_to_json(&report) : json_null();
    history_source(workbook, exercise, attempt->number, &source, IGNORE_ERROR);
    return json_pack("{si sI ss so so}", "number", attempt->number, "time", (json_int_t)attempt->time, "kind",
                     attempt->kind, "source", json_from_bytes(source.data, source.length), "report", result);
}

static void print_json(Workbook *workbook, const Exercise *exercise, const Attempts *attempts) {
    json_t *list = json_array();
    VEC_EACH(attempt, attempts) json_array_append_new(list, attempt_to_json(workbook, exercise, attempt));
    command_print_json(json_pack("{ss so}", "name", exercise->name, "attempts", list));
}

static void print_table(const Exercise *exercise, const Attempts *attempts) {
    Lines lines = {0};
    command_print("%s has %zu attempt%s.", exercise->name, attempts->count, plural(attempts->count));
    if (attempts->count) present_attempt_heading(lines_add(&lines));
    VEC_EACH(attempt, attempts) present_attempt(attempt, lines_add(&lines));
    lines_print(&lines);
}

static ExitStatus print_attempt(Workbook *workbook, const Exercise *exercise, int number) {
    SCOPED(text_free) Text source = {0}, result = {0};
    SCOPED(report_free) Report report = {0};
    Lines lines = {0};
    Error error;
    if (!history_source(workbook, exercise, number, &source, &error))
        return command_fail(EXIT_USAGE, "%s", error.message);
    code_render(&source, true, print_width(), &lines);
    lines_print(&lines);
    if (history_report(workbook, exercise, number, &report)) report_render(&report, false, &result);
    printf("\n%s", text_string(&result));
    return EXIT_PASSED;
}

static ExitStatus history(Workbook *workbook, const Exercise *exercise, const Arguments *arguments) {
    if (!arguments->operands.count) exercise = workbook_last_worked(workbook);
    SCOPED_FREE Attempts attempts = {0};
    Error error;
    int number = 0;
    bool json = arguments_has(arguments, "json");
    if (!learner_read_attempt(arguments, 1, &number, &error)) return command_fail(EXIT_USAGE, "%s", error.message);
    if (number && json) return command_fail(EXIT_USAGE, "--json gives every attempt: leave out the number");
    if (number) return print_attempt(workbook, exercise, number);
    bool read = history_list(workbook, exercise, &attempts, &error);
    if (read && json) print_json(workbook, exercise, &attempts);
    if (read && !json) print_table(exercise, &attempts);
    return read ? EXIT_PASSED : command_fail(EXIT_ERROR, "%s", error.message);
}

const Command history_command = {
    .name = "history",
    .operands = "[NAME [N]]",
    .summary = "list your attempts, or show attempt N",
    .options = (const Option[]){OPTION_JSON, {0}},
    .run_in_workspace = history,
};
