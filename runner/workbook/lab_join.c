// Joining a lab: the one time that a learner waits for it, since a mistake must be told and ssh may need a password.

#include "runner/lab/syncer.h"
#include "runner/workbook/lab.h"

static bool takes_learners(const LabPlan *plan, const Membership *membership, Error *error) {
    if (plan->closed > 0) return error_set(error, "the lab '%s' is closed", plan->title);
    // Someone coming back may have work that never arrived.
    if (plan_has_ended(plan) && !string_equal(membership->lab, plan->id))
        return error_set(error, "the lab '%s' has ended; its instructor can extend it", plan->title);
    return true;
}

static void add_way_to_course(const LabPlan *plan, const Link *link, Text *advice) {
    if (!plan->course) {
        text_add(advice, "Update warpbook, or name a new --workspace");
    } else if (!link->host) {
        text_add(advice, "Join with --course ");
        text_add_shell_word(advice, plan->course);
    } else {
        SCOPED_FREE char *remote = xasprintf("%s:%s", link->host, plan->course);
        text_add(advice, "Copy the lab's course with `scp -r ");
        text_add_shell_word(advice, remote);
        text_add(advice, " course`, and join with --course course");
    }
}

static bool has_exercises(const Course *course, const LabPlan *plan, const Link *link, Error *error) {
    VEC_EACH(planned, &plan->exercises) {
        if (course_find(course, planned->name)) continue;
        SCOPED(text_free) Text advice = {0};
        add_way_to_course(plan, link, &advice);
        return error_set(error, "the lab has the exercise %s, and your course has not. %s", planned->name, advice.data);
    }
    return true;
}

// Nothing is made or changed until the course is known to be right.
static bool open_workspace(Workbook *workbook, const char *folder, const char *course, const LabPlan *plan,
                           const Link *link, Error *error) {
    bool is_new = !workspace_exists(folder);
    if (!course && is_new && !link->host) course = plan->course;
    if (course || is_new) {
        SCOPED(course_free) Course chosen = {0};
        if (!course_load(course, &chosen, error) || !has_exercises(&chosen, plan, link, error)) return false;
    }
    return workbook_create(workbook, folder, course, error) && has_exercises(&workbook->course, plan, link, error);
}

static bool become_member(Workbook *workbook, Link *link, const Text *plan, Error *error) {
    SCOPED_FREE char *address = link_address(link);
    if (!membership_begin(&workbook->membership, workbook->folder, address, plan, error)) return false;
    if (lab_write_outbox(workbook, error) && syncer_start_with(&workbook->membership, workbook->folder, link, error))
        return true;
    workbook->membership.left = true;
    membership_save(&workbook->membership, IGNORE_ERROR);
    return false;
}

static bool fetch_plan(Link *link, const char *address, Text *text, LabPlan *plan, Error *error) {
    if (!link_open(link, address, error)) return false;
    link->may_prompt = true;
    if (link_fetch_plan(link, text, error)) return plan_parse(text, plan, error);
    if (link->host && !link->ssh) return false;
    return error_set(error, "found no lab that you can join at %s (%s). Check the line that your instructor gave",
                     address, error->message);
}

char *lab_last_address(const char *workspace) {
    SCOPED_FREE char *folder = workspace_for_lab(workspace);
    SCOPED(membership_free) Membership membership = {0};
    membership_load(&membership, folder);
    return string_copy(membership.address);
}

bool lab_join(Workbook *workbook, const char *address, const char *workspace, const char *course, Error *error) {
    *workbook = (Workbook){0};
    SCOPED_FREE char *folder = workspace_for_lab(workspace);
    SCOPED(membership_free) Membership old = {0};
    SCOPED(link_close) Link link = {0};
    SCOPED(text_free) Text text = {0};
    SCOPED(plan_free) LabPlan plan = {0};
    membership_load(&old, folder);
    return fetch_plan(&link, address, &text, &plan, error) && takes_learners(&plan, &old, error) &&
           open_workspace(workbook, folder, course, &plan, &link, error) &&
           become_member(workbook, &link, &text, error);
}
