// PTX's tokens, one at a time. After the first error every token is TOKEN_END, so parsing loops end by themselves.
#pragma once

#include <stdint.h>

#include "base/error.h"

typedef enum {
    TOKEN_END,
    TOKEN_WORD,      // a name or a mnemonic, with its dots
    TOKEN_DIRECTIVE, // .name
    TOKEN_INTEGER,
    TOKEN_FLOAT,
    TOKEN_DOUBLE,
    TOKEN_STRING, // with its quotes
    TOKEN_MARK,
} PtxTokenKind;

typedef struct {
    PtxTokenKind kind;
    const char *start;
    size_t length;
    uint64_t bits; // of a number
    unsigned line;
} PtxToken;

typedef struct {
    const char *at, *end;
    unsigned line;
    PtxToken token; // the next one
    bool failed;
    Error *error;
} Lexer;

void lexer_start(Lexer *lexer, const char *text, size_t length, Error *error);
PtxToken lexer_take(Lexer *lexer);
bool token_is(PtxToken token, const char *spelling);
// Takes the next token if it is spelt so.
bool lexer_accept(Lexer *lexer, const char *spelling);
void lexer_expect(Lexer *lexer, const char *spelling);
PtxToken lexer_expect_kind(Lexer *lexer, PtxTokenKind kind, const char *what);
// Takes the rest of the tokens on this line.
void lexer_skip_line(Lexer *lexer, unsigned line);
void lexer_fail(Lexer *lexer, const char *format, ...) PRINTF_LIKE(2);
