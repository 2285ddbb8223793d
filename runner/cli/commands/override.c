#include <math.h>
#include <string.h>
#include <unistd.h>

#include "runner/cli/teacher.h"
#include "runner/grade/policy/policy.h"
#include "runner/os/process/host.h"

static void describe_change(const MarkBook *book, const Scorecard *old, const Scorecard *new, const char *exercise,
                            Strings *lines) {
    const char *name = student_name(new->student);
    const Mark *mark = scorecard_mark(new, exercise);
    if (mark)
        strings_addf(lines, "%s, %s: %s -> %s of %s.", name, exercise, mark_show(scorecard_mark(old, exercise)).string,
                     mark_show(mark).string, points_show(mark->question->weight).string);
    if (new->settled)
        strings_addf(lines, "%s now has %s of %s (was %s)%s.", name, scorecard_show(new).string,
                     points_show(book->max_score).string, old->settled ? scorecard_show(old).string : "waiting",
                     mark && override_sets(&new->override) ? ", since the total is set by hand" : "");
    else
        strings_addf(lines, "Recorded. Other work by %s still waits for your review.", name);
}

// Adds to `lines` what to say once it is committed.
static bool override_each(const MarkBook *book, const char *word, const OverrideRequest *request, Strings *lines,
                          Error *error) {
    SCOPED_FREE Recipients recipients = {0};
    if (!book_find(book, word, &recipients, error)) return false;
    SCOPED_FREE Recipients allowed = {0};
    VEC_EACH(student, &recipients) {
        if (book_allows_override(book, *student, request, error))
            VEC_PUSH(&allowed, *student);
        else if (!isnan(request->change.score)) // only some of a team may have an override to take back
            return false;
    }
    VEC_EACH(student, &allowed) {
        SCOPED(scorecard_free) Scorecard old = book_scorecard(book, *student);
        book_override(book, *student, request);
        SCOPED(scorecard_free) Scorecard new = book_scorecard(book, *student);
        describe_change(book, &old, &new, request->exercise, lines);
    }
    return allowed.count > 0;
}

static ExitStatus override(const MarkBook *book, const Arguments *arguments) {
    const char *option = arguments_has(arguments, "adjust") ? "adjust" : "score";
    const char *typed = arguments_value(arguments, option), *reason = arguments_value(arguments, "reason");
    Override change = {(char *)(reason ? reason : "taken back"), NAN, arguments_has(arguments, "adjust")};
    if (typed && !sheet_number(typed, &change.score))
        return command_fail(EXIT_USAGE, "--%s must be a number, not '%s'", option, typed);
    SCOPED_FREE char *author = account_name(getuid());
    OverrideRequest request = {arguments_operand(arguments, 1), change, author};
    SCOPED(strings_free) Strings lines = {0};
    Error error;
    bool allowed = override_each(book, arguments_operand(arguments, 0), &request, &lines, &error);
    if (typed && !change.adjusts && strchr("+-", typed[0]))
        command_warn("--score replaces the mark, whatever its sign. To change the mark by %s, use --adjust %s%s", typed,
                     typed, allowed ? ", after taking this back with --remove" : "");
    if (!allowed) return command_fail(EXIT_USAGE, "%s", error.message);
    if (!teacher_commit(book)) return EXIT_ERROR;
    VEC_EACH(line, &lines) command_print("%s", *line);
    return EXIT_PASSED;
}

static ExitStatus run(const Arguments *arguments) {
    const char *reason = arguments_value(arguments, "reason");
    bool removes = arguments_has(arguments, "remove");
    if (arguments_has(arguments, "score") + arguments_has(arguments, "adjust") + removes != 1)
        return command_fail(EXIT_USAGE, "give one of --score POINTS, --adjust POINTS and --remove");
    if (!removes && (!reason || !reason[0]))
        return command_fail(EXIT_USAGE, "give a --reason; the student will see it");
    return teacher_run(arguments, 0, DATABASE_WRITE_CAREFULLY, override);
}

const Command override_command = {
    .name = "override",
    .operands = "STUDENT [NAME]",
    .summary = "set or adjust a mark by hand; it survives regrades",
    .details = "With NAME it changes that exercise's mark, before any late penalty. Without, it changes the\n"
               "final total. STUDENT may be a team's name, for each of its members.",
    .options = (const Option[]){OPTION_DATABASE,
                                {"score", "POINTS", "the new mark"},
                                {"adjust", "POINTS", "add this to the mark, as in +5 or -2"},
                                {"reason", "TEXT", "why; it is kept, and goes into the student's feedback"},
                                {"remove", NULL, "take the override back"},
                                {0}},
    .run = run,
};
