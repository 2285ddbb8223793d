#include "runner/lab/opening.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/nearest.h"
#include "runner/lab/folder.h"
#include "runner/os/files/install.h"
#include "runner/os/process/host.h"

enum { LONGEST_DURATION_SECONDS = 366 * 24 * 3600 };

static bool refuse_name(const Course *course, const char *word, Error *error) {
    Nearest nearest = {.typed = word};
    VEC_EACH(exercise, &course->exercises) {
        nearest_offer(&nearest, exercise->name);
        nearest_offer(&nearest, exercise->chapter->name);
    }
    if (!nearest.best)
        return error_set(error, "there is no exercise or chapter '%s'; `warpbook list` shows them", word);
    return error_set(error, "there is no exercise or chapter '%s'; did you mean '%s'?", word, nearest.best);
}

static bool choose_one(Opening *opening, const char *word, Error *error) {
    const Exercise *named = course_look_up(opening->course, word, error);
    bool found = false;
    VEC_EACH(exercise, &opening->course->exercises) {
        const Chapter *chapter = exercise->chapter;
        if (named ? exercise != named : strcmp(word, chapter->name) && strcmp(word, chapter->folder)) continue;
        if (!strings_contain(&opening->exercises, exercise->name)) strings_add(&opening->exercises, exercise->name);
        found = true;
    }
    return found || refuse_name(opening->course, word, error);
}

bool opening_choose(Opening *opening, const char *list, Error *error) {
    SCOPED(strings_free) Strings words = {0};
    strings_split(&words, list, ", ");
    bool chosen = words.count || error_set(error, "--exercise needs the name of an exercise or a chapter");
    VEC_EACH(word, &words) chosen = chosen && choose_one(opening, *word, error);
    return chosen;
}

// Such as "+1h 30min". 0 for anything else.
static double parse_duration(const char *typed) {
    double seconds = 0;
    for (typed += *typed == '+'; isdigit((unsigned char)*typed); typed += strspn(typed, " ")) {
        char *unit = NULL;
        double count = strtod(typed, &unit);
        unit += strspn(unit, " ");
        if (!*unit || !strchr("dhms", *unit)) return 0;
        seconds += count * (*unit == 'd' ? 86400 : *unit == 'h' ? 3600 : *unit == 'm' ? 60 : 1);
        typed = unit + (string_starts_with(unit, "min") ? 3 : 1);
    }
    return *typed || seconds > LONGEST_DURATION_SECONDS ? 0 : seconds;
}

static double parse_moment(const char *typed, time_t now) {
    static const char *const forms[] = {"%H:%M", "%I:%M %p", "%I %p", "%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M"};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        struct tm parts;
        localtime_r(&now, &parts);
        parts.tm_min = parts.tm_sec = 0;
        parts.tm_isdst = -1;
        const char *end = strptime(typed, forms[i], &parts);
        if (!end || *end) continue;
        int day = parts.tm_mday;
        time_t moment = mktime(&parts);
        return parts.tm_mday == day ? (double)moment : 0;
    }
    return 0;
}

bool opening_parse_end(const char *typed, double now, double *ends, Error *error) {
    *ends = 0;
    if (!strcmp(typed, "none")) return true;
    double duration = parse_duration(typed);
    *ends = duration > 0 ? ceil(now + duration) : parse_moment(typed, (time_t)now);
    if (*ends == 0)
        return error_set(error, "'%s' is not a time; write 15:30, '2030-01-31 15:30', 90m, 1h30m or none", typed);
    return *ends > now || error_set(error, "%s has passed; use the 24-hour clock, add the date, or write 90m", typed);
}

static void replace(char **field, const char *value) {
    free(*field);
    *field = string_copy(value);
}

// Those that the lab already has keep what was released of them.
static void set_exercises(LabPlan *plan, const Opening *opening, const Strings *names, double now) {
    SCOPED(plan_free) LabPlan old = {.exercises = plan->exercises};
    plan->exercises = (LabPlan){0}.exercises;
    VEC_EACH(name, names) {
        const PlanExercise *known = plan_find(&old, *name);
        PlanExercise exercise = known ? *known : plan_newcomer(&old);
        bool held = plan->exercises.count && (known || opening->paced);
        if (exercise.released == 0 && !held) exercise.released = now;
        exercise.name = xstrdup(*name);
        exercise.solution_text = string_copy(exercise.solution_text);
        VEC_PUSH(&plan->exercises, exercise);
    }
}

static void start_plan(LabPlan *plan, const Opening *opening, double now) {
    plan->id = random_name();
    plan->instructor = account_name(geteuid());
    plan->opened = now;
    SCOPED(strings_free) Strings all = {0};
    VEC_EACH(exercise, &opening->course->exercises) strings_add(&all, exercise->name);
    if (!opening->exercises.count) set_exercises(plan, opening, &all, now);
}

typedef struct {
    const Opening *opening;
    const char *folder;
} OpeningContext;

static bool apply(LabPlan *plan, void *context, Error *error) {
    const OpeningContext *request = context;
    const Opening *opening = request->opening;
    double now = floor(wall_seconds());
    if (!plan->id) start_plan(plan, opening, now);
    if (opening->title || !plan->title)
        replace(&plan->title, opening->title ? opening->title : path_name(request->folder));
    replace(&plan->course, strcmp(opening->course->root, install_data_folder()) ? opening->course->root : NULL);
    if (opening->exercises.count) set_exercises(plan, opening, &opening->exercises, now);
    if (opening->sets_end || (plan->closed > 0 && plan_has_ended(plan))) plan->ends = opening->ends;
    VEC_EACH(exercise, &plan->exercises) {
        if (!course_look_up(opening->course, exercise->name, error)) return false;
        if (opening->hints) exercise->hints = opening->hints == SETTING_ON ? PLAN_ALL_HINTS : 0;
        if (opening->solutions) exercise->solution = opening->solutions == SETTING_ON;
        if (!exercise->solution) replace(&exercise->solution_text, NULL);
    }
    if (plan->closed > 0 && !folder_admit(request->folder, true, error)) return false;
    plan->closed = 0;
    return true;
}

static bool may_open(const Opening *opening, const char *folder, Error *error) {
    SCOPED(plan_free) LabPlan plan = {0};
    if (!folder_read_plan(folder, &plan, error)) return false;
    if (plan.closed > 0 && !opening->reopen)
        return error_set(error,
                         "the lab in %s is closed. Give a new lab a new folder, or go on with this one and its "
                         "learners' work with --reopen",
                         folder);
    if (opening->paced && !opening->exercises.count)
        return error_set(error, "this lab is open already, so --paced needs --exercise to say which to add");
    return true;
}

bool opening_apply(const Opening *opening, const char *folder, Strings *warnings, Error *error) {
    bool exists = folder_has_plan(folder);
    if (exists && !may_open(opening, folder, error)) return false;
    if ((!exists || opening->assistants) && !folder_prepare_lab(folder, opening->assistants, warnings, error))
        return false;
    if (exists && !opening->assistants) folder_check_reach(folder, "the lab", warnings);
    if (!folder_change_plan(folder, apply, &(OpeningContext){opening, folder}, error)) return false;
    bool built_in = !strcmp(opening->course->root, install_data_folder());
    folder_check_reach(opening->course->root, built_in ? "this copy of warpbook" : "the course", warnings);
    return true;
}
