#include "runner/text/code.h"

#include <ctype.h>
#include <string.h>

static const char keywords[] =
    " alignas asm auto bool break case char class const constexpr continue default delete do double else enum extern"
    " false float for goto half if inline int int32_t int64_t long namespace new nullptr return short signed size_t"
    " sizeof static static_assert static_cast struct switch template true typedef typename uint32_t uint64_t uint8_t"
    " union unsigned using void volatile while ";
static const char cuda_names[] = " blockDim blockIdx dim3 gridDim threadIdx warpSize ";

TextLines text_split_lines(const Text *text) {
    TextLines lines = {0};
    for (const char *start = text_string(text), *end = start + text->length; start < end;) {
        const char *stop = memchr(start, '\n', (size_t)(end - start));
        if (!stop) stop = end;
        VEC_PUSH(&lines, (TextLine){start, (size_t)(stop - start) - (stop > start && stop[-1] == '\r')});
        start = stop + 1;
    }
    return lines;
}

static bool begins(TextLine text, const char *prefix) {
    return text.length >= strlen(prefix) && !memcmp(text.start, prefix, strlen(prefix));
}

static bool is_listed(const char *list, TextLine word) {
    char spaced[32];
    return snprintf(spaced, sizeof spaced, " %.*s ", (int)word.length, word.start) < (int)sizeof spaced &&
           strstr(list, spaced);
}

static Style style_of_word(TextLine word) {
    if (isdigit((unsigned char)word.start[0])) return STYLE_LITERAL;
    if (word.start[0] == '#' || is_listed(keywords, word)) return STYLE_KEYWORD;
    bool cuda = begins(word, "__") || begins(word, "cuda") || begins(word, "atomic") || is_listed(cuda_names, word);
    return cuda ? STYLE_CODE : STYLE_PLAIN;
}

// Bytes past ASCII count, so that a character is never split.
static bool is_word_byte(char byte) {
    return isalnum((unsigned char)byte) || byte == '_' || (unsigned char)byte >= 0x80;
}

static size_t comment_length(TextLine rest, size_t from, bool *in_comment) {
    const char *end = memmem(rest.start + from, rest.length - from, "*/", 2);
    *in_comment = !end;
    return end ? (size_t)(end - rest.start) + 2 : rest.length;
}

static size_t next_token(TextLine rest, bool *in_comment, Style *style) {
    char first = rest.start[0];
    size_t length = 1;
    *style = STYLE_DIM;
    if (*in_comment) return comment_length(rest, 0, in_comment);
    if (begins(rest, "/*")) return comment_length(rest, 2, in_comment);
    if (begins(rest, "//")) return rest.length;
    if (first == '"' || first == '\'') {
        *style = STYLE_LITERAL;
        while (length < rest.length && rest.start[length] != first) length += rest.start[length] == '\\' ? 2 : 1;
        return length < rest.length ? length + 1 : rest.length;
    }
    if (is_word_byte(first) || first == '#') {
        bool number = isdigit((unsigned char)first);
        while (length < rest.length && (is_word_byte(rest.start[length]) || (number && rest.start[length] == '.')))
            length++;
        *style = style_of_word((TextLine){rest.start, length});
        return length;
    }
    *style = begins(rest, "<<<") || begins(rest, ">>>") ? STYLE_CODE : STYLE_PLAIN;
    return *style == STYLE_CODE ? 3 : 1;
}

void code_highlight(Line *line, TextLine source, bool *in_comment) {
    // Built apart, so that tab stops count from the code's own first column.
    SCOPED(line_free) Line code = {0};
    while (source.length) {
        Style style;
        size_t length = next_token(source, in_comment, &style);
        line_add_bytes(&code, style, source.start, length);
        source.start += length;
        source.length -= length;
    }
    line_append(line, &code);
}

void code_wrap(Lines *lines, Line *line, int column, int width) {
    size_t first = (size_t)column;
    while (first < line->cells.count && line->cells.items[first].character == ' ') first++;
    lines_wrap(lines, line, (int)first + 4, width);
}

void code_render(const Text *source, bool numbered, int width, Lines *lines) {
    SCOPED_FREE TextLines rows = text_split_lines(source);
    bool in_comment = false;
    for (size_t i = 0; i < rows.count; i++) {
        Line line = {0};
        if (numbered) line_addf(&line, STYLE_DIM, "%4zu  ", i + 1);
        int column = line.width;
        code_highlight(&line, rows.items[i], &in_comment);
        code_wrap(lines, &line, column, width);
    }
}
