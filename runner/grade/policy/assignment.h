// What is graded and by which rules: an assignment file as docs/grading.md describes it, with the files that it names.
// An Assignment owns all that it points to.
#pragma once

#include "runner/course/course.h"
#include "runner/grade/policy/date_time.h"
#include "runner/grade/policy/roster.h"

// Where it comes from. Each may be NULL; the others take the place of what the file says.
typedef struct {
    const char *file, *course, *roster, *times;
    const char *chosen; // names of exercises, with spaces between
    const char *groups;
    const char *gradebook; // the one to be filled in, which may say who is in which team
} AssignmentSources;

typedef struct {
    const Exercise *exercise;
    double weight;
} Assigned;

// Another name for an exercise's file.
typedef struct {
    char *stem;
    const Exercise *exercise;
} ListedFile;

typedef struct {
    char *student; // as the instructor wrote it
    bool waived;   // they are never late
    DateTime due;
} Extension;

// For each run of a student's program, and for compiling it. Zero stands for the check's own limit.
typedef struct {
    int seconds, compile_seconds, memory_mib;
} GradingLimits;

typedef struct {
    Course course;
    char *title;
    char *device;           // or NULL
    VEC(Assigned) assigned; // none: whatever anyone handed in
    VEC(ListedFile) files;
    GradingLimits limits;
    Roster roster, times, groups, gradebook; // each with a NULL path when there is none

    bool has_due;
    DateTime due;
    DateOrder dates;
    double flat, per_day, most; // shares of the mark
    int grace_seconds;
    VEC(Extension) extensions;
} Assignment;

// The caller frees it, also after a failure.
bool assignment_load(const AssignmentSources *sources, Assignment *assignment, Error *error);
void assignment_free(Assignment *assignment);

// Whether work on this exercise is marked.
bool assignment_includes(const Assignment *assignment, const Exercise *exercise);

// The roster that an assignment file names, which the caller frees; NULL if it names none or cannot be read.
char *assignment_roster_path(const char *file);
