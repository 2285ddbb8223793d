// What a declaration declares, judged from its head: the tokens before its first ';' or '{' outside brackets.
// The braces of a requires-expression in a constraint are part of it.
// Only plain forms are recognised. Anything else has no names, and so is never trimmed.
#pragma once

#include "base/map.h"
#include "runner/build/trim/token.h"

enum { HEAD_MAX_NAMES = 4 };

// Hashes of words. A program can reach the declaration only by spelling one of them.
typedef struct {
    uint64_t hashes[HEAD_MAX_NAMES];
    size_t count;
} Names;

typedef struct {
    enum { HEAD_OTHER, HEAD_FUNCTION, HEAD_CLASS, HEAD_CONSTANT } form;
    Names names;
    bool is_pattern;  // of a class: it has template parameters
    bool is_constant; // of a class: an object that is declared with it runs no code
} Head;

// The last token is that ';' or '{'. `classes` has the hashed names of those declared so far.
Head head_read(const Token *tokens, size_t count, const Map *classes);
