#include "runner/pictures/figure.h"

#include <ctype.h>
#include <string.h>

#include "runner/text/code.h"

enum { KEY_GAP = 3, WIDEST_PROSE = 110 };

void figure_add_to_legend(Figure *figure, Style style, const char *sample, const char *meaning) {
    if (!meaning || strings_contain(&figure->meanings, meaning)) return;
    strings_add(&figure->meanings, meaning);
    Line *key = lines_add(&figure->legend);
    line_add(key, style, sample);
    line_addf(key, STYLE_DIM, " %s", meaning);
}

void figure_add_glyph(Figure *figure, Line *line, Glyph shape) {
    const char *text = glyph(shape.unicode, shape.ascii);
    line_add(line, shape.style, text);
    figure_add_to_legend(figure, shape.style, text, shape.meaning);
}

Line *figure_row(Figure *figure, int margin, const char *format, ...) {
    SCOPED_FREE char *label = FORMAT_ARGUMENTS(format);
    Line *line = lines_add(&figure->body);
    line_add(line, STYLE_PLAIN, label);
    line_clip(line, margin);
    line_pad(line, margin);
    return line;
}

void figure_source(Figure *figure, const CodeLocation *location) {
    const char *excerpt = location->excerpt;
    if (!excerpt) return;
    Line line = {0};
    line_addf(&line, STYLE_DIM, "%5d %s ", location->line, glyph("│", "|"));
    int column = line.width;
    code_highlight(&line, (TextLine){excerpt, strlen(excerpt)}, &(bool){false});
    code_wrap(&figure->body, &line, column, figure->width);
    lines_add(&figure->body);
}

static void add_legend(Figure *figure, Lines *lines) {
    Line *line = NULL;
    VEC_EACH(key, &figure->legend) {
        if (!line || line->width + KEY_GAP + key->width > figure->width)
            line = lines_add(lines);
        else
            line_pad(line, line->width + KEY_GAP);
        line_append(line, key);
    }
}

void figure_finish(Figure *figure, Lines *lines) {
    int prose = figure->width < WIDEST_PROSE ? figure->width : WIDEST_PROSE;
    lines_separate(lines);
    size_t first = lines->count;
    lines_addf(lines, STYLE_HEADING, prose, "%s", text_string(&figure->title));
    lines_addf(lines, figure->shows_problem ? STYLE_STRONG : STYLE_PLAIN, prose, "%s", text_string(&figure->caption));
    add_legend(figure, lines);
    lines_add(lines);
    VEC_EACH(line, &figure->body) VEC_PUSH(lines, *line);
    for (size_t i = first; i < lines->count; i++) line_clip(&lines->items[i], figure->width);
    VEC_FREE(&figure->body);
    lines_free(&figure->legend);
    strings_free(&figure->meanings);
    text_free(&figure->title);
    text_free(&figure->caption);
}

void line_place(Line *line, int column, int width, Style style, const char *format, ...) {
    SCOPED_FREE char *text = FORMAT_ARGUMENTS(format);
    bool touches = line->width > column || (line->width == column && column && VEC_LAST(&line->cells).character != ' ');
    if (!touches && column + (int)strlen(text) <= width) {
        line_pad(line, column);
        line_add(line, style, text);
    }
}

Phrase phrase_count(long long count, const char *noun) {
    return phrase_format("%lld %s%s", count, noun, plural((unsigned long long)count));
}

Phrase phrase_index(Dimensions size, long long number) {
    long long x = size.x ?: 1, y = size.y ?: 1;
    if (size.z > 1) return phrase_format("%lld,%lld,%lld", number % x, number / x % y, number / x / y);
    return y > 1 ? phrase_format("%lld,%lld", number % x, number / x) : phrase_format("%lld", number);
}

static Phrase extent(Dimensions size, const char *noun) {
    if (size.z > 1) return phrase_format("%lldx%lldx%lld %ss", size.x, size.y, size.z, noun);
    return size.y > 1 ? phrase_format("%lldx%lld %ss", size.x, size.y, noun) : phrase_count(size.x, noun);
}

Phrase phrase_launch(const KernelLaunch *launch) {
    return phrase_format("%s of %s", extent(launch->grid, "block").text, extent(launch->block, "thread").text);
}

// The `sums` of "cudaMalloc(&sums, ...", where a line has just one such call. Gives its length, or 0.
static int allocated_name(const char *line, const char **name) {
    const char *call = line ? strcasestr(line, "alloc") : NULL, *open = call ? strchr(call, '(') : NULL;
    const char *address = open ? strpbrk(open, "&,") : NULL;
    if (!address || *address != '&' || strstr(address, "cudaMalloc")) return 0;
    int length = 0;
    for (*name = address + 1; isalnum((unsigned char)(*name)[length]) || (*name)[length] == '_';) length++;
    return (*name)[length] == ',' ? length : 0;
}

Phrase phrase_buffer(const BufferLabel *buffer) {
    const char *name = buffer->name;
    if (name) return phrase_format("`%.100s`", name);
    if (buffer->space == SPACE_SHARED) return phrase_format("dynamic shared memory");
    int length = allocated_name(buffer->location.excerpt, &name), line = buffer->location.line;
    if (length) return phrase_format("`%.*s`", length, name);
    return line ? phrase_format("the buffer from line %d", line) : phrase_format("a buffer");
}
