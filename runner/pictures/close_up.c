// A stretch of one buffer, element by element, with the thread that read and wrote each.
#include <string.h>

#include "runner/pictures/elements.h"

enum { MARGIN = 18, WIDEST_COLUMN = 12 };

typedef enum { READER, WRITER } Role;

typedef struct {
    const BufferTrace *buffer;
    const CloseUpElement *first, *end; // those that fit
    int column_width;
} CloseUp;

static long long marks_of(Role role) {
    return role == READER ? ELEMENT_READ : ELEMENT_WRITTEN | ELEMENT_ATOMIC;
}

static long long block_number(const CloseUpElement *element, Role role) {
    return role == READER ? element->reading_block : element->writing_block;
}

static Phrase thread_of(const BufferTrace *buffer, const CloseUpElement *element, Role role) {
    bool is_one_of_many = element->marks & (role == READER ? ELEMENT_READERS : ELEMENT_DOUBLED);
    long long thread = role == READER ? element->reading_thread : element->writing_thread;
    return phrase_format("%s%s", phrase_index(buffer->block, thread).text, is_one_of_many ? "*" : "");
}

static Phrase block_of(const BufferTrace *buffer, const CloseUpElement *element, Role role) {
    return phrase_index(buffer->grid, block_number(element, role));
}

static Phrase index_of(const BufferTrace *buffer, const CloseUpElement *element) {
    long long index = element->index, columns = buffer->columns;
    return columns && index >= 0 ? phrase_format("%lld,%lld", index / columns, index % columns)
                                 : phrase_format("%lld", index);
}

static CloseUp fit_close_up(const BufferTrace *buffer, int width) {
    const CloseUpElement *elements = buffer->close_up.items;
    size_t focus = 0, count = buffer->close_up.count;
    int column_width = 2;
    VEC_EACH(element, &buffer->close_up) {
        if (element->index == buffer->focus) focus = (size_t)(element - elements);
        const Phrase texts[] = {index_of(buffer, element), thread_of(buffer, element, READER),
                                thread_of(buffer, element, WRITER), block_of(buffer, element, READER),
                                block_of(buffer, element, WRITER)};
        for (size_t i = 0; i < COUNT_OF(texts); i++) {
            int needed = (int)strlen(texts[i].text) + 1;
            if (needed > column_width) column_width = needed < WIDEST_COLUMN ? needed : WIDEST_COLUMN;
        }
    }
    size_t room = (size_t)((width - MARGIN) / column_width);
    size_t first = focus > room / 2 ? focus - room / 2 : 0;
    size_t end = first + room < count ? first + room : count;
    return (CloseUp){buffer, elements + (end > room ? end - room : 0), elements + end, column_width};
}

static void add_entry(const CloseUp *close_up, Line *line, Style style, Phrase phrase) {
    line_addf(line, style, "%*s", close_up->column_width, phrase.text);
}

static void add_glyph(Figure *figure, const CloseUp *close_up, Line *line, Glyph shape) {
    line_pad(line, line->width + close_up->column_width - 1);
    figure_add_glyph(figure, line, shape);
}

static bool any_has(const CloseUp *close_up, long long marks) {
    for (const CloseUpElement *element = close_up->first; element < close_up->end; element++)
        if (element->marks & marks) return true;
    return false;
}

static void draw_threads(Figure *figure, const CloseUp *close_up, Role role) {
    Line *line = figure_row(figure, MARGIN, "%*s", MARGIN - 1, role == READER ? "read by thread" : "written by thread");
    for (const CloseUpElement *element = close_up->first; element < close_up->end; element++) {
        Phrase thread = thread_of(close_up->buffer, element, role);
        Style style = element->marks & ELEMENT_OUTSIDE ? STYLE_BAD : style_of_block(block_number(element, role));
        if (element->marks & marks_of(role) && strchr(thread.text, '*'))
            figure_add_to_legend(figure, STYLE_CODE, "*", "and other threads");
        if (element->marks & marks_of(role))
            add_entry(close_up, line, style, thread);
        else
            add_glyph(figure, close_up, line, (Glyph){"·", ".", STYLE_DIM, NULL});
    }
}

static void draw_blocks_of(Figure *figure, const CloseUp *close_up, Role role) {
    Line *line = figure_row(figure, MARGIN, "%*s", MARGIN - 1, "of block");
    for (const CloseUpElement *element = close_up->first; element < close_up->end; element++) {
        add_entry(close_up, line, style_of_block(block_number(element, role)),
                  element->marks & marks_of(role) ? block_of(close_up->buffer, element, role) : (Phrase){""});
    }
}

static void draw_problems(Figure *figure, const CloseUp *close_up) {
    Line *line = figure_row(figure, MARGIN, "%s", "");
    for (const CloseUpElement *element = close_up->first; element < close_up->end; element++) {
        long long marks = element->marks;
        add_glyph(figure, close_up, line,
                  marks & ELEMENT_OUTSIDE   ? GLYPH_OUTSIDE
                  : marks & ELEMENT_DOUBLED ? GLYPH_DOUBLED
                  : marks & ELEMENT_MISSED  ? GLYPH_MISSED
                                            : (Glyph){" ", " ", STYLE_PLAIN, NULL});
    }
}

void draw_close_up(Figure *figure, const BufferTrace *buffer) {
    if (!buffer->close_up.count) return;
    CloseUp close_up = fit_close_up(buffer, figure->width);
    Line *line = figure_row(figure, MARGIN, "%*s", MARGIN - 1, buffer->columns ? "row,column" : "element");
    for (const CloseUpElement *element = close_up.first; element < close_up.end; element++)
        add_entry(&close_up, line, STYLE_STRONG, index_of(buffer, element));
    if (any_has(&close_up, ELEMENT_OUTSIDE | ELEMENT_DOUBLED | ELEMENT_MISSED)) draw_problems(figure, &close_up);
    for (Role role = READER; role <= WRITER; role++) {
        if (!any_has(&close_up, marks_of(role))) continue;
        draw_threads(figure, &close_up, role);
        if (buffer->grid.x > 1 || buffer->grid.y > 1 || buffer->grid.z > 1) draw_blocks_of(figure, &close_up, role);
    }
}
