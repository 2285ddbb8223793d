// The tokens of preprocessed C++, as coarsely as finding its declarations allows. They point into the text.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

// A list of spellings, for token_is_any.
#define ANY(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef enum {
    TOKEN_END,
    TOKEN_WORD, // a name or a keyword
    TOKEN_LITERAL,
    TOKEN_MARK,      // one character, or one of  ::  ->  <<  <=  >=  ==  !=
    TOKEN_DIRECTIVE, // a line marker or a pragma, without its line end
} CppTokenKind;

typedef struct {
    CppTokenKind kind;
    const char *start;
    size_t length;
} Token;

// The first token at or after `cursor`, in a text that ends with a NUL.
Token token_at(const char *cursor);

static inline Token token_after(Token token) {
    return token_at(token.start + token.length);
}

static inline bool token_is(Token token, const char *spelling) {
    return token.start[0] == spelling[0] && token.length == strlen(spelling) &&
           memcmp(token.start, spelling, token.length) == 0;
}

static inline bool token_equal(Token a, Token b) {
    return a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

// 1 for an opening bracket, parenthesis or brace, -1 for a closing one, and otherwise 0.
static inline int token_nesting(Token token) {
    if (token.kind != TOKEN_MARK) return 0;
    char mark = token.start[0];
    return (mark == '(' || mark == '[' || mark == '{') - (mark == ')' || mark == ']' || mark == '}');
}

// The first token inside a directive, and the next. A quote is a mark there, so no literal leads beyond the line.
Token token_first_within(Token directive);
Token token_within(Token directive, Token previous);
// Differs from process to process, so that no text can be made to crowd a Map.
uint64_t token_hash(Token token);
// The list ends in NULL.
bool token_is_any(Token token, const char *const *spellings);
// In an array with a TOKEN_END at each end: the bracket that closes or opens this one, or else that end.
const Token *token_partner(const Token *bracket);
