#include "runner/grade/policy/teams.h"

#include <string.h>

#include "runner/grade/intake/names.h"
#include "runner/grade/policy/group_list.h"
#include "runner/grade/policy/policy.h"

// What the list says of a student, or of a team's folder.
typedef struct {
    People groups; // a row of each group that it could be in
    bool listed, has_namesake;
} Placing;

typedef struct {
    const Assignment *assignment;
    Database *grades;
    int64_t round;
    Students *students;
    GroupList list;
    VEC(Placing) placings; // one for each student
    const Student *stray;  // one whose work belongs to no group that we know, or NULL
} Teams;

// The sheet that says most surely whose Moodle's folders are.
static FolderOwners choose_list(const Assignment *assignment, const Students *students, GroupList *chosen) {
    const Roster *sheets[] = {&assignment->groups, &assignment->gradebook, &assignment->times, &assignment->roster};
    FolderOwners owners = FOLDERS_UNKNOWN;
    int best = -1;
    for (size_t i = 0; i < COUNT_OF(sheets); i++) {
        GroupList list = group_list_of(sheets[i], students);
        FolderOwners said = group_list_judge_folders(&list, students);
        bool has_teams = said == FOLDERS_OF_TEAMS && list.names != NO_COLUMN;
        int weight = has_teams ? 3 : said == FOLDERS_UNKNOWN ? 0 : sheets[i]->platform == ORIGIN_MOODLE ? 2 : 1;
        if (weight <= best) continue;
        best = weight;
        owners = said;
        *chosen = list;
    }
    return owners;
}

// An override goes by id, so it would pass to a stranger or be lost.
static bool require_no_override(Database *grades, const Student *folder, Error *error) {
    return !grades_has_override(grades, folder->id) ||
           error_set(error,
                     "%s (%s) has an override from before it was known whose folder that is. Take it back with "
                     "`warpbook override %s [NAME] --remove`, grade again, and then set it anew",
                     folder->id, student_name(folder), folder->id);
}

bool teams_identify(const Assignment *assignment, Database *grades, int64_t round, Error *error) {
    SCOPED(students_free) Students students = {0};
    grades_students(grades, round, NULL, &students);
    GroupList list;
    FolderOwners owners = choose_list(assignment, &students, &list);
    if (student_with_id(&students, DEFAULT_GROUP_ID) || (owners == FOLDERS_UNKNOWN && folders_suggest_teams(&students)))
        owners = FOLDERS_OF_TEAMS;
    StudentOrigin origin = owners == FOLDERS_OF_TEAMS ? ORIGIN_MOODLE_TEAM : ORIGIN_MOODLE;
    VEC_EACH(student, &students) {
        if (owners == FOLDERS_UNKNOWN || !student_is_from_moodle(student) || student->origin == origin) continue;
        if (!require_no_override(grades, student, error)) return false;
        SCOPED_FREE char *id =
            xasprintf("%s%s", origin == ORIGIN_MOODLE_TEAM ? GROUP_ID_PREFIX : "", moodle_number(student->id));
        grades_rename_student(grades, round, student->id, id, origin);
    }
    return true;
}

static void add_notice(const Teams *teams, bool serious, const char *format, ...) PRINTF_LIKE(3);

static void add_notice(const Teams *teams, bool serious, const char *format, ...) {
    SCOPED_FREE char *cause = FORMAT_ARGUMENTS(format);
    grades_add_notice(teams->grades, teams->round, &(Notice){NOTICE_POLICY, NULL, NULL, cause, serious});
}

static bool sent_work(const Student *student) {
    return student->origin != ORIGIN_ROSTER && student->origin != ORIGIN_INSTRUCTOR;
}

static Placing *placing_of(const Teams *teams, const Student *student) {
    return &teams->placings.items[student - teams->students->items];
}

static bool is_in(const Teams *teams, const Placing *placing, const Person *member) {
    VEC_EACH(row, &placing->groups) {
        if (group_list_together(&teams->list, *row, member)) return true;
    }
    return false;
}

