#include "runner/lab/staff.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#include "runner/course/course.h"
#include "runner/lab/folder.h"
#include "runner/os/process/host.h"

static bool change_open_lab(const char *folder, PlanChange *change, void *context, Error *error) {
    SCOPED(plan_free) LabPlan plan = {0};
    if (!folder_read_plan(folder, &plan, error)) return false;
    if (plan.closed > 0) return error_set(error, "this lab is closed; `warpbook lab open --reopen` goes on with it");
    return folder_change_plan(folder, change, context, error);
}

static bool add_message(LabPlan *plan, void *words, Error *error) {
    (void)error;
    SCOPED_FREE char *from = account_name(geteuid());
    plan_add_message(plan, from, words);
    return true;
}

bool staff_say(const char *folder, const char *words, Error *error) {
    SCOPED_FREE char *trimmed = string_trim(words, strlen(words));
    for (char *blank = trimmed; (blank = strpbrk(blank, "\r\n\t"));) *blank = ' ';
    if (!*trimmed || strlen(trimmed) > STAFF_MESSAGE_LIMIT)
        return error_set(error, "a message is from 1 to %d bytes long", STAFF_MESSAGE_LIMIT);
    return change_open_lab(folder, add_message, trimmed, error);
}

static bool add_answer(LabPlan *plan, void *ticket, Error *error) {
    if (plan_has_answered(plan, *(int *)ticket)) return error_set(error, "someone else has just taken that request");
    plan_add_answer(plan, *(int *)ticket);
    return true;
}

bool staff_answer(const char *folder, int ticket, Error *error) {
    return change_open_lab(folder, add_answer, &ticket, error);
}

static const Exercise *next_exercise(const LabPlan *plan, const Course *course, Error *error) {
    VEC_EACH(planned, &plan->exercises) {
        if (planned->released == 0) return course_look_up(course, planned->name, error);
    }
    const Exercise *last = course_find(course, VEC_LAST(&plan->exercises).name);
    VEC_EACH(exercise, &course->exercises) {
        if (last && exercise > last && !plan_find(plan, exercise->name)) return exercise;
    }
    error_format(error, "every exercise of the lab is released, and the course has none after them");
    return NULL;
}

static bool release_exercise(LabPlan *plan, const Exercise *exercise, Text *words, Error *error) {
    if (!plan_find(plan, exercise->name)) {
        PlanExercise added = plan_newcomer(plan);
        added.name = xstrdup(exercise->name);
        VEC_PUSH(&plan->exercises, added);
    }
    PlanExercise *planned = plan_find(plan, exercise->name);
    if (planned->released > 0) return error_set(error, "%s is released already", exercise->name);
    planned->released = floor(wall_seconds());
    text_addf(words, "The exercise %s is now open.", exercise->name);
    return true;
}

static bool release_hint(PlanExercise *planned, const Exercise *exercise, Text *words, Error *error) {
    if (planned->hints == PLAN_ALL_HINTS || (size_t)planned->hints >= exercise->hints.count)
        return error_set(error, "learners can already see every hint for %s", exercise->name);
    text_addf(words, "Hint %d for %s is now open.", ++planned->hints, exercise->name);
    return true;
}

static bool release_solution(const LabPlan *plan, PlanExercise *planned, const Exercise *exercise, Text *words,
                             Error *error) {
    if (planned->solution && (!plan->course || planned->solution_text))
        return error_set(error, "learners can already see the solution to %s", exercise->name);
    if (!path_exists(exercise->solution_path))
        return error_set(error, "the lab's course has no solution to %s; name one that has with --course",
                         exercise->name);
    Text solution = {0};
    if (plan->course && !file_read_source(exercise->solution_path, COURSE_FILE_LIMIT, &solution, error)) return false;
    planned->solution = true;
    free(planned->solution_text);
    planned->solution_text = solution.data;
    text_addf(words, "The solution to %s is now open.", exercise->name);
    return true;
}

static bool release_from(LabPlan *plan, const Course *course, Release *release, Error *error) {
    const Exercise *exercise =
        release->name ? course_look_up(course, release->name, error) : next_exercise(plan, course, error);
    if (!exercise) return false;
    if (release->kind == RELEASE_EXERCISE) return release_exercise(plan, exercise, &release->announcement, error);
    PlanExercise *planned = plan_find(plan, exercise->name);
    if (!planned || planned->released == 0) return error_set(error, "release the exercise %s first", exercise->name);
    if (release->kind == RELEASE_HINT) return release_hint(planned, exercise, &release->announcement, error);
    return release_solution(plan, planned, exercise, &release->announcement, error);
}

static bool apply_release(LabPlan *plan, void *context, Error *error) {
    Release *release = context;
    SCOPED(course_free) Course course = {0};
    if (!course_load(release->course ? release->course : plan->course, &course, error)) return false;
    return release_from(plan, &course, release, error) && add_message(plan, release->announcement.data, error);
}

bool staff_release(const char *folder, Release *release, Error *error) {
    return change_open_lab(folder, apply_release, release, error);
}
