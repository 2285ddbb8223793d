// Runs a batch as a Slurm job array, through a folder that the nodes share. Tasks never touch the database: each writes
// files of outcomes, and the one collector records them.
//
//   plan.json             the course, the grader, and what the toolkit and the checkers must be
//   task-N.json           the sources for task N
//   outcomes/NAME-ID.json the outcome for one source, renamed into place when it is whole
//   job                   the array's ID[;CLUSTER], so that a collector that was killed can take it up again
#pragma once

#include "runner/grade/run/batch.h"

typedef struct {
    const char *folder; // absolute, and for this batch alone
    const Course *course;
    const Strings *options;                        // more for sbatch
    size_t array_size;                             // the most tasks that the site allows an array, or 0
    void (*say)(const char *words, void *context); // gets the batch's context
} SlurmRequest;

// The batch's `jobs` is how many tasks may run at once, or 0. Work whose task was cancelled or lost is sent again.
// When the batch's own callbacks stop it, it fails and leaves `error` alone.
bool slurm_run(const Batch *batch, const SlurmRequest *request, Error *error);

// What one task does.
bool slurm_task_run(const char *folder, size_t task, Error *error);
// The caller frees it.
char *slurm_outcome_path(const char *folder, const BatchItem *item);