// A cell such as "Red, Blue" names two groups if either is a group of its own.
static void add_groups(const Teams *teams, Placing *placing, const Person *row) {
    const char *name = group_list_name(&teams->list, row);
    if (!name[0] || is_in(teams, placing, row)) return;
    VEC_PUSH(&placing->groups, row);
    SCOPED(strings_free) Strings parts = {0};
    SCOPED_FREE People members = {0};
    strings_split(&parts, name, ",;");
    for (size_t i = 0; parts.count > 1 && i < parts.count; i++) {
        group_list_find(&teams->list, parts.items[i], &members);
        if (members.count && !is_in(teams, placing, members.items[0])) VEC_PUSH(&placing->groups, members.items[0]);
    }
}

static const Roster *class_list(const Teams *teams) {
    return teams->assignment->roster.path ? &teams->assignment->roster : &teams->assignment->gradebook;
}

// The class list may join the download's id to the login or the name that the list of groups has.
static void find_rows(const Teams *teams, const Student *student, People *rows) {
    if (student->origin == ORIGIN_MOODLE_TEAM) {
        group_list_find(&teams->list, student_name(student), rows);
        return;
    }
    roster_find(class_list(teams), student, rows);
    if (rows->count == 1)
        roster_find_person(teams->list.sheet, rows->items[0], rows);
    else
        roster_find(teams->list.sheet, student, rows);
}

// `claims` has for each row the number of the student that it is, counting from 1.
static void place(Teams *teams, const Student *student, const People *rows, size_t *claims) {
    VEC_PUSH(&teams->placings, (Placing){.listed = rows->count > 0});
    Placing *placing = &VEC_LAST(&teams->placings);
    VEC_EACH(row, rows) {
        add_groups(teams, placing, *row);
        size_t *claim = &claims[*row - teams->list.sheet->people.items];
        if (student->origin == ORIGIN_MOODLE_TEAM) continue;
        if (*claim) placing->has_namesake = teams->placings.items[*claim - 1].has_namesake = true;
        *claim = teams->placings.count;
    }
}

// Canvas names a group's files after the group, and so may an instructor. That has to agree with the list.
static void place_by_name(const Teams *teams, const Student *sender) {
    Placing *placing = placing_of(teams, sender);
    SCOPED_FREE People members = {0};
    group_list_find(&teams->list, sender->given_name ? sender->given_name : sender->id, &members);
    VEC_EACH(member, &members) {
        if (is_in(teams, placing, *member)) return;
    }
    VEC_EACH(member, &members) add_groups(teams, placing, *member);
    placing->listed |= members.count > 0;
}

// One whom only the list of groups names. The gradebook's id comes first, since a roster or a download would give that.
static void add_member(Teams *teams, const Person *person, size_t *claims) {
    const Roster *sheet = teams->list.sheet;
    SCOPED_FREE People rows = {0};
    roster_find_person(&teams->assignment->gradebook, person, &rows);
    const Person *known = rows.count == 1 ? rows.items[0] : person;
    if (teams->assignment->roster.path || student_with_id(teams->students, known->id)) {
        add_notice(teams, false, "%s, row %zu: %s is nobody in the class", path_name(sheet->path), person->row + 1,
                   person->name ? person->name : person->id);
        return;
    }
    VEC_PUSH(teams->students,
             (Student){.id = xstrdup(known->id), .origin = ORIGIN_ROSTER, .name = string_copy(known->name)});
    rows.count = 0;
    VEC_EACH(row, &sheet->people) {
        if (!strcmp(row->id, person->id)) VEC_PUSH(&rows, row);
    }
    place(teams, &VEC_LAST(teams->students), &rows, claims);
}

