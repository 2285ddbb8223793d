// The mutants of a solution that pass and are right to, as its author has recorded them in NAME/survivors.txt among the
// attempts. A Survivors owns its strings.
#pragma once

#include "runner/course/course.h"

typedef struct {
    char *name, *reason;
    int line;
} Survivor;

typedef struct {
    char *path; // where they are, or would be
    VEC(Survivor) list;
} Survivors;

// An exercise need not have the file. A mistake is reported with its line. Free the result even then.
bool survivors_load(const Exercise *exercise, const char *attempts, Survivors *survivors, Error *error);
// NULL when the mutant of that name is not among them.
const Survivor *survivors_find(const Survivors *survivors, const char *name);
void survivors_free(Survivors *survivors);
