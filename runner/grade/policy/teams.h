// Gives a team's work to each of its members. Where that is unclear, the member waits for review.
//
// Moodle's download has a folder for each team, which is kept like a student with the id group-N. Other downloads have
// the files of one member. Either way, each member's `work` is the id under which the team's files are kept.
#pragma once

#include "runner/grade/policy/assignment.h"

// Decides whether Moodle's folders are teams', and gives them their ids. It comes before all else in the policy.
bool teams_identify(const Assignment *assignment, Database *grades, int64_t round, Error *error);
// Sets `team`, `work` and `team_doubt`. With no class list, it adds the members that `students` lacks.
bool teams_assign(const Assignment *assignment, Database *grades, int64_t round, Students *students, Error *error);