static void place_everyone(Teams *teams) {
    const Roster *sheet = teams->list.sheet;
    SCOPED_FREE size_t *claims = xcalloc(sheet->people.count, sizeof *claims);
    SCOPED_FREE People rows = {0};
    VEC_EACH(student, teams->students) {
        find_rows(teams, student, &rows);
        place(teams, student, &rows, claims);
        if (student->origin == ORIGIN_MOODLE_TEAM) continue;
        if (rows.count == 1 && !student->name) student->name = string_copy(rows.items[0]->name);
        if (student->origin == ORIGIN_CANVAS || (student->origin == ORIGIN_FOLDER && !rows.count))
            place_by_name(teams, student);
    }
    VEC_EACH(person, &sheet->people) {
        if (!claims[person - sheet->people.items]) add_member(teams, person, claims);
    }
    VEC_EACH(student, teams->students) {
        if (!teams->stray && sent_work(student) && !placing_of(teams, student)->listed) teams->stray = student;
    }
}

// Moodle's group for all who are in none, or in several.
static bool is_default_group(const char *name) {
    SCOPED_FREE char *folded = name_fold(name);
    SCOPED(strings_free) Strings known = {0};
    strings_split(&known, "defaultgroup standardgruppe groupepardefaut grupopordefecto", " ");
    return strings_contain(&known, folded);
}

// In a list that somebody typed, a group of one, or one spelled much like another, may be a slip.
static bool may_be_mistyped(const Teams *teams, const Person *group) {
    const GroupList *list = &teams->list;
    if (list->sheet->platform == ORIGIN_MOODLE || list->numbers != NO_COLUMN) return false;
    SCOPED_FREE char *folded = name_fold(group_list_name(list, group));
    size_t members = 0;
    VEC_EACH(person, &list->sheet->people) {
        SCOPED_FREE char *other = name_fold(group_list_name(list, person));
        if (group_list_together(list, person, group))
            members++;
        else if (!strcmp(other, folded))
            return true;
    }
    return members == 1;
}

// Why a group that seems to have sent nothing may have sent something, or NULL.
static char *doubt_absence(const Teams *teams, const Person *group) {
    const char *file = path_name(teams->list.sheet->path), *name = group_list_name(&teams->list, group);
    if (teams->stray)
        return xasprintf("%s does not say whose work %s (%s) is, and it may be this student's", file, teams->stray->id,
                         student_name(teams->stray));
    if (is_default_group(name)) return xstrdup("Moodle has this student in no group, or in several");
    return may_be_mistyped(teams, group)
               ? xasprintf("no work came from the group `%s`, which may be misspelled in %s", name, file)
               : NULL;
}

// Sets the student's `work`, or else gives why it cannot. Their group may also simply have sent nothing.
static char *find_work(const Teams *teams, Student *student, const Person *group) {
    const Student *sender = sent_work(student) ? student : NULL;
    VEC_EACH(other, teams->students) {
        const Placing *placing = placing_of(teams, other);
        if (other == student || !sent_work(other) || !is_in(teams, placing, group)) continue;
        if (placing->groups.count > 1 || placing->has_namesake)
            return xasprintf("the work of %s (%s) may be this group's or another's", other->id, student_name(other));
        if (sender && !grades_same_work(teams->grades, teams->round, sender->id, other->id))
            return xasprintf("the group has work from both %s and %s, and it differs", sender->id, other->id);
        if (!sender) sender = other;
    }
    if (!sender) return doubt_absence(teams, group);
    student->work = xstrdup(sender->id);
    return NULL;
}

static void join_team(const Teams *teams, Student *student) {
    const Placing *placing = placing_of(teams, student);
    const char *file = path_name(teams->list.sheet->path);
    if (placing->groups.count == 1 && !placing->has_namesake) {
        student->team = xstrdup(group_list_name(&teams->list, placing->groups.items[0]));
        student->team_doubt = find_work(teams, student, placing->groups.items[0]);
    } else if (sent_work(student)) {
        return;
    } else if (placing->has_namesake) {
        student->team_doubt = xasprintf("%s does not tell this student from a namesake", file);
    } else {
        student->team_doubt =
            xasprintf("%s has this student in %s group", file, placing->groups.count ? "more than one" : "no");
    }
}

