// Tries a toolkit on programs of ours that are known to be right. The build cache remembers how each went.
#pragma once

#include "runner/build/builder.h"

typedef enum {
    TRIAL_BASIC,       // a kernel with whole headers, and a link: no check can do without these
    TRIAL_RELOCATABLE, // -rdc, through to a program for a card
    TRIAL_LIBRARIES,   // CUB, and the parts of C++ and CUDA that learners include
} ToolkitTrial;

typedef enum {
    TRIAL_PASSED,
    TRIAL_FAILED,
    TRIAL_UNFINISHED, // the machine ran short of memory, disk or time, which says nothing of the toolkit
} TrialResult;

// The error gives the cause and the remedy.
TrialResult trial_run(const Builder *builder, ToolkitTrial trial, Error *error);
// Stops at the first that does not pass.
TrialResult trial_run_all(const Builder *builder, Error *error);
