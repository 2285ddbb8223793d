#include "runner/cli/checking.h"
#include "runner/lab/folder.h"
#include "runner/lab/opening.h"
#include "runner/os/process/host.h"

static bool read_setting(const Arguments *arguments, const char *on, const char *off, LabSetting *setting,
                         Error *error) {
    *setting = arguments_has(arguments, off) ? SETTING_OFF : arguments_has(arguments, on) ? SETTING_ON : SETTING_KEPT;
    return !arguments_has(arguments, on) || *setting == SETTING_ON || error_set(error, "choose --%s or --%s", on, off);
}

static bool read_options(const Arguments *arguments, Opening *opening, Error *error) {
    const char *until = arguments_value(arguments, "until");
    opening->title = arguments_value(arguments, "title");
    opening->assistants = arguments_value(arguments, "assistants");
    opening->paced = arguments_has(arguments, "paced");
    opening->reopen = arguments_has(arguments, "reopen");
    opening->sets_end = until != NULL;
    VEC_EACH(option, &arguments->options) {
        if (string_equal(option->name, "exercise") && !opening_choose(opening, option->value, error)) return false;
    }
    return (!until || opening_parse_end(until, wall_seconds(), &opening->ends, error)) &&
           read_setting(arguments, "hints", "no-hints", &opening->hints, error) &&
           read_setting(arguments, "solutions", "no-solutions", &opening->solutions, error);
}

// A lab that is open already keeps its course.
static bool load_course(const Arguments *arguments, const char *folder, Course *course, Error *error) {
    if (arguments_has(arguments, "course") || !folder_has_plan(folder))
        return checking_load_course(arguments, course, error);
    SCOPED(plan_free) LabPlan plan = {0};
    return folder_read_plan(folder, &plan, error) && course_load(plan.course, course, error);
}

static void describe(const LabPlan *plan) {
    size_t released = 0, hints = 0, solutions = 0, count = plan->exercises.count;
    VEC_EACH(exercise, &plan->exercises) {
        released += exercise->released > 0;
        hints += exercise->hints == PLAN_ALL_HINTS;
        solutions += exercise->solution;
    }
    SCOPED(text_free) Text words = {0};
    text_addf(&words, "%zu exercise%s", count, plural(count));
    if (released < count) text_addf(&words, " (%zu held back)", count - released);
    text_addf(&words, ", hints %s, solutions %s", hints == count ? "on" : "held back",
              solutions == count ? "on" : "held back");
    if (plan->ends > 0) text_add_time(&words, ", until %F %R %Z", plan->ends);
    command_print("The lab '%s' is open: %s.", plan->title, words.data);
}

static void invite(const char *folder) {
    SCOPED(text_free) Text local = {0}, remote = {0};
    SCOPED_FREE char *address = xasprintf("%s:%s", host_name(), folder);
    text_add_shell_word(&local, folder);
    text_add_shell_word(&remote, address);
    printf("\nLearners type:\n\n");
    command_print("    warpbook lab join %s", local.data);
    printf("\n");
    command_print("On a laptop they write %s in place of the folder.", remote.data);
    command_print("To see how they are doing: warpbook lab watch %s", local.data);
}

static ExitStatus open_lab(const Opening *opening, const char *named) {
    SCOPED(strings_free) Strings warnings = {0};
    SCOPED(plan_free) LabPlan plan = {0};
    Error error;
    bool opened = folder_make(named, &error);
    SCOPED_FREE char *folder = path_absolute(named);
    opened = opened && opening_apply(opening, folder, &warnings, &error) && folder_read_plan(folder, &plan, &error);
    if (opened) {
        describe(&plan);
        invite(folder);
    }
    VEC_EACH(warning, &warnings) command_warn("warning: %s", *warning);
    return opened ? EXIT_PASSED : command_fail(EXIT_ERROR, "%s", error.message);
}

static ExitStatus run(const Arguments *arguments) {
    const char *folder = arguments_operand(arguments, 0);
    SCOPED(course_free) Course course = {0};
    Error error;
    if (!load_course(arguments, folder, &course, &error)) return command_fail(EXIT_ERROR, "%s", error.message);
    Opening opening = {.course = &course};
    ExitStatus status = read_options(arguments, &opening, &error) ? open_lab(&opening, folder)
                                                                  : command_fail(EXIT_USAGE, "%s", error.message);
    strings_free(&opening.exercises);
    return status;
}

const Command lab_open_command = {
    .name = "lab open",
    .operands = "DIR",
    .summary = "start a lab in a folder that learners can reach",
    .details = "With no options it offers the whole course, with hints and solutions. On a lab that is open, it "
               "changes only what the options name, such as the end time.",
    .options = (const Option[]){{"exercise", "NAMES", "exercises or chapters, between commas; may be repeated"},
                                {"paced", NULL, "hold back all but the first, for `lab release`"},
                                {"until", "TIME", "when it ends: 15:30, '2030-01-31 15:30', 90m, or none"},
                                {"no-hints", NULL, "hold back hints"},
                                {"no-solutions", NULL, "hold back solutions"},
                                {"hints", NULL, "offer all hints again"},
                                {"solutions", NULL, "offer all solutions again"},
                                {"title", "TEXT", "its name on screens; the default is the folder's"},
                                {"assistants", "GROUP", "let this Unix group watch, say and release"},
                                {"reopen", NULL, "go on with a lab that was closed"},
                                OPTION_COURSE,
                                {0}},
    .run = run,
};