// Only a class list gives zeros.
static void drop_absent(Students *students) {
    SCOPED(students_free) Students absent = {0};
    size_t kept = 0;
    VEC_EACH(student, students) {
        if (student->origin == ORIGIN_ROSTER && !student->work && !student->team_doubt)
            VEC_PUSH(&absent, *student);
        else
            students->items[kept++] = *student;
    }
    students->count = kept;
}

static void doubt_absent(const Teams *teams, const char *cause) {
    VEC_EACH(student, teams->students) {
        if (!sent_work(student)) student->team_doubt = xstrdup(cause);
    }
}

// Canvas names a group's files after the group, but gives them the id of one member. Those in no group keep their
// names.
static void check_canvas_names(const Teams *teams) {
    static const char advice[] = "the files seem to be named after groups; say who is in each with --groups CSV";
    size_t sent = 0, renamed = 0, absent = 0;
    bool grouped = false;
    SCOPED_FREE People rows = {0};
    VEC_EACH(student, teams->students) {
        absent += student->origin == ORIGIN_ROSTER;
        if (student->origin != ORIGIN_CANVAS) continue;
        roster_find(class_list(teams), student, &rows);
        sent++;
        if (!rows.count || name_compare(rows.items[0]->name, student->given_name) != NAMES_DIFFER) continue;
        renamed++;
        grouped |= name_suggests_group(student->given_name);
    }
    grouped |= renamed && 2 * renamed >= sent;
    if (grouped && absent)
        doubt_absent(teams, advice);
    else if (grouped)
        add_notice(teams, sent < class_list(teams)->people.count, "%s", advice);
    else if (sent > 1 && absent >= sent)
        add_notice(teams, false, "half the class or more handed in nothing; if it worked in groups, add --groups CSV");
}

static bool check_folders(const Teams *teams, Error *error) {
    VEC_EACH(folder, teams->students) {
        if (folder->origin != ORIGIN_MOODLE_TEAM) continue;
        size_t members = student_count_members(teams->students, folder);
        if (members && !require_no_override(teams->grades, folder, error)) return false;
        if (!members)
            add_notice(teams, !teams->assignment->roster.path,
                       "%s (%s) has no known members; give Moodle's worksheet, with its Group column, as --groups",
                       folder->id, student_name(folder));
        if (members > 1 && !strcmp(folder->id, DEFAULT_GROUP_ID))
            add_notice(teams, false,
                       "%zu students share the work of %s, where Moodle puts all who are in no group or in several; "
                       "check that it is theirs",
                       members, student_name(folder));
    }
    return true;
}

bool teams_assign(const Assignment *assignment, Database *grades, int64_t round, Students *students, Error *error) {
    Teams teams = {assignment, grades, round, students, .list = group_list_of(&assignment->groups, students)};
    if (assignment->groups.path && teams.list.names == NO_COLUMN)
        return error_set(error, "cannot tell which column of %s has the groups; give it the heading Group",
                         assignment->groups.path);
    // Another sheet's groups may be sections, so they count only when Moodle's folders are named after them.
    bool has_folders = grades_has_team_folders(grades, round);
    if (has_folders && !assignment->groups.path) choose_list(assignment, students, &teams.list);
    if (teams.list.names != NO_COLUMN) {
        place_everyone(&teams);
        VEC_EACH(student, students) {
            if (student->origin != ORIGIN_MOODLE_TEAM) join_team(&teams, student);
        }
        if (!assignment->roster.path) drop_absent(students);
    } else if (has_folders) {
        doubt_absent(&teams, "the folders seem to be groups', and no list says who is in each");
    } else {
        check_canvas_names(&teams);
    }
    VEC_EACH(placing, &teams.placings) VEC_FREE(&placing->groups);
    VEC_FREE(&teams.placings);
    return check_folders(&teams, error);
}
