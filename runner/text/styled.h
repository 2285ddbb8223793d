// Lines of styled text: what every screen and picture is made of, before it is drawn by curses or printed.
//
// Any bytes may be added. Control characters and bad UTF-8 are spelled out, and in an ASCII locale so is everything
// else, so a Line is always safe to show. Zeroed values are empty, and each owns its storage.
#pragma once

#include <stdio.h>
#include <wchar.h>

#include "base/text.h"
#include "base/vec.h"

typedef enum { COLOUR_NONE = 0, COLOUR_RED = 1, COLOUR_GREEN = 2, COLOUR_MAGENTA = 5, COLOUR_CYAN = 6 } Colour;
enum { LOOK_BOLD = 1, LOOK_DIM = 2, LOOK_UNDERLINE = 4, LOOK_REVERSE = 8 };

// Yellow is unreadable on light terminals and blue on dark ones, so neither is used.
// A style only adds to words or marks that say the same without it.
#define STYLES(STYLE) \
    STYLE(PLAIN, NONE, 0) \
    STYLE(STRONG, NONE, LOOK_BOLD) \
    STYLE(EMPHASIS, NONE, LOOK_UNDERLINE) \
    STYLE(DIM, NONE, LOOK_DIM) \
    STYLE(SELECTED, NONE, LOOK_REVERSE) \
    STYLE(HEADING, CYAN, LOOK_BOLD) \
    STYLE(CODE, CYAN, 0) \
    STYLE(KEYWORD, MAGENTA, 0) \
    STYLE(LITERAL, GREEN, 0) \
    STYLE(GOOD, GREEN, LOOK_BOLD) \
    STYLE(BAD, RED, LOOK_BOLD) \
    STYLE(WARNING, MAGENTA, LOOK_BOLD) \
    STYLE(ADDED, GREEN, 0) \
    STYLE(REMOVED, RED, 0)

#define STYLE_ENUMERATOR(name, colour, attributes) STYLE_##name,
typedef enum { STYLES(STYLE_ENUMERATOR) } Style;

typedef struct {
    Colour colour;
    unsigned attributes;
} Look;

Look style_look(Style style);
// Whichever the locale can show.
const char *glyph(const char *unicode, const char *ascii);

typedef struct {
    wchar_t character;
    Style style;
} Cell;

typedef struct {
    VEC(Cell) cells;
    int width; // in columns
} Line;

void line_add_bytes(Line *line, Style style, const char *bytes, size_t length);
void line_add(Line *line, Style style, const char *string);
void line_addf(Line *line, Style style, const char *format, ...) PRINTF_LIKE(3);
// The same, with what stands between backticks styled as code.
void line_add_prose(Line *line, Style style, const char *string);
void line_append(Line *line, const Line *more);
// Repeats a one-column character until the line is `width` wide.
void line_fill(Line *line, Style style, const char *character, int width);
void line_pad(Line *line, int width);
// Cuts a wider line to `width`, ending it with an ellipsis.
void line_clip(Line *line, int width);
// Moves `right` to the end of `left`, against the right margin.
void line_join(Line *left, Line *right, int width);
void line_restyle(Line *line, Style style);
void line_free(Line *line);

typedef VEC(Line) Lines;

// Adds an empty line. The pointer lasts until the next is added.
Line *lines_add(Lines *lines);
// Adds an empty line, unless there are no lines or the last is empty.
void lines_separate(Lines *lines);
// Moves `line` to the end, broken at spaces to fit `width`, with the later rows indented by `hang`.
void lines_wrap(Lines *lines, Line *line, int hang, int width);
// A wrapped paragraph of prose.
void lines_addf(Lines *lines, Style style, int width, const char *format, ...) PRINTF_LIKE(4);
// Puts `first` before the line at index `from`, and `rest` before each later one.
void lines_prefix(Lines *lines, size_t from, Style style, const char *first, const char *rest);
// In the locale's encoding, with ANSI colours if asked.
void lines_render(const Lines *lines, bool colour, Text *text);
void lines_free(Lines *lines);

// Whether the user lets programs colour their output at all.
bool colour_is_allowed(void);
// And whether this is a terminal.
bool colour_is_shown(int descriptor);
// To stdout: in colour, if that is a terminal. Frees the lines.
void lines_print(Lines *lines);
// The width to make lines for lines_print.
int print_width(void);
// The same for lines that go to another descriptor.
int print_width_of(int descriptor);
