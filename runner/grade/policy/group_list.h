// Who is in which group, by a sheet with a row for each person: Moodle's worksheet, Canvas's export of a group set,
// or a list of the instructor's own. A GroupList points into its sheet.
#pragma once

#include "runner/grade/policy/roster.h"

typedef struct {
    const Roster *sheet;
    size_t names, numbers; // columns; `names` is NO_COLUMN in a sheet that lists no groups
} GroupList;

// The names of the students' folders show which column it is in a translated worksheet.
GroupList group_list_of(const Roster *sheet, const Students *students);
// "" for a person in no group.
const char *group_list_name(const GroupList *list, const Person *person);
bool group_list_together(const GroupList *list, const Person *left, const Person *right);
// Replaces `found` with the members of the group that a Moodle folder is named after, or of all that it could be.
void group_list_find(const GroupList *list, const char *folder, People *found);

// Moodle names a team's folder just as it does a participant's, and their numbers overlap. Only a sheet can be sure.
typedef enum { FOLDERS_UNKNOWN, FOLDERS_OF_PEOPLE, FOLDERS_OF_TEAMS } FolderOwners;

FolderOwners group_list_judge_folders(const GroupList *list, const Students *students);
// For when no sheet can tell: whether most have names such as "Group 3".
bool folders_suggest_teams(const Students *students);
