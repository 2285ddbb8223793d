#include "runner/course/explain.h"

#include <string.h>

#include "protocol/codes.h"
#include "runner/cli/command.h"
#include "runner/os/files/files.h"
#include "runner/text/markdown.h"

enum { SUMMARY_COLUMN = 22 };

// An explanation opens with one sentence on a line of its own.
static char *summary_of(const char *explanation) {
    return xstrndup(explanation, strcspn(explanation, "\n"));
}

static ExitStatus list_codes(bool json) {
    Lines lines = {0};
    json_t *codes = json_array();
    Error error;
    bool readable = true;
    for (FindingCode code = FINDING_NONE + 1; code < FINDING_CODE_COUNT; code++) {
        char *explanation = explain_finding(finding_code_name(code), &error);
        readable = explanation != NULL;
        if (!readable) break;
        char *summary = summary_of(explanation);
        json_array_append_new(codes, json_pack("{ss ss}", "code", finding_code_name(code), "summary", summary));
        Line line = {0};
        line_add(&line, STYLE_STRONG, finding_code_name(code));
        line_pad(&line, SUMMARY_COLUMN);
        line_add_prose(&line, STYLE_PLAIN, summary);
        lines_wrap(&lines, &line, SUMMARY_COLUMN, print_width());
        free(summary);
        free(explanation);
    }
    if (readable && json) command_print_json(json_pack("{sO}", "codes", codes));
    if (readable && !json) lines_print(&lines);
    lines_free(&lines);
    json_decref(codes);
    return readable ? EXIT_PASSED : command_fail(EXIT_ERROR, "%s", error.message);
}

static ExitStatus explain(const char *code, bool json) {
    Error error;
    char *explanation = explain_finding(code, &error);
    if (!explanation) return command_fail(finding_code_parse(code) ? EXIT_ERROR : EXIT_USAGE, "%s", error.message);
    if (json) {
        command_print_json(json_pack("{ss ss}", "code", code, "text", explanation));
    } else {
        char *page = xasprintf("# %s\n\n%s", code, explanation);
        Lines lines = {0};
        markdown_render(page, print_width(), &lines);
        lines_print(&lines);
        free(page);
    }
    free(explanation);
    return EXIT_PASSED;
}

static ExitStatus run(const Arguments *arguments) {
    const char *typed = arguments_operand(arguments, 0);
    if (!typed) return list_codes(arguments_has(arguments, "json"));
    // People paste the whole label, as in error[race].
    const char *bracket = strchr(typed, '[');
    char *code = bracket ? xstrndup(bracket + 1, strcspn(bracket + 1, "]")) : xstrdup(typed);
    ExitStatus status = explain(code, arguments_has(arguments, "json"));
    free(code);
    return status;
}

const Command explain_command = {
    .name = "explain",
    .operands = "[CODE]",
    .summary = "explain a finding code, with an example; or list the codes",
    .options = (const Option[]){OPTION_JSON, {0}},
    .run = run,
};
