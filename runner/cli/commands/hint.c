#include "runner/cli/command.h"
#include "runner/data/fields.h"
#include "runner/present/exercise.h"
#include "runner/workbook/lab.h"

static void print_json(const Exercise *exercise, const Hints *seen, bool revealed) {
    json_t *hints = json_array();
    VEC_EACH(hint, seen) {
        json_array_append_new(hints,
                              json_pack("{so ss? so}", "number", hint->code ? json_null() : json_integer(hint->number),
                                        "code", finding_code_name(hint->code), "text", json_from_string(hint->text)));
    }
    command_print_json(json_pack("{ss sb so}", "name", exercise->name, "revealed", revealed, "hints", hints));
}

static void print_text(const Exercise *exercise, const Hints *seen, bool revealed) {
    Lines lines = {0};
    for (size_t i = revealed ? seen->count - 1 : 0; i < seen->count; i++)
        present_hint(exercise, &seen->items[i], print_width(), &lines);
    lines_print(&lines);
}

static ExitStatus hint(Workbook *workbook, const Exercise *exercise, const Arguments *arguments) {
    SCOPED_FREE Hints seen = {0};
    Error error;
    bool revealed = false, only_seen = arguments_has(arguments, "seen");
    bool read = only_seen ? hints_seen(workbook, exercise, &seen, &error)
                          : hints_reveal(workbook, exercise, &seen, &revealed, &error);
    if (!read)
        return command_fail(lab_allows_hint(workbook, exercise, 0) ? EXIT_ERROR : EXIT_FAILED, "%s", error.message);
    if (arguments_has(arguments, "json")) {
        print_json(exercise, &seen, revealed);
    } else {
        print_text(exercise, &seen, revealed);
        if (only_seen && !seen.count) command_print("You have seen no hints for %s.", exercise->name);
        if (!only_seen && !revealed) puts("\nThere are no more hints.");
    }
    return EXIT_PASSED;
}

const Command hint_command = {
    .name = "hint",
    .operands = "[NAME]",
    .summary = "show the next hint",
    .details = "A hint written for a finding of your last check comes first.",
    .options = (const Option[]){{"seen", NULL, "show the hints so far, and no new one"}, OPTION_JSON, {0}},
    .run_in_workspace = hint,
};
