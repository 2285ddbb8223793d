#include "runner/build/trim/token.h"

#include <ctype.h>
#include <sys/auxv.h>

#include "base/map.h"

enum { LONGEST_RAW_DELIMITER = 16 };

// Every byte of the headers passes through here several times, so it calls nothing.
static inline bool is_word_character(char character) {
    unsigned byte = (unsigned char)character;
    return (byte | ('a' - 'A')) - 'a' <= 'z' - 'a' || byte == '_' || byte - '0' <= 9 || byte >= 0x80 || byte == '$' ||
           byte == '\\';
}

static const char *skip_word(const char *cursor) {
    while (is_word_character(*cursor)) cursor++;
    return cursor;
}

// A quote between digits is a separator.
static const char *skip_number(const char *cursor) {
    while (is_word_character(*cursor) || *cursor == '.' || (*cursor == '\'' && is_word_character(cursor[1]))) cursor++;
    return cursor;
}

static const char *skip_quoted(const char *cursor) {
    char quote = *cursor++;
    while (*cursor && *cursor != quote && *cursor != '\n') cursor += cursor[0] == '\\' && cursor[1] ? 2 : 1;
    return *cursor == quote ? cursor + 1 : cursor;
}

// raw := '"' delimiter '(' anything ')' delimiter '"'
static const char *skip_raw(const char *quote) {
    const char *delimiter = quote + 1;
    size_t length = 0;
    while (length < LONGEST_RAW_DELIMITER && delimiter[length] && delimiter[length] != '(') length++;
    if (delimiter[length] != '(') return skip_quoted(quote);
    const char *end = delimiter + length;
    while (*(end = strchrnul(end, ')'))) {
        end++;
        if (strncmp(end, delimiter, length) == 0 && end[length] == '"') return end + length + 1;
    }
    return end;
}

static const char *skip_mark(const char *cursor) {
    char first = cursor[0], second = cursor[1];
    bool compares = second == '=' && (first == '<' || first == '>' || first == '=' || first == '!');
    bool is_doubled = second == first && (first == ':' || first == '<');
    return cursor + (compares || is_doubled || (first == '-' && second == '>') ? 2 : 1);
}

static Token token_between(CppTokenKind kind, const char *start, const char *end) {
    return (Token){kind, start, (size_t)(end - start)};
}

Token token_at(const char *cursor) {
    static const char *const raw_prefixes[] = {"R", "LR", "uR", "UR", "u8R", NULL};
    while (*cursor == ' ' || (*cursor >= '\t' && *cursor <= '\r')) cursor++;
    if (!*cursor) return token_between(TOKEN_END, cursor, cursor);
    if (*cursor == '#') return token_between(TOKEN_DIRECTIVE, cursor, strchrnul(cursor, '\n'));
    if (*cursor == '"' || *cursor == '\'') return token_between(TOKEN_LITERAL, cursor, skip_quoted(cursor));
    if (*cursor >= '0' && *cursor <= '9') return token_between(TOKEN_LITERAL, cursor, skip_number(cursor));
    if (!is_word_character(*cursor)) return token_between(TOKEN_MARK, cursor, skip_mark(cursor));
    const char *end = skip_word(cursor);
    Token word = token_between(TOKEN_WORD, cursor, end);
    return *end == '"' && token_is_any(word, raw_prefixes) ? token_between(TOKEN_LITERAL, cursor, skip_raw(end)) : word;
}

Token token_first_within(Token directive) {
    return token_within(directive, (Token){TOKEN_MARK, directive.start, 1});
}

Token token_within(Token directive, Token previous) {
    const char *cursor = previous.start + previous.length, *end = directive.start + directive.length;
    while (cursor < end && (*cursor == ' ' || *cursor == '\t')) cursor++;
    if (cursor == end) return token_between(TOKEN_END, end, end);
    if (!is_word_character(*cursor)) return token_between(TOKEN_MARK, cursor, cursor + 1);
    return token_between(isdigit((unsigned char)*cursor) ? TOKEN_LITERAL : TOKEN_WORD, cursor, skip_word(cursor));
}

uint64_t token_hash(Token token) {
    // The kernel places these bytes at a random address.
    return hash_bytes(token.start, token.length) ^ getauxval(AT_RANDOM);
}

bool token_is_any(Token token, const char *const *spellings) {
    while (*spellings && !token_is(token, *spellings)) spellings++;
    return *spellings != NULL;
}

const Token *token_partner(const Token *bracket) {
    int step = token_nesting(*bracket);
    for (int depth = step; depth && bracket->kind != TOKEN_END;) {
        bracket += step;
        depth += token_nesting(*bracket);
    }
    return bracket;
}
