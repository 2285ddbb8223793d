#include <unistd.h>

#include "runner/cli/learner.h"
#include "runner/grade/bundle.h"
#include "runner/os/process/host.h"

static bool choose(const Workbook *workbook, const Arguments *arguments, Exercises *chosen, Error *error) {
    VEC_EACH(name, &arguments->operands) {
        if (!workbook_find(workbook, *name, error)) return false;
    }
    VEC_EACH(exercise, &workbook->course.exercises) {
        bool wanted = !arguments->operands.count && workbook_is_edited(workbook, exercise);
        VEC_EACH(name, &arguments->operands) wanted |= workbook_find(workbook, *name, error) == exercise;
        if (wanted) VEC_PUSH(chosen, exercise);
    }
    return chosen->count || error_set(error, "you have not changed any exercise yet; to hand one in as it is, name it");
}

static ExitStatus submit(Workbook *workbook, const Exercise *current, const Arguments *arguments) {
    (void)current;
    const char *student = arguments_value(arguments, "student"), *output = arguments_value(arguments, "output");
    SCOPED_FREE char *login = account_name(getuid());
    if (!student || !student[0]) student = login;
    SCOPED_FREE char *usual = bundle_usual_name(student);
    SCOPED_FREE Exercises chosen = {0};
    Error error;
    if (!output) output = usual;
    if (!choose(workbook, arguments, &chosen, &error)) return command_fail(EXIT_USAGE, "%s", error.message);
    if (!bundle_write(workbook, &chosen, student, output, &error)) return command_fail(EXIT_ERROR, "%s", error.message);
    VEC_EACH(exercise, &chosen) {
        bool passed = workbook_progress(workbook, *exercise)->status == STATUS_PASSED;
        command_print("  %s.cu%s", (*exercise)->name, passed ? "" : " (has not passed a check)");
    }
    command_print("Wrote %s, as %s. Hand it in as it is.", output, student);
    return EXIT_PASSED;
}

static ExitStatus run(const Arguments *arguments) {
    return learner_run(arguments, NULL, submit);
}

const Command submit_command = {
    .name = "submit",
    .operands = "[NAME...]",
    .summary = "put your work in one zip, to hand in",
    .details = "With no NAME it takes every exercise that you have changed. It sends nothing anywhere.",
    .options = (const Option[]){{"student", "ID", "who you are to your instructor; the default is your login"},
                                {"output", "FILE", "the default is ID.zip"},
                                {0}},
    .run = run,
};
