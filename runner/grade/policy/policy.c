#include "runner/grade/policy/policy.h"

#include <math.h>
#include <string.h>

#include "runner/grade/intake/names.h"
#include "runner/grade/policy/teams.h"

enum { DAY = 24 * 60 * 60 };

typedef struct {
    const Assignment *assignment;
    Database *grades;
    int64_t round;
    Students students;
    time_t *times;                // for each person in the list of times; 0 where they have none
    const Extension **extensions; // for each student
} Policy;

const char *student_name(const Student *student) {
    if (student->name) return student->name;
    return student->given_name && student->given_name[0] ? student->given_name : student->id;
}

static bool has_name(const Student *student, const char *folded) {
    const char *names[] = {student->id, student->given_name, student->name};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        SCOPED_FREE char *name = names[i] ? name_fold(names[i]) : NULL;
        if (folded[0] && string_equal(name, folded)) return true;
    }
    return false;
}

const Student *student_with_id(const Students *students, const char *id) {
    VEC_EACH(student, students) {
        if (string_equal(student->id, id)) return student;
    }
    return NULL;
}

bool student_is_in_team(const Students *students, const Student *student, const char *word) {
    if (string_equal(student->work, word) && string_starts_with(word, GROUP_ID_PREFIX)) return true;
    return student->team && !strcasecmp(student->team, word) && !student_with_id(students, word);
}

size_t student_count_members(const Students *students, const Student *sender) {
    size_t count = 0;
    VEC_EACH(student, students) count += string_equal(student->work, sender->id);
    return count;
}

const Student *student_find(const Students *students, const Roster *roster, const char *word, bool *several) {
    *several = false;
    const Student *found = student_with_id(students, word);
    if (found) return found;
    SCOPED_FREE char *folded = name_fold(word);
    SCOPED_FREE People rows = {0};
    VEC_EACH(student, students) {
        if (roster) roster_find(roster, student, &rows);
        if (!has_name(student, folded) && !(rows.count == 1 && person_is_called(rows.items[0], word))) continue;
        *several = found != NULL;
        found = student;
    }
    return *several ? NULL : found;
}

static void add_notice(const Policy *policy, const Student *student, const char *format, ...) PRINTF_LIKE(3);

static void add_notice(const Policy *policy, const Student *student, const char *format, ...) {
    Notice notice = {NOTICE_POLICY, student ? student->id : NULL, NULL, FORMAT_ARGUMENTS(format), false};
    grades_add_notice(policy->grades, policy->round, &notice);
    free(notice.cause);
}

static void apply_roster(Policy *policy) {
    const Roster *roster = &policy->assignment->roster;
    SCOPED_FREE bool *present = xcalloc(roster->people.count + 1, sizeof(bool));
    SCOPED_FREE People rows = {0};
    size_t strangers = 0, members = 0;
    VEC_EACH(student, &policy->students) {
        if (student->origin == ORIGIN_MOODLE_TEAM) continue;
        roster_find(roster, student, &rows);
        VEC_EACH(row, &rows) present[*row - roster->people.items] = true;
        if (rows.count == 1) student->name = string_copy(rows.items[0]->name);
        if (rows.count != 1) add_notice(policy, student, "%s on the class list", rows.count ? "more than once" : "not");
        strangers += !rows.count;
        members += rows.count > 0;
    }
    VEC_EACH(person, &roster->people) {
        bool known = present[person - roster->people.items];
        VEC_EACH(student, &policy->students) known = known || !strcmp(student->id, person->id);
        if (known) continue;
        Student absent = {.id = xstrdup(person->id), .origin = ORIGIN_ROSTER, .name = string_copy(person->name)};
        // Only a platform's numbers prove that the work of someone who is not on the list is not theirs.
        // When they fit nobody at all, they may be groups' numbers.
        if (strangers && (!members || policy->students.items->origin != roster->platform))
            absent.doubt = xstrdup("some work came from nobody on the class list, and may be this student's");
        VEC_PUSH(&policy->students, absent);
    }
}

