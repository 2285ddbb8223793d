#include "runner/build/log_line.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

#define DIGITS "0123456789"
#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

// These give what follows, or NULL when the text does not fit or is NULL itself.
static const char *after(const char *text, const char *prefix) {
    return text && string_starts_with(text, prefix) ? text + strlen(prefix) : NULL;
}

static const char *after_number(const char *text, int *number) {
    size_t length = text ? strspn(text, DIGITS) : 0;
    long value = length ? strtol(text, NULL, 10) : 0;
    *number = value < 1 << 30 ? (int)value : 0;
    return length ? text + length : NULL;
}

static bool ends_in(const char *text, size_t length, const char *word) {
    return length >= strlen(word) && !strncasecmp(text + length - strlen(word), word, strlen(word));
}

// rest := ' ' (WORD* 'error' | 'fatal' | 'warning' | 'note' | 'remark') ' '* ('#' CODE)? ': ' MESSAGE
static bool take_rest(const char *text, LogLine *said) {
    if (!(text = after(text, " "))) return false;
    size_t length = strspn(text, CAPITALS "abcdefghijklmnopqrstuvwxyz ");
    const char *end = text + length;
    while (length && text[length - 1] == ' ') length--;
    if (*end == '#') end += 1 + strspn(end + 1, DIGITS CAPITALS "-");
    said->message = after(end, ": ");
    bool is_word = !memchr(text, ' ', length), warns = is_word && ends_in(text, length, "warning");
    bool notes = is_word && (ends_in(text, length, "note") || ends_in(text, length, "remark"));
    said->kind = warns ? LOG_WARNING : notes ? LOG_NOTE : LOG_ERROR;
    return said->message && (warns || notes || ends_in(text, length, "error") || ends_in(text, length, "fatal"));
}

// ptxas kept/a.ptx, line 30; error   : Unknown symbol 'x'
static bool take_tool(const char *text, LogLine *said) {
    static const char *const tools[] = {"ptxas ", "nvlink ", "nvcc ", "fatbinary "};
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        if (!after(text, tools[i]) ||
            !(take_rest(strchr(text, ' '), said) || take_rest(after(strchr(text, ';'), ";"), said)))
            continue;
        said->is_nvccs_own = after(text, "nvcc ") != NULL;
        return true;
    }
    return false;
}

// a.cu(12): warning #177-D: variable "x" was declared but never referenced
static bool take_front_end(const char *bracket, LogLine *said) {
    said->column = 0;
    return take_rest(after(after_number(after(bracket, "("), &said->line), "):"), said);
}

// a.cu:3:10: fatal error: nothing.h: No such file or directory
static bool take_host_compiler(const char *colon, LogLine *said) {
    const char *rest = after(after_number(colon + 1, &said->line), ":");
    const char *after_column = after(after_number(rest, &said->column), ":");
    return take_rest(after_column ? after_column : rest, said);
}

bool log_line_parse(char *text, LogLine *said) {
    *said = (LogLine){0};
    if (take_tool(text, said)) return true;
    if (!*text || *text == ' ') return false; // quoted source is indented
    const char *first_colon = strchr(text + 1, ':');
    for (char *at = text; (at = strpbrk(at + 1, "(:"));) {
        if (!(at == first_colon ? take_host_compiler(at, said) : take_front_end(at, said))) continue;
        *at = '\0';
        said->file = text;
        return true;
    }
    return false;
}

// ld: /folder/a.cu:9:(.text+0x1f): undefined reference to `helper(int)'
bool log_line_parse_link(char *text, LogLine *said) {
    *said = (LogLine){0};
    char *undefined = strstr(text, ": undefined reference to `");
    char *start = undefined ? undefined : strstr(text, ": multiple definition of `");
    char *quote = !start ? NULL : undefined ? strrchr(start, '\'') : strchr(start, '\'');
    if (!quote) return false;
    *start = quote[1] = '\0';
    said->message = start + 2;
    for (char *gap; (gap = strstr(text, ": "));) text = gap + 2;
    char *colon = strchrnul(text, ':');
    const char *rest = after_number(after(colon, ":"), &said->line);
    if (colon == text || !rest || (*rest && !after(rest, ":("))) said->line = 0;
    *colon = '\0';
    if (said->line) said->file = text;
    return true;
}

// In file included from a.cu:3:
int log_line_including(const char *text, const char *name) {
    const char *from = *text == ' ' ? text + strspn(text, " ") : after(text, "In file included ");
    int line = 0;
    after_number(after(after(after(from, "from "), name), ":"), &line);
    return line;
}

//     detected during instantiation of "T add(T)" at line 12 of a.cu
int log_line_instantiating(const char *text, const char *name) {
    for (int line = 0; (text = after(strstr(text, "at line "), "at line "));) {
        const char *end = after(after(after_number(text, &line), " of "), name);
        if (end && !*end) return line;
    }
    return 0;
}
