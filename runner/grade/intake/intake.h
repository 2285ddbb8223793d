// Takes a download into a round: one file for each student and exercise, and a notice for all that is not used.
// When it cannot tell which file a student meant, it chooses none, and the exercise waits for the instructor.
#pragma once

#include "runner/grade/policy/assignment.h"

// Students in the download replace those in the round, unless their files are the same as before; others stay.
// With a `student`, all of `input` is theirs, and replaces only the exercises that it holds.
// Call it inside a transaction, and undo that when it fails.
bool intake_read(Database *grades, int64_t round, const Assignment *assignment, const char *input, const char *student,
                 Error *error);
