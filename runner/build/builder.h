// Makes artifacts, several commands at a time, taking from the cache whatever it has.
#pragma once

#include "runner/build/artifact.h"
#include "runner/os/sandbox/sandbox.h"

typedef VEC(Artifact *) Artifacts;

typedef struct {
    size_t jobs;                  // commands at once; 0 for one a core
    double time_limit;            // seconds for each command on the learner's code; 0 for the default
    const SandboxPolicy *sandbox; // optional: what confines those commands
    // Optional. Called when the cache lacks something, with a phrase such as "compiling".
    void (*on_start)(const char *detail, void *context);
    void *context;
} BuildOptions;

typedef struct {
    Cache cache;
    Toolchain toolchain;
    BuildOptions options;
    bool cached_only; // what the cache lacks stays pending
} Builder;

// toolkit_open opens it.
void builder_close(Builder *builder);

// Earlier artifacts go first. When one that holds the learner's source fails, those not yet made stay pending.
void builder_make(const Builder *builder, const Artifacts *artifacts);
// Gives a pending CUDA artifact a prelude for its flags, if one can be had. Call it when the flags are final.
void builder_add_prelude(const Builder *builder, Artifact *artifact);
// Makes one. False if it is not built, with a sentence on why that suits a failure that is not the learner's.
bool builder_make_one(const Builder *builder, Artifact *artifact, Error *error);
// That sentence alone, and whole, where an Error would cut a long one. The caller frees it.
char *builder_explain_failure(const Builder *builder, const Artifact *artifact);
