#include <langinfo.h>
#include <string.h>

#include "base/utf8.h"
#include "runner/text/styled.h"

enum { TAB_WIDTH = 4 };

Look style_look(Style style) {
#define STYLE_LOOK(name, colour, attributes) {COLOUR_##colour, attributes},
    static const Look looks[] = {STYLES(STYLE_LOOK)};
    return looks[style];
}

static bool locale_is_unicode(void) {
    return !strcmp(nl_langinfo(CODESET), "UTF-8");
}

const char *glyph(const char *unicode, const char *ascii) {
    return locale_is_unicode() ? unicode : ascii;
}

static void add_cell(Line *line, Style style, wchar_t character) {
    VEC_PUSH(&line->cells, (Cell){character, style});
    line->width += wcwidth(character);
}

static void add_ascii(Line *line, Style style, const char *string) {
    for (; *string; string++) add_cell(line, style, (unsigned char)*string);
}

// These reorder the text around them, so that it would not read as it is.
static bool changes_direction(wchar_t character) {
    return (character >= 0x202a && character <= 0x202e) || (character >= 0x2066 && character <= 0x2069);
}

static void add_wide(Line *line, Style style, wchar_t character) {
    static const struct {
        wchar_t character;
        const char *ascii;
    } stand_ins[] = {{0xa0, " "},    {0xb5, "u"},   {0xb7, "*"},    {0xd7, "x"},    {0x2013, "-"},   {0x2014, "--"},
                     {0x2018, "'"},  {0x2019, "'"}, {0x201c, "\""}, {0x201d, "\""}, {0x2026, "..."}, {0x2190, "<-"},
                     {0x2192, "->"}, {0x2212, "-"}, {0x2264, "<="}, {0x2265, ">="}};
    if (locale_is_unicode() && wcwidth(character) >= 0 && !changes_direction(character)) {
        add_cell(line, style, character);
        return;
    }
    char spelled[16];
    snprintf(spelled, sizeof spelled, "<U+%04X>", (unsigned)character);
    const char *ascii = spelled;
    for (size_t i = 0; i < COUNT_OF(stand_ins); i++)
        if (stand_ins[i].character == character) ascii = stand_ins[i].ascii;
    add_ascii(line, style, ascii);
}

void line_add_bytes(Line *line, Style style, const char *bytes, size_t length) {
    for (size_t i = 0, size; i < length; i += size ? size : 1) {
        unsigned char byte = (unsigned char)bytes[i];
        int32_t character;
        size = utf8_decode(bytes + i, length - i, &character);
        if (size > 1) {
            add_wide(line, style, (wchar_t)character);
        } else if (byte == '\t') {
            do add_cell(line, style, ' ');
            while (line->width % TAB_WIDTH);
        } else if (byte >= ' ' && byte <= '~') {
            add_cell(line, style, byte);
        } else {
            char spelled[8];
            snprintf(spelled, sizeof spelled, "\\x%02x", byte);
            add_ascii(line, style, spelled);
        }
    }
}

void line_add(Line *line, Style style, const char *string) {
    line_add_bytes(line, style, string, strlen(string));
}

void line_addf(Line *line, Style style, const char *format, ...) {
    SCOPED_FREE char *string = FORMAT_ARGUMENTS(format);
    line_add(line, style, string);
}

void line_add_prose(Line *line, Style style, const char *string) {
    for (const char *open, *close; (open = strchr(string, '`')) && (close = strchr(open + 1, '`'));
         string = close + 1) {
        line_add_bytes(line, style, string, (size_t)(open - string));
        line_add_bytes(line, STYLE_CODE, open, (size_t)(close + 1 - open));
    }
    line_add(line, style, string);
}

void line_append(Line *line, const Line *more) {
    VEC_EACH(cell, &more->cells) VEC_PUSH(&line->cells, *cell);
    line->width += more->width;
}

void line_fill(Line *line, Style style, const char *character, int width) {
    for (int missing = width - line->width; missing > 0; missing--) line_add(line, style, character);
}

void line_pad(Line *line, int width) {
    line_fill(line, STYLE_PLAIN, " ", width);
}

void line_clip(Line *line, int width) {
    if (line->width <= width) return;
    Style style = STYLE_PLAIN;
    while (line->cells.count && line->width >= width) {
        Cell last = line->cells.items[--line->cells.count];
        line->width -= wcwidth(last.character);
        style = last.style;
    }
    if (width > 0) line_add(line, style, glyph("…", "~"));
}

void line_join(Line *left, Line *right, int width) {
    line_clip(left, width - right->width - 2);
    line_pad(left, width - right->width);
    line_append(left, right);
    line_free(right);
}

void line_restyle(Line *line, Style style) {
    VEC_EACH(cell, &line->cells) cell->style = style;
}

void line_free(Line *line) {
    VEC_FREE(&line->cells);
    line->width = 0;
}
