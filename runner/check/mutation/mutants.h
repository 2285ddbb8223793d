// Mutants: copies of a solution, each with one small mistake in the code that its checker judges.
#pragma once

#include "base/text.h"
#include "base/vec.h"

// It owns its strings, except `kind`.
typedef struct {
    const char *kind;      // type, bound, operator, index, guard, barrier, fence, wait, memset or atomic
    size_t offset, length; // of the bytes that it replaces
    char *replacement;
    int line;
    char *before, *after; // the lines that change, as one line without comments
    // "FUNCTION: BEFORE => AFTER", which stays the same when lines move. A second one alike is "FUNCTION #2: ...".
    char *name;
} Mutant;

typedef VEC(Mutant) Mutants;

// The mutants of `source`, in the order of their places. `checker` is the text of its checker.
Mutants mutants_find(const char *source, const char *checker);
// Adds the whole changed source to `changed`.
void mutant_apply(const Mutant *mutant, const char *source, Text *changed);
void mutants_free(Mutants *mutants);
