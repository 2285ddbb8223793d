#include "runner/cli/command.h"
#include "runner/lab/staff.h"

static ExitStatus run(const Arguments *arguments) {
    static const char *const options[] = {
        [RELEASE_EXERCISE] = "exercise", [RELEASE_HINT] = "hint", [RELEASE_SOLUTION] = "solution"};
    Release release = {.course = arguments_value(arguments, "course")};
    VEC_EACH(option, &arguments->options) {
        for (ReleaseKind kind = 0; kind < COUNT_OF(options); kind++) {
            if (!string_equal(option->name, options[kind])) continue;
            if (release.name) return command_fail(EXIT_USAGE, "release one thing at a time");
            release.kind = kind;
            release.name = option->value;
        }
    }
    Error error;
    bool released = staff_release(arguments_operand(arguments, 0), &release, &error);
    if (released) command_print("%s", release.announcement.data);
    text_free(&release.announcement);
    return released ? EXIT_PASSED : command_fail(EXIT_ERROR, "%s", error.message);
}

const Command lab_release_command = {
    .name = "lab release",
    .operands = "DIR",
    .summary = "release the next exercise, a hint or a solution",
    .details = "With no option it releases the first exercise that is held back, or else adds the course's next. "
               "Every learner is told.",
    .options = (const Option[]){{"exercise", "NAME", "release this exercise, or add it to the lab"},
                                {"hint", "NAME", "release one more hint for this exercise"},
                                {"solution", "NAME", "release this exercise's solution"},
                                {"course", "DIR", "take the solution from this copy of the course"},
                                {0}},
    .run = run,
};
