// The mistakes that a learner might make in a function. Each is likely to compile, and likely to matter.
#pragma once

#include "runner/check/mutation/outline.h"

// The tokens from `first` to `last` become `replacement`.
typedef struct {
    const char *kind;
    const Token *first, *last;
    char *replacement; // owned
    const char *shown; // optional: what a person reads in place of a replacement that is long
} Mistake;

typedef VEC(Mistake) Mistakes;

// Adds those in the function's body.
void mistakes_find(const Outline *outline, const OutlineFunction *function, Mistakes *mistakes);
void mistakes_free(Mistakes *mistakes);