static size_t find_time_column(const Roster *times) {
    size_t column = roster_column(times, "submittedat submitted submissiontime submissiondate lastmodifiedsubmission "
                                         "submittedon handedin timestamp datetime time date");
    if (column != NO_COLUMN) return column;
    // Under any other heading, it is the only column that holds times.
    for (size_t i = 0; i < times->sheet.rows.items[times->heading].count; i++) {
        bool timed = false;
        VEC_EACH(person, &times->people) timed |= strchr(sheet_cell(&times->sheet, person->row, i), ':') != NULL;
        if (timed && column != NO_COLUMN) return NO_COLUMN;
        if (timed) column = i;
    }
    return column;
}

static bool read_times(Policy *policy, Error *error) {
    const Assignment *assignment = policy->assignment;
    const Roster *times = &assignment->times;
    size_t column = find_time_column(times);
    if (column == NO_COLUMN)
        return error_set(error, "cannot tell which column of %s has the times; give it the heading Submitted",
                         times->path);
    DateOrder order = assignment->dates;
    VEC_EACH(person, &times->people) {
        if (order == DATES_UNKNOWN) order = date_time_date_order(sheet_cell(&times->sheet, person->row, column));
    }
    policy->times = xcalloc(times->people.count, sizeof(time_t));
    VEC_EACH(person, &times->people) {
        const char *text = sheet_cell(&times->sheet, person->row, column);
        DateTime moment;
        if (!text[strspn(text, "-")]) continue;
        if (!date_time_parse(text, assignment->due.zone, order, &moment, error) ||
            !(moment.has_clock ||
              error_set(error, "`%s` has no time of day; put the date and the time in one cell", text)))
            return error_set(error, "%s, row %zu: %s", times->path, person->row + 1, error->message);
        policy->times[person - times->people.items] = moment.earliest; // the doubt is in their favour
    }
    return true;
}

// Their last time, or 0 when the list has none or cannot tell them from a namesake.
static time_t time_of(const Policy *policy, const Student *student) {
    SCOPED_FREE People rows = {0};
    roster_find(&policy->assignment->times, student, &rows);
    time_t last = 0;
    bool one_person = true;
    VEC_EACH(row, &rows) {
        time_t time = policy->times[*row - policy->assignment->times.people.items];
        if (time > last) last = time;
        one_person &= !strcmp((*row)->id, rows.items[0]->id);
    }
    return one_person ? last : 0;
}

// A team's is the last of any member's, since a list may have a time only for the one who sent the files.
static time_t time_of_work(const Policy *policy, const Student *student) {
    if (!student->work) return time_of(policy, student);
    time_t last = 0;
    VEC_EACH(member, &policy->students) {
        bool shares = string_equal(member->work, student->work) || !strcmp(member->id, student->work);
        time_t time = shares ? time_of(policy, member) : 0;
        if (time > last) last = time;
    }
    return last;
}

static bool is_for_team(const Policy *policy, const Extension *extension) {
    VEC_EACH(student, &policy->students) {
        if (student_is_in_team(&policy->students, student, extension->student)) return true;
    }
    return false;
}

// A member's own extension comes first.
static void extend_teams(const Policy *policy) {
    VEC_EACH(student, &policy->students) {
        const Extension **slot = &policy->extensions[student - policy->students.items];
        VEC_EACH(extension, &policy->assignment->extensions) {
            if (!*slot && student_is_in_team(&policy->students, student, extension->student)) *slot = extension;
        }
    }
}

// Any of the sheets may be the one that has the login or the address.
static const Student *find_student(const Policy *policy, const char *word, bool *several) {
    const Assignment *assignment = policy->assignment;
    const Roster *sheets[] = {&assignment->roster, &assignment->times, &assignment->groups, &assignment->gradebook};
    const Student *found = NULL;
    for (size_t i = 0; i < COUNT_OF(sheets) && !found && !*several; i++)
        found = student_find(&policy->students, sheets[i], word, several);
    return found;
}

static bool find_extensions(Policy *policy, Error *error) {
    const Assignment *assignment = policy->assignment;
    policy->extensions = xcalloc(policy->students.count + 1, sizeof(Extension *));
    VEC_EACH(extension, &assignment->extensions) {
        if (is_for_team(policy, extension)) continue;
        bool several = false;
        const Student *student = find_student(policy, extension->student, &several);
        if (several)
            return error_set(error, "the extension for `%s` fits more than one student; use their id",
                             extension->student);
        const Extension **slot = student ? &policy->extensions[student - policy->students.items] : NULL;
        if (slot && *slot)
            return error_set(error, "the extensions for `%s` and `%s` are for the same student; keep one",
                             (*slot)->student, extension->student);
        if (slot)
            *slot = extension;
        else
            add_notice(policy, NULL, "the extension for `%s` fits nobody who handed in work", extension->student);
        if (student && student->work && student_count_members(&policy->students, &(Student){.id = student->work}) > 1)
            add_notice(policy, student, "the extension is theirs alone; to give it to their team, name `%s`",
                       student->team);
    }
    extend_teams(policy);
    return true;
}

