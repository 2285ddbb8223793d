#include "simulator/ptx/lexer.h"

#include <ctype.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

// The learner's program may have set a locale, so <ctype.h> will not do.
static bool is_name_part(char c) {
    return isdigit((unsigned char)c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || c == '$';
}

static char peek(const Lexer *lexer, size_t ahead) {
    return (size_t)(lexer->end - lexer->at) > ahead ? lexer->at[ahead] : (char)0;
}

static void skip_blanks(Lexer *lexer) {
    while (lexer->at < lexer->end) {
        char c = *lexer->at;
        if (c == '/' && peek(lexer, 1) == '/') {
            const char *newline = memchr(lexer->at, '\n', (size_t)(lexer->end - lexer->at));
            lexer->at = newline ? newline : lexer->end;
        } else if (c == '/' && peek(lexer, 1) == '*') {
            const char *close = memmem(lexer->at + 2, (size_t)(lexer->end - lexer->at - 2), "*/", 2);
            for (const char *stop = close ? close + 2 : lexer->end; lexer->at < stop; lexer->at++)
                lexer->line += *lexer->at == '\n';
        } else if (c == ' ' || (c >= '\t' && c <= '\r')) {
            lexer->line += *lexer->at++ == '\n';
        } else {
            return;
        }
    }
}

static void scan_name(Lexer *lexer, bool with_dots) {
    for (lexer->at++;; lexer->at++) {
        char c = peek(lexer, 0);
        if (c == ':' && peek(lexer, 1) == ':')
            lexer->at++;
        else if (!is_name_part(c) && !(with_dots && c == '.'))
            return;
    }
}

static uint64_t decimal_bits(const char *digits, char **end) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    double value = strtod_l(digits, end, plain);
    freelocale(plain);
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

// number: 0fXXXXXXXX | 0dXXXXXXXXXXXXXXXX | an integer as in C, or 0bBITS, with an optional U | a decimal fraction
static void scan_number(Lexer *lexer, PtxToken *token) {
    char digits[80] = "", *end = NULL;
    char prefix = peek(lexer, 0) == '0' ? (char)(peek(lexer, 1) | 0x20) : (char)0;
    bool is_hex = prefix == 'x' || prefix == 'f' || prefix == 'd';
    for (size_t length = 0; length < sizeof digits - 1; lexer->at++) {
        char c = peek(lexer, 0);
        bool is_exponent_sign = !is_hex && length && (digits[length - 1] | 0x20) == 'e' && (c == '-' || c == '+');
        if (!is_name_part(c) && c != '.' && !is_exponent_sign) break;
        digits[length++] = c;
    }
    if (is_hex || prefix == 'b') {
        token->kind = prefix == 'f' ? TOKEN_FLOAT : prefix == 'd' ? TOKEN_DOUBLE : TOKEN_INTEGER;
        token->bits = strtoull(digits + 2, &end, is_hex ? 16 : 2);
    } else if (strpbrk(digits, ".eE")) {
        token->kind = TOKEN_DOUBLE;
        token->bits = decimal_bits(digits, &end);
    } else {
        token->kind = TOKEN_INTEGER;
        token->bits = strtoull(digits, &end, 0);
    }
    if (*end && strcmp(end, "U") != 0) lexer_fail(lexer, "`%s` is not a number", digits);
}

static void scan_string(Lexer *lexer) {
    for (lexer->at++; peek(lexer, 0) && *lexer->at != '"' && *lexer->at != '\n'; lexer->at++)
        if (*lexer->at == '\\' && peek(lexer, 1)) lexer->at++;
    if (peek(lexer, 0) == '"')
        lexer->at++;
    else
        lexer_fail(lexer, "a string is not closed");
}

static void scan(Lexer *lexer) {
    skip_blanks(lexer);
    PtxToken *token = &lexer->token;
    *token = (PtxToken){.kind = TOKEN_END, .start = lexer->at, .line = lexer->line};
    if (lexer->failed || lexer->at == lexer->end) return;
    char c = *lexer->at;
    if (isdigit((unsigned char)c)) {
        scan_number(lexer, token);
    } else if (is_name_part(c) || ((c == '%' || c == '.') && is_name_part(peek(lexer, 1)))) {
        token->kind = c == '.' ? TOKEN_DIRECTIVE : TOKEN_WORD;
        scan_name(lexer, c != '.');
    } else if (c == '"') {
        token->kind = TOKEN_STRING;
        scan_string(lexer);
    } else if (c && strchr("{}[]()<>,;:@!|&^~+-*/%=", c)) {
        token->kind = TOKEN_MARK;
        lexer->at += (c == '<' || c == '>') && peek(lexer, 1) == c ? 2 : 1;
    } else {
        lexer_fail(lexer, "byte 0x%02x has no place in PTX", (unsigned char)c);
    }
    if (!lexer->failed) token->length = (size_t)(lexer->at - token->start);
}

void lexer_start(Lexer *lexer, const char *text, size_t length, Error *error) {
    *lexer = (Lexer){.at = text, .end = text + length, .line = 1, .error = error};
    scan(lexer);
}

PtxToken lexer_take(Lexer *lexer) {
    PtxToken token = lexer->token;
    scan(lexer);
    return token;
}

bool token_is(PtxToken token, const char *spelling) {
    return token.length == strlen(spelling) && memcmp(token.start, spelling, token.length) == 0;
}

bool lexer_accept(Lexer *lexer, const char *spelling) {
    if (!token_is(lexer->token, spelling)) return false;
    scan(lexer);
    return true;
}

static void fail_expecting(Lexer *lexer, const char *quote, const char *what) {
    PtxToken found = lexer->token;
    if (found.kind == TOKEN_END)
        lexer_fail(lexer, "expected %s%s%s, but the text ends", quote, what, quote);
    else
        lexer_fail(lexer, "expected %s%s%s, but found `%.*s`", quote, what, quote,
                   found.length > 60 ? 60 : (int)found.length, found.start);
}

void lexer_expect(Lexer *lexer, const char *spelling) {
    if (!lexer_accept(lexer, spelling)) fail_expecting(lexer, "`", spelling);
}

PtxToken lexer_expect_kind(Lexer *lexer, PtxTokenKind kind, const char *what) {
    if (lexer->token.kind != kind) fail_expecting(lexer, "", what);
    return lexer_take(lexer);
}

void lexer_skip_line(Lexer *lexer, unsigned line) {
    while (lexer->token.kind != TOKEN_END && lexer->token.line == line) scan(lexer);
}

void lexer_fail(Lexer *lexer, const char *format, ...) {
    if (lexer->failed) return;
    SCOPED_FREE char *cause = FORMAT_ARGUMENTS(format);
    error_format(lexer->error, "PTX line %u: %s", lexer->token.line, cause);
    lexer->failed = true;
    lexer->token = (PtxToken){.kind = TOKEN_END, .start = lexer->at, .line = lexer->token.line};
}
