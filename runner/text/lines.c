#include <limits.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "runner/text/styled.h"

enum { PIPE_WIDTH = 100, WIDEST_PRINT = 120, NARROWEST_PRINT = 40 };

Line *lines_add(Lines *lines) {
    VEC_PUSH(lines, (Line){0});
    return &VEC_LAST(lines);
}

void lines_separate(Lines *lines) {
    if (lines->count && VEC_LAST(lines).cells.count) lines_add(lines);
}

// Where the row that starts at `start` ends: at its last space after a word, or else where room runs out.
static size_t row_end(const Line *line, size_t start, int column, int hang, int width) {
    const Cell *cells = line->cells.items;
    size_t space = 0;
    for (size_t i = start; i < line->cells.count; i++) {
        if (i > start && column > hang && cells[i].character == ' ' && cells[i - 1].character != ' ') space = i;
        column += wcwidth(cells[i].character);
        if (column > width && i > start) return space ? space : i;
    }
    return line->cells.count;
}

void lines_wrap(Lines *lines, Line *line, int hang, int width) {
    if (hang > width / 2) hang = width / 2;
    size_t start = 0;
    do {
        Line *row = lines_add(lines);
        if (start) line_pad(row, hang);
        for (size_t end = row_end(line, start, row->width, hang, width); start < end; start++) {
            VEC_PUSH(&row->cells, line->cells.items[start]);
            row->width += wcwidth(line->cells.items[start].character);
        }
        while (start < line->cells.count && line->cells.items[start].character == ' ') start++;
    } while (start < line->cells.count);
    line_free(line);
}

void lines_addf(Lines *lines, Style style, int width, const char *format, ...) {
    SCOPED_FREE char *string = FORMAT_ARGUMENTS(format);
    Line line = {0};
    line_add_prose(&line, style, string);
    lines_wrap(lines, &line, 0, width);
}

void lines_prefix(Lines *lines, size_t from, Style style, const char *first, const char *rest) {
    for (size_t i = from; i < lines->count; i++) {
        const char *prefix = i == from ? first : rest;
        if (!lines->items[i].cells.count && !prefix[strspn(prefix, " ")]) continue;
        Line longer = {0};
        line_add(&longer, style, prefix);
        line_append(&longer, &lines->items[i]);
        line_free(&lines->items[i]);
        lines->items[i] = longer;
    }
}

static void add_escape(Text *text, Style style) {
    Look look = style_look(style);
    text_add(text, "\033[0");
    if (look.attributes & LOOK_BOLD) text_add(text, ";1");
    if (look.attributes & LOOK_DIM) text_add(text, ";2");
    if (look.attributes & LOOK_UNDERLINE) text_add(text, ";4");
    if (look.attributes & LOOK_REVERSE) text_add(text, ";7");
    if (look.colour) text_addf(text, ";3%d", look.colour);
    text_add_char(text, 'm');
}

static void render_line(const Line *line, bool colour, Text *text) {
    size_t count = line->cells.count;
    while (count && line->cells.items[count - 1].character == ' ') count--;
    Style style = STYLE_PLAIN;
    for (size_t i = 0; i < count; i++) {
        Cell cell = line->cells.items[i];
        if (colour && cell.style != style) add_escape(text, style = cell.style);
        char bytes[MB_LEN_MAX];
        size_t size = wcrtomb(bytes, cell.character, NULL);
        if (size != (size_t)-1) text_add_bytes(text, bytes, size);
    }
    if (style != STYLE_PLAIN) add_escape(text, STYLE_PLAIN);
    text_add_char(text, '\n');
}

void lines_render(const Lines *lines, bool colour, Text *text) {
    VEC_EACH(line, lines) render_line(line, colour, text);
}

void lines_free(Lines *lines) {
    VEC_EACH(line, lines) line_free(line);
    VEC_FREE(lines);
}

bool colour_is_allowed(void) {
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return !(refusal && *refusal) && terminal && strcmp(terminal, "dumb");
}

bool colour_is_shown(int descriptor) {
    return isatty(descriptor) && colour_is_allowed();
}

void lines_print(Lines *lines) {
    SCOPED(text_free) Text text = {0};
    lines_render(lines, colour_is_shown(STDOUT_FILENO), &text);
    fputs(text_string(&text), stdout);
    fflush(stdout);
    lines_free(lines);
}

int print_width(void) {
    return print_width_of(STDOUT_FILENO);
}

int print_width_of(int descriptor) {
    struct winsize size;
    if (ioctl(descriptor, TIOCGWINSZ, &size) != 0 || size.ws_col < NARROWEST_PRINT) return PIPE_WIDTH;
    return size.ws_col < WIDEST_PRINT ? size.ws_col : WIDEST_PRINT;
}
