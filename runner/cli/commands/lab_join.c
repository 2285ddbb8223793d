#include "runner/cli/command.h"
#include "runner/present/lab.h"
#include "runner/workbook/lab.h"

static void welcome(Workbook *workbook) {
    const LabPlan *plan = &workbook->membership.plan;
    int count = workbook_totals(workbook).exercises;
    Lines lines = {0};
    SCOPED(text_free) Text text = {0};
    plan_describe_time(plan, &text);
    lines_addf(&lines, STYLE_STRONG, print_width(), "You have joined the lab '%s': %d exercise%s%s%s.", plan->title,
               count, plural(count), text.length ? ", " : "", text_string(&text));
    lines_add(&lines);
    present_sharing(&workbook->membership, print_width(), &lines);
    lines_add(&lines);
    lines_print(&lines);

    SCOPED_FREE char *usual = workspace_find(NULL);
    text_truncate(&text, 0);
    if (!string_equal(usual, workbook->folder)) {
        text_add(&text, " --workspace ");
        text_add_shell_word(&text, workbook->folder);
    }
    command_print("Your files are in %s/work.", workbook->folder);
    command_print("Run `warpbook%s` to begin. There, the key ! asks for help.", text_string(&text));
}

static ExitStatus run(const Arguments *arguments) {
    const char *workspace = arguments_value(arguments, "workspace"), *given = arguments_operand(arguments, 0);
    SCOPED_FREE char *address = given ? xstrdup(given) : lab_last_address(workspace);
    if (!address) return command_fail(EXIT_USAGE, "say which lab to join: `warpbook lab join DIR`, or HOST:DIR");
    SCOPED(workbook_close) Workbook workbook = {0};
    Error error;
    bool joined = lab_join(&workbook, address, workspace, arguments_value(arguments, "course"), &error);
    if (joined) welcome(&workbook);
    return joined ? EXIT_PASSED : command_fail(EXIT_ERROR, "%s", error.message);
}

const Command lab_join_command = {
    .name = "lab join",
    .operands = "[[HOST:]DIR]",
    .summary = "join a lab, here or through your ssh login",
    .details = "From then on the workbook shows the lab's exercises, and sends the instructor your progress and latest "
               "source after each check. With no address it logs in to your last lab again. If you have no workspace, "
               "it makes ~/warpbook-lab.",
    .options = (const Option[]){{"course", "DIR", "your copy of the lab's course"}, {0}},
    .run = run,
};
