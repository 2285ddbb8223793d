#include "runner/workbook/search.h"
#include "runner/cli/command.h"
#include "runner/data/fields.h"

static void print_json(const Matches *matches) {
    json_t *found = json_array();
    VEC_EACH(match, matches) {
        json_t *excerpt = json_from_string(match->excerpt);
        json_array_append_new(found, json_pack("{ss so}", "name", match->exercise->name, "excerpt", excerpt));
    }
    command_print_json(json_pack("{so}", "matches", found));
}

static ExitStatus search(Workbook *workbook, const Exercise *current, const Arguments *arguments) {
    (void)current;
    SCOPED(text_free) Text words = {0};
    VEC_EACH(word, &arguments->operands) text_addf(&words, "%s%s", words.length ? " " : "", *word);
    SCOPED(matches_free) Matches matches = search_exercises(workbook, SHOW_ALL, text_string(&words));
    if (arguments_has(arguments, "json")) {
        print_json(&matches);
    } else {
        VEC_EACH(match, &matches) {
            command_print("%s: %s", match->exercise->name, match->exercise->title);
            if (match->excerpt) command_print("    %s", match->excerpt);
        }
    }
    return matches.count ? EXIT_PASSED : command_fail(EXIT_FAILED, "no exercise mentions '%s'", text_string(&words));
}

const Command search_command = {
    .name = "search",
    .operands = "WORD...",
    .summary = "find the lessons that mention all these words",
    .options = (const Option[]){OPTION_JSON, {0}},
    .run_in_workspace = search,
};
