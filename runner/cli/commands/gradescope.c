#include "runner/grade/gradescope.h"

#include "runner/cli/teacher.h"

static ExitStatus run(const Arguments *arguments) {
    const char *output = arguments_has(arguments, "output") ? arguments_value(arguments, "output") : "autograder.zip";
    SCOPED_FREE char *chosen = teacher_join_values(arguments, "exercise");
    AssignmentSources sources = {.file = arguments_value(arguments, "assignment"),
                                 .course = arguments_value(arguments, "course"),
                                 .chosen = chosen};
    SCOPED(assignment_free) Assignment assignment = {0};
    uint64_t seed = check_fresh_seed();
    Error error;
    if (!arguments_number(arguments, "seed", 0, CHECK_SEED_LIMIT - 1, &seed, &error) ||
        !assignment_load(&sources, &assignment, &error))
        return command_fail(EXIT_USAGE, "%s", error.message);
    if (!gradescope_write(&assignment, seed, arguments_has(arguments, "no-sandbox"), output, &error))
        return command_fail(assignment.assigned.count ? EXIT_ERROR : EXIT_USAGE, "%s", error.message);
    command_print("Wrote %s. It holds the solutions and the seed, so keep it from students.", output);
    return EXIT_PASSED;
}

const Command gradescope_command = {
    .name = "gradescope",
    .summary = "build a Gradescope autograder, which needs no GPU",
    .options = (const Option[]){OPTION_ASSIGNMENT,
                                {"exercise", "NAME", "grade this one; may be repeated"},
                                OPTION_COURSE,
                                {"seed", "N", "for everyone's inputs; the default is a secret one"},
                                {"no-sandbox", NULL, "rely on Gradescope's container alone"},
                                {"output", "FILE", "the default is autograder.zip"},
                                {0}},
    .run = run,
};
