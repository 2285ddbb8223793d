// Makes pieces, several commands at a time, taking from the cache whatever it has.
#pragma once

#include "runner/build/piece.h"
#include "runner/check/check.h"

typedef VEC(Piece *) Pieces;

typedef struct {
    Cache cache;
    Toolchain toolchain;
    const CheckRequest *request; // optional: for its jobs, its sandbox and its stage callback
    bool cached_only;            // what the cache lacks stays pending
} Builder;

// toolkit_open opens it.
void builder_close(Builder *builder);

// Earlier pieces go first. When one that holds the learner's source fails, those not yet made stay pending.
void builder_make(const Builder *builder, const Pieces *pieces);
// One sentence on a failure that is not the learner's. The caller frees it.
char *builder_explain_failure(const Builder *builder, const Piece *piece);

// Makes `spec` run inside the request's sandbox, if it has one. `confinement` must last until the process has started.
typedef struct {
    const CheckRequest *request;
    CheckAccess access;
} Confinement;

void confinement_apply(const Confinement *confinement, ProcessSpec *spec);
