// Applies an assignment's class list, teams and late policy to the students of a round.
// Lateness comes from the instructor's list of times or from Canvas's mark, and never from a student's files.
#pragma once

#include "runner/grade/policy/assignment.h"

// Call it inside a transaction, and undo that when it fails.
bool policy_apply(const Assignment *assignment, Database *grades, int64_t round, Error *error);

// The one student with this id, or else with this name. With a roster, also by login or address.
// NULL with `*several` false when there is none.
const Student *student_find(const Students *students, const Roster *roster, const char *word, bool *several);
const Student *student_with_id(const Students *students, const char *id);
// Whether a word that an instructor typed names the student's team. Somebody's id never does.
bool student_is_in_team(const Students *students, const Student *student, const char *word);
// How many students have the work of this one, or of this team's folder.
size_t student_count_members(const Students *students, const Student *sender);
// A name for people to read. It points into the student.
const char *student_name(const Student *student);
