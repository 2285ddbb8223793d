#include <unistd.h>

#include "runner/cli/teacher.h"
#include "runner/grade/policy/policy.h"
#include "runner/os/process/host.h"

static ExitStatus override(const MarkBook *book, const Arguments *arguments) {
    const char *typed = arguments_value(arguments, "score"), *reason = arguments_value(arguments, "reason");
    double score = 0;
    if (typed && !sheet_number(typed, &score))
        return command_fail(EXIT_USAGE, "--score must be a number, not '%s'", typed);
    SCOPED_FREE char *author = account_name(getuid());
    OverrideRequest request = {arguments_operand(arguments, 0), arguments_operand(arguments, 1), typed ? &score : NULL,
                               reason ? reason : "taken back", author};
    Error error;
    const Student *student = book_override(book, &request, &error);
    if (!student) return command_fail(EXIT_USAGE, "%s", error.message);
    if (!teacher_commit(book)) return EXIT_ERROR;
    SCOPED(scorecard_free) Scorecard scorecard = book_scorecard(book, student);
    if (scorecard.settled)
        command_print("%s now has %s of %s.", student_name(student), scorecard_show(&scorecard).string,
                      points_show(book->max_score).string);
    else
        command_print("Recorded. Other work by %s still waits for your review.", student_name(student));
    return EXIT_PASSED;
}

static ExitStatus run(const Arguments *arguments) {
    const char *reason = arguments_value(arguments, "reason");
    if (arguments_has(arguments, "score") == arguments_has(arguments, "remove"))
        return command_fail(EXIT_USAGE, "give either --score POINTS or --remove");
    if (arguments_has(arguments, "score") && (!reason || !reason[0]))
        return command_fail(EXIT_USAGE, "give a --reason; the student will see it");
    return teacher_run(arguments, 0, DATABASE_WRITE_CAREFULLY, override);
}

const Command override_command = {
    .name = "override",
    .operands = "STUDENT [NAME]",
    .summary = "set a mark by hand; it survives regrades",
    .details = "With NAME it sets that exercise's mark, before any late penalty. Without, it sets the final total.",
    .options = (const Option[]){OPTION_DATABASE,
                                {"score", "POINTS", "the new mark"},
                                {"reason", "TEXT", "why; it is kept, and goes into the student's feedback"},
                                {"remove", NULL, "take the override back"},
                                {0}},
    .run = run,
};
