#include <inttypes.h>

#include "runner/cli/teacher.h"
#include "runner/grade/output/output.h"

static void print_changes(const MarkBook *before, const MarkBook *after, const char *verb) {
    size_t changed = output_changes(before, after, stdout);
    printf("%zu of %zu students' marks %s.\n\n", changed, after->students.count, verb);
}

static ExitStatus preview(const Grading *grading, const MarkBook *before, const MarkBook *after,
                          const Arguments *arguments) {
    (void)grading;
    (void)arguments;
    print_changes(before, after, "would change");
    bool settled = output_summary(after, false, stdout);
    puts("\nNothing has changed yet. `warpbook regrade --db FILE --apply` makes these the marks.");
    return settled ? EXIT_PASSED : EXIT_ERROR;
}

static bool is_whole(const MarkBook *book) {
    bool whole = true;
    for (Scorecard scorecard = {0}; book_next_scorecard(book, &scorecard);) {
        VEC_EACH(mark, &scorecard.marks) whole &= !mark->pending;
    }
    return whole;
}

static ExitStatus conclude(const MarkBook *current, const Arguments *arguments) {
    int64_t round = grades_find_round(current->grades, ROUND_PROPOSED);
    if (!round)
        return command_fail(EXIT_USAGE,
                            "no regrade is waiting; run `warpbook regrade --db FILE` first, to see its changes");
    SCOPED(book_close) MarkBook proposed = {0};
    Error error;
    if (!book_open(&proposed, current->grades, round, &error)) return command_fail(EXIT_ERROR, "%s", error.message);
    if (arguments_has(arguments, "discard")) {
        grades_remove_round(current->grades, round);
        if (teacher_commit(current)) puts("The regrade is discarded, and the marks stand.");
        return EXIT_PASSED;
    }
    if (!is_whole(&proposed))
        return command_fail(EXIT_ERROR, "the regrade is not finished; run it again without --apply");
    grades_make_current(current->grades, round);
    if (teacher_commit(current)) {
        print_changes(current, &proposed, "changed");
        printf("`warpbook report --round %" PRId64 "` still gives the old ones.\n", current->round.id);
    }
    return EXIT_PASSED;
}

static ExitStatus run(const Arguments *arguments) {
    if (!arguments_has(arguments, "apply") && !arguments_has(arguments, "discard"))
        return teacher_grade(arguments, NULL, &(TeacherSteps){.finish = preview});
    if (arguments->options.count > 2)
        return command_fail(EXIT_USAGE, "--apply and --discard act on the regrade that was shown, and take only --db");
    return teacher_run(arguments, 0, DATABASE_WRITE_CAREFULLY, conclude);
}

const Command regrade_command = {
    .name = "regrade",
    .summary = "grade everyone again, and show which marks would change",
    .details = "It reads the course and the assignment file again, and keeps the seed and the overrides.\n"
               "No mark changes until --apply, and the old marks are kept even then.",
    .options = (const Option[]){OPTIONS_GRADING,
                                {"exercise", "NAME", "run only this one again; may be repeated"},
                                {"apply", NULL, "make the regrade that was shown the marks"},
                                {"discard", NULL, "forget it"},
                                {0}},
    .run = run,
};
