// A CUDA source as its author wrote it, before preprocessing: its tokens, and the functions that they make up.
// An Outline points into the text, and owns only its vectors.
#pragma once

#include "base/vec.h"
#include "runner/build/trim/token.h"

// Places in the outline's tokens.
typedef struct {
    size_t head, name, body, end; // the last two are its braces
    bool judged;
    bool declared; // by the checker, which fixes its signature
} OutlineFunction;

typedef struct {
    // Whole operators, and no comments, directives or conditional groups. The brackets of template arguments have the
    // kind of a word, so that they are not taken for comparisons. The first and the last are of kind TOKEN_END.
    VEC(Token) tokens;
    VEC(OutlineFunction) functions;
} Outline;

// A function is judged if the checker declares it, or a judged function names it.
Outline outline_read(const char *source, const char *checker);
void outline_free(Outline *outline);
