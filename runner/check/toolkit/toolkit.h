// Chooses among the CUDA toolkits on this machine: the first that builds a program and can use the card.
#pragma once

#include "runner/build/builder.h"

// Opens the builder's cache, and gives it that toolkit. `options` may be NULL. The caller closes the builder, also
// after a failure; if there is an nvcc that answers but cannot build, the builder then holds that one.
bool toolkit_open(Builder *builder, const BuildOptions *options, Error *error);
// The same from what the cache already knows, for those who cannot wait for a compiler. The builder cannot compile.
bool toolkit_open_untried(Builder *builder, Error *error);

typedef enum {
    TOOLKIT_READY,
    TOOLKIT_WRONG_FOR_CARD, // it serves only the simulator
    TOOLKIT_LACKING,        // there is none, or it fails a trial
    TOOLKIT_UNKNOWN,        // the machine is too short of disk or memory to tell
} ToolkitState;

typedef struct {
    ToolkitState state;
    Error account; // of that state, with the remedy after a semicolon
    char *nvcc;    // the one that checks use, or NULL; the caller frees it
    int best_cuda; // the major version to install
} ToolkitAssessment;

// Puts the chosen toolkit through every trial.
ToolkitAssessment toolkit_assess(void);