static void judge_by_time(const Policy *policy, Student *student, const DateTime *due, time_t time) {
    const Assignment *assignment = policy->assignment;
    if (time <= due->time + assignment->grace_seconds) return;
    int days = (int)((time - due->time) / DAY);
    while (time > date_time_add_days(due, days) + assignment->grace_seconds) days++;
    student->penalty = fmin(assignment->most, assignment->flat + assignment->per_day * days);
    SCOPED_FREE char *handed = date_time_show(time, due->zone), *wanted = date_time_show(due->time, due->zone);
    student->lateness = xasprintf("%d day%s late: handed in %s, due %s", days, plural((unsigned)days), handed, wanted);
}

static void judge_lateness(const Policy *policy, Student *student) {
    const Assignment *assignment = policy->assignment;
    const Extension *extension = policy->extensions[student - policy->students.items];
    const Student *sender = student->work ? student_with_id(&policy->students, student->work) : student;
    if (sender->origin == ORIGIN_ROSTER || (extension && extension->waived)) return;
    time_t time = policy->times ? time_of_work(policy, student) : 0;
    bool penalises = assignment->flat > 0 || assignment->per_day > 0;
    bool known_on_time = sender->origin == ORIGIN_CANVAS && !sender->marked_late;
    if (time) {
        judge_by_time(policy, student, extension ? &extension->due : &assignment->due, time);
    } else if (known_on_time || (!penalises && !sender->marked_late)) {
        return;
    } else if (sender->marked_late && extension && !policy->times) {
        add_notice(policy, student,
                   "Canvas marks the work late; with no list of times, the extension is taken to cover it");
    } else if (sender->marked_late && (!policy->times || !penalises)) {
        student->penalty = fmin(assignment->most, assignment->flat);
        student->lateness = xstrdup("marked late by Canvas");
    } else if (policy->times) {
        student->lateness_unknown = true;
        student->lateness =
            xasprintf("%s has no time that is clearly this student's", path_name(assignment->times.path));
    }
}

static bool check_evidence(const Policy *policy, Error *error) {
    const Assignment *assignment = policy->assignment;
    if (assignment->times.path || (assignment->flat == 0 && assignment->per_day == 0)) return true;
    if (assignment->flat == 0)
        return error_set(error,
                         "a penalty by the day needs a CSV of the times at which work was handed in: add --times "
                         "FILE, or set `flat` in [late] to go by Canvas's late mark");
    bool canvas = false;
    VEC_EACH(student, &policy->students) canvas |= student->origin == ORIGIN_CANVAS;
    if (!canvas)
        add_notice(policy, NULL,
                   "no late penalty was given: this download does not say who was late; add --times FILE");
    else if (assignment->per_day > 0)
        add_notice(policy, NULL, "only the flat late penalty was given: one by the day needs --times FILE");
    return true;
}

bool policy_apply(const Assignment *assignment, Database *grades, int64_t round, Error *error) {
    Policy policy = {.assignment = assignment, .grades = grades, .round = round};
    if (!teams_identify(assignment, grades, round, error)) return false;
    grades_students(grades, round, NULL, &policy.students);
    if (assignment->roster.path) apply_roster(&policy);
    bool applies = teams_assign(assignment, grades, round, &policy.students, error) && check_evidence(&policy, error) &&
                   (!assignment->times.path || read_times(&policy, error)) && find_extensions(&policy, error);
    for (size_t i = 0; applies && i < policy.students.count; i++) {
        judge_lateness(&policy, &policy.students.items[i]);
        grades_put_student(grades, round, &policy.students.items[i]);
    }
    grades_notice_stray_overrides(grades, round);
    free(policy.extensions);
    free(policy.times);
    students_free(&policy.students);
    return applies;
}
