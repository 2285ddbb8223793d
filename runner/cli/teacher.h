// What the commands for instructors share: their options, the line of progress, and filling in a gradebook.
#pragma once

#include "runner/cli/checking.h"
#include "runner/grade/grading.h"
#include "runner/grade/output/gradebook.h"

// clang-format off
#define OPTION_DATABASE \
    {"db", "FILE", "the assignment's marks, in SQLite"}
#define OPTION_ASSIGNMENT \
    {"assignment", "FILE", "exercises, weights, device, due time, late policy and extensions"}
#define OPTIONS_GRADING \
    OPTION_DATABASE, \
    OPTION_ASSIGNMENT, \
    OPTION_COURSE, \
    {"roster", "CSV", "the class list, for names and for who handed in nothing"}, \
    {"times", "CSV", "when each student handed in"}, \
    {"groups", "CSV", "who is in which group; each member gets the group's mark"}, \
    {"device", "auto|sim|gpu|both", "auto is both if a GPU works, and then stays as it began"}, \
    {"seed", "N", "for everyone's inputs; the default is a secret one, made once"}, \
    {"jobs", "N", "checks, or Slurm tasks, at a time; the default is one a core"}, \
    {"slurm", NULL, "send the work to Slurm as a job array"}, \
    {"slurm-option", "OPTION", "pass this to sbatch; may be repeated"}, \
    {"slurm-array-size", "N", "the most tasks in the array; the default is 1000"}, \
    {"allow-read", "DIR", "a folder that the toolchain needs in the sandbox; may be repeated"}, \
    {"no-sandbox", NULL, "let students' code do all that your account can"}
#define OPTIONS_GRADEBOOK \
    {"gradebook", "CSV", "your export from Canvas or Moodle, to be filled in"}, \
    {"column", "TITLE", "the gradebook's column for the marks"}, \
    {"comments", NULL, "also fill in Moodle's feedback comments"}
// clang-format on

// All the values of an option that may be repeated, with spaces between; or NULL. The caller frees it.
char *teacher_join_values(const Arguments *arguments, const char *name);

// What `grade` or `regrade` does before and after the checks. The first may be NULL.
typedef struct {
    bool (*check)(const Grading *grading, const Arguments *arguments, Error *error);
    // It has a transaction open.
    ExitStatus (*finish)(const Grading *grading, const MarkBook *before, const MarkBook *after,
                         const Arguments *arguments);
} TeacherSteps;

// Grades the download `input`, or regrades for NULL.
ExitStatus teacher_grade(const Arguments *arguments, const char *input, const TeacherSteps *steps);

// Opens --db, begins a transaction, and acts on the round with this id, or on the current one for 0.
// It tells of a failure of the database itself, so an action that meets one need only stop.
typedef ExitStatus TeacherAction(const MarkBook *book, const Arguments *arguments);
ExitStatus teacher_run(const Arguments *arguments, int64_t round, DatabaseAccess access, TeacherAction *action);
// For an action that writes, before it says that it has: commits, and goes on reading.
bool teacher_commit(const MarkBook *book);

// Fills in the gradebook at `path`, and writes it to `output`, or to stdout for NULL.
ExitStatus teacher_fill_gradebook(const MarkBook *book, const Arguments *arguments, const char *path,
                                  const char *output);
