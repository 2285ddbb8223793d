#include "runner/workbook/lab.h"

#include <math.h>
#include <sodium.h>

#include "runner/lab/syncer.h"
#include "runner/os/process/host.h"

// An open workbook reports this often, so that the board can tell a quiet learner from a lost one.
enum { HEARTBEAT_SECONDS = 30 };
// The time left changes by itself, as does whether a silence has lasted too long.
enum { LOOK_SECONDS = 5 };

static const PlanExercise *rules_for(const Workbook *workbook, const Exercise *exercise) {
    return membership_is_active(&workbook->membership) ? plan_find(&workbook->membership.plan, exercise->name) : NULL;
}

bool lab_offers(const Workbook *workbook, const Exercise *exercise) {
    const PlanExercise *rules = rules_for(workbook, exercise);
    return !membership_is_active(&workbook->membership) || (rules && rules->released > 0);
}

bool lab_allows_exercise(const Workbook *workbook, const Exercise *exercise, Error *error) {
    if (lab_offers(workbook, exercise)) return true;
    if (rules_for(workbook, exercise))
        return error_set(error, "the instructor has not released %s yet", exercise->name);
    return error_set(error, "%s is not part of this lab; `warpbook lab leave` gives the whole course back",
                     exercise->name);
}

bool lab_allows_hint(const Workbook *workbook, const Exercise *exercise, int number) {
    const PlanExercise *rules = rules_for(workbook, exercise);
    if (!rules || rules->hints == PLAN_ALL_HINTS) return true;
    return (size_t)rules->hints >= (number ? (size_t)number : exercise->hints.count) && rules->hints > 0;
}

bool lab_allows_solution(const Workbook *workbook, const Exercise *exercise) {
    const PlanExercise *rules = rules_for(workbook, exercise);
    return !rules || rules->solution;
}

const char *lab_solution(const Workbook *workbook, const Exercise *exercise) {
    const PlanExercise *rules = rules_for(workbook, exercise);
    return rules ? rules->solution_text : NULL;
}

static bool is_in_lab(Workbook *workbook, Error *error) {
    membership_load(&workbook->membership, workbook->folder);
    return membership_is_active(&workbook->membership) ||
           error_set(error, "you are not in a lab; `warpbook lab join DIR` joins one");
}

bool lab_ask_for_help(Workbook *workbook, bool wanted, Error *error) {
    Membership *membership = &workbook->membership;
    if (!is_in_lab(workbook, error)) return false;
    if (plan_has_ended(&membership->plan))
        return error_set(error, "the lab's time is up, so nothing more is sent to it");
    if (wanted == membership_wants_help(membership)) return true;
    membership->help_ticket = wanted ? 1 + (int)randombytes_uniform(INT32_MAX) : 0;
    membership->help_asked = wall_seconds();
    if (!membership_save(membership, error)) return false;
    lab_share(workbook, false);
    return true;
}

bool lab_leave(Workbook *workbook, Error *error) {
    if (!is_in_lab(workbook, error)) return false;
    workbook->membership.left = true;
    workbook->membership.help_ticket = 0;
    if (!lab_write_outbox(workbook, error) || !membership_save(&workbook->membership, error)) return false;
    syncer_call(&workbook->membership, workbook->folder, true);
    return true;
}

void lab_take_news(Workbook *workbook, Strings *news) {
    Membership *membership = &workbook->membership;
    size_t before = news->count;
    if (membership->left || membership->told_closed) return;
    VEC_EACH(message, &membership->plan.messages) {
        if (message->number <= membership->told) continue;
        strings_addf(news, "%s says: %s", message->from, message->text);
        membership->told = message->number;
    }
    membership->told_closed = membership->plan.closed > 0;
    if (membership->told_closed)
        strings_addf(news, "The lab is closed, and the whole course is open again.%s",
                     membership->sync.unsent ? " Your last checks did not reach it: tell the instructor." : "");
    if (news->count > before) membership_save(membership, IGNORE_ERROR);
}

bool lab_keep_up(Workbook *workbook) {
    bool changed = membership_load(&workbook->membership, workbook->folder);
    if (!membership_is_active(&workbook->membership)) return changed;
    double now = wall_seconds();
    if (fabs(now - workbook->shared_at) >= HEARTBEAT_SECONDS) lab_share(workbook, false);
    if (fabs(now - workbook->looked_at) < LOOK_SECONDS) return changed;
    workbook->looked_at = now;
    return true;
}
