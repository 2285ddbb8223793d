#include "runner/grade/policy/group_list.h"

#include <string.h>

#include "runner/grade/intake/names.h"

static const char *name_in(const GroupList *list, const Person *person) {
    return sheet_cell(&list->sheet->sheet, person->row, list->names);
}

const char *group_list_name(const GroupList *list, const Person *person) {
    static const char *const nones[] = {
        "-", "n/a", "none", "No group", "No groups", "Not a member of any group", "Member of more than one group"};
    const char *name = name_in(list, person);
    for (size_t i = 0; i < COUNT_OF(nones); i++) {
        if (!strcasecmp(name, nones[i])) return "";
    }
    return name;
}

bool group_list_together(const GroupList *list, const Person *left, const Person *right) {
    const char *first = sheet_cell(&list->sheet->sheet, left->row, list->numbers);
    const char *second = sheet_cell(&list->sheet->sheet, right->row, list->numbers);
    return !strcasecmp(name_in(list, left), name_in(list, right)) && (!*first || !*second || !strcmp(first, second));
}

// On its way to a folder a name loses some punctuation, and its & becomes "amp;".
static char *loose_key(const char *name) {
    SCOPED_FREE char *plain = xstrdup(name);
    for (char *entity = plain; (entity = strstr(entity, "amp;"));) memset(entity, ' ', strlen("amp;"));
    return name_fold(plain);
}

void group_list_find(const GroupList *list, const char *folder, People *found) {
    found->count = 0;
    SCOPED_FREE char *wanted = loose_key(folder);
    VEC_EACH(person, &list->sheet->people) {
        if (folder[0] && !strcasecmp(group_list_name(list, person), folder)) VEC_PUSH(found, person);
    }
    if (found->count || !wanted[0]) return;
    VEC_EACH(person, &list->sheet->people) {
        SCOPED_FREE char *key = loose_key(group_list_name(list, person));
        if (!strcmp(key, wanted)) VEC_PUSH(found, person);
    }
}

// Older Moodle has a folder for each member instead, such as "Group 3-Ann Ash".
static bool folder_suggests_team(const Student *student) {
    if (!student_is_from_moodle(student) || !student->given_name) return false;
    const char *name = student->given_name, *dash = strrchr(name, '-');
    if (dash && !strpbrk(dash, "0123456789") && strlen(dash) > 2) name = dash;
    return name_suggests_group(name) || strstr(name, " and ") || strstr(name, " & ") || strstr(name, " amp; ");
}

// Whether the sheet has someone with the folder's number, and whether that is who the folder is named after.
static NameLikeness compare_with_participant(const Roster *sheet, const Student *student) {
    SCOPED_FREE People rows = {0};
    Student participant = {
        .id = (char *)moodle_number(student->id), .origin = ORIGIN_MOODLE, .given_name = student->given_name};
    roster_find(sheet, &participant, &rows);
    if (!rows.count) return NAMES_UNKNOWN;
    // Blind marking calls everyone Participant.
    bool blind = sheet->platform == ORIGIN_MOODLE && student->given_name &&
                 string_starts_with(sheet_cell(&sheet->sheet, rows.items[0]->row, 0), student->given_name);
    if (blind) return NAMES_ALIKE;
    // "Team Ash" is not Ann Ash.
    if (folder_suggests_team(student) && !person_is_called(rows.items[0], student->given_name)) return NAMES_DIFFER;
    return name_compare(rows.items[0]->name, student->given_name);
}

static size_t count_folders(const Students *students) {
    size_t count = 0;
    VEC_EACH(student, students) count += student_is_from_moodle(student);
    return count;
}

// Those that are named after one of the list's groups.
static size_t count_named_folders(const GroupList *list, const Students *students) {
    SCOPED_FREE People members = {0};
    size_t count = 0;
    VEC_EACH(student, students) {
        if (list->names == NO_COLUMN || !student_is_from_moodle(student) || !student->given_name) continue;
        group_list_find(list, student->given_name, &members);
        count += members.count > 0;
    }
    return count;
}

static FolderOwners judge_by_names(const Roster *sheet, const Students *students) {
    size_t counts[NAMES_DIFFER + 1] = {0};
    VEC_EACH(student, students) {
        if (student_is_from_moodle(student)) counts[compare_with_participant(sheet, student)]++;
    }
    if (counts[NAMES_DIFFER] && counts[NAMES_DIFFER] >= counts[NAMES_ALIKE]) return FOLDERS_OF_TEAMS;
    return counts[NAMES_ALIKE] ? FOLDERS_OF_PEOPLE : FOLDERS_UNKNOWN;
}

GroupList group_list_of(const Roster *sheet, const Students *students) {
    GroupList list = {sheet, NO_COLUMN, NO_COLUMN};
    if (!sheet->path) return list;
    list.names = roster_column(sheet, GROUP_HEADINGS);
    list.numbers = roster_column(sheet, "canvasgroupid");
    if (list.names != NO_COLUMN || sheet->platform != ORIGIN_MOODLE ||
        judge_by_names(sheet, students) == FOLDERS_OF_PEOPLE)
        return list;
    // The participant and their name come first.
    for (list.names = 2; list.names < sheet->sheet.rows.items[sheet->heading].count; list.names++) {
        if (count_named_folders(&list, students)) return list;
    }
    return (GroupList){sheet, NO_COLUMN, NO_COLUMN};
}

bool folders_suggest_teams(const Students *students) {
    size_t count = 0;
    VEC_EACH(student, students) count += folder_suggests_team(student);
    return 2 * count > count_folders(students);
}

FolderOwners group_list_judge_folders(const GroupList *list, const Students *students) {
    if (!list->sheet->path) return FOLDERS_UNKNOWN;
    FolderOwners owners = judge_by_names(list->sheet, students);
    size_t named = count_named_folders(list, students);
    // Moodle's worksheet has a column of groups only for teams.
    bool for_teams = list->sheet->platform == ORIGIN_MOODLE && list->names != NO_COLUMN;
    // A class list may call its groups after their leaders, so there a few such folders prove nothing.
    if (owners == FOLDERS_OF_PEOPLE && !for_teams && named < count_folders(students)) return owners;
    return named || (owners == FOLDERS_UNKNOWN && for_teams) ? FOLDERS_OF_TEAMS : owners;
}
