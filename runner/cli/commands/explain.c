#include "runner/course/explain.h"

#include <string.h>

#include "protocol/codes.h"
#include "runner/cli/command.h"
#include "runner/os/files/files.h"
#include "runner/text/markdown.h"

enum { SUMMARY_COLUMN = 22 };

static ExitStatus list_codes(bool json) {
    SCOPED(lines_free) Lines lines = {0};
    json_auto_t *codes = json_array();
    Error error;
    for (FindingCode code = FINDING_NONE + 1; code < FINDING_CODE_COUNT; code++) {
        SCOPED_FREE char *explanation = explain_finding(finding_code_name(code), &error);
        if (!explanation) return command_fail(EXIT_ERROR, "%s", error.message);
        // An explanation opens with one sentence on a line of its own.
        SCOPED_FREE char *summary = xstrndup(explanation, strcspn(explanation, "\n"));
        json_array_append_new(codes, json_pack("{ss ss}", "code", finding_code_name(code), "summary", summary));
        Line line = {0};
        line_add(&line, STYLE_STRONG, finding_code_name(code));
        line_pad(&line, SUMMARY_COLUMN);
        line_add_prose(&line, STYLE_PLAIN, summary);
        lines_wrap(&lines, &line, SUMMARY_COLUMN, print_width());
    }
    if (json) command_print_json(json_pack("{sO}", "codes", codes));
    if (!json) lines_print(&lines);
    return EXIT_PASSED;
}

static ExitStatus explain(const char *code, bool json) {
    Error error;
    SCOPED_FREE char *explanation = explain_finding(code, &error);
    if (!explanation) return command_fail(finding_code_parse(code) ? EXIT_ERROR : EXIT_USAGE, "%s", error.message);
    if (json) {
        command_print_json(json_pack("{ss ss}", "code", code, "text", explanation));
    } else {
        SCOPED_FREE char *page = xasprintf("# %s\n\n%s", code, explanation);
        Lines lines = {0};
        markdown_render(page, print_width(), &lines);
        lines_print(&lines);
    }
    return EXIT_PASSED;
}

static ExitStatus run(const Arguments *arguments) {
    const char *typed = arguments_operand(arguments, 0);
    if (!typed) return list_codes(arguments_has(arguments, "json"));
    // People paste the whole label, as in error[race].
    const char *bracket = strchr(typed, '[');
    SCOPED_FREE char *code = bracket ? xstrndup(bracket + 1, strcspn(bracket + 1, "]")) : xstrdup(typed);
    return explain(code, arguments_has(arguments, "json"));
}

const Command explain_command = {
    .name = "explain",
    .operands = "[CODE]",
    .summary = "explain a finding code, with an example; or list the codes",
    .options = (const Option[]){OPTION_JSON, {0}},
    .run = run,
};
