// One run of `grade` or `regrade`: it makes a round, or takes up the one that was interrupted, and grades what that
// lacks. Each result is committed as it arrives, so a kill loses only the checks in progress. A Grading owns all it
// points to.
#pragma once

#include "runner/grade/run/grader.h"

typedef struct {
    const char *database;
    const char *input;         // the download; NULL for a regrade
    const char *student;       // optional: whose all of it is
    AssignmentSources sources; // what is NULL here is as it was in the last run
    const char *device;        // optional
    const char *only;          // for a regrade, optional: the exercises to run again, with spaces between
    bool seeded, unconfined, slurm;
    uint64_t seed;
    size_t jobs, slurm_array_size; // 0 for the default
    Strings allowed, slurm_options;

    void (*on_progress)(size_t done, size_t total, void *context);
    void (*say)(const char *words, void *context);
    void *context;
} GradingRequest;

typedef struct {
    const GradingRequest *request;
    Database *grades;
    char *lock_path;
    int lock;
    bool is_unused;    // this run made the database, and has checked nothing yet
    GradingRound base; // the one that was current; its id is 0 in a new database
    AssignmentSources sources;
    Assignment assignment;
    Grader grader;
    int64_t round;
    bool request_was_wrong; // after a failure: the fault is in the options or the files that they name
} Grading;

// The caller closes it, also after a failure.
bool grading_open(Grading *grading, const GradingRequest *request, Error *error);
bool grading_run(Grading *grading, Error *error);
void grading_close(Grading *grading);

// For commands that use marks: unlike grades_open, it makes no new file.
Database *grading_open_existing(const char *path, Error *error);

// For this folder's own files, in round.c. Sets `round`, inside a transaction.
bool grading_choose_round(Grading *grading, Error *error);
