// Tries a toolkit on programs of ours that are known to be right. The build cache remembers how each went.
#pragma once

#include "runner/check/build/builder.h"

typedef enum {
    TRIAL_BASIC,       // a kernel with whole headers, and a link: no check can do without these
    TRIAL_RELOCATABLE, // -rdc, through to a program for a card
    TRIAL_LIBRARIES,   // CUB, and the parts of C++ and CUDA that learners include
} Trial;

// The error gives the cause and the remedy.
bool trial_run(const Builder *builder, Trial trial, Error *error);
bool trial_run_all(const Builder *builder, Error *error);
