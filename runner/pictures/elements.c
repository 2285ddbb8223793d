// Which thread read and wrote which element: for each kernel, a map of each buffer. The worst problem comes first.
#include "runner/pictures/elements.h"

#include <string.h>

enum { RULER_GAP = 8, FEW_ELEMENTS = 8 };

typedef enum { ONLY_READ, WRITTEN, MISSED, DOUBLED, OUTSIDE } BufferOutcome;

// How a map's cells become columns: several to one where room is short, or with gaps where there is plenty.
typedef struct {
    int merged, cell_width, count;
} MapScale;

static BufferOutcome outcome_of(const BufferTrace *buffer) {
    if (buffer->before || buffer->beyond) return OUTSIDE;
    if (buffer->doubled) return DOUBLED;
    if (buffer->missed) return MISSED;
    return buffer->written ? WRITTEN : ONLY_READ;
}

static bool is_shared(const BufferTrace *buffer) {
    return buffer->buffer.space == SPACE_SHARED;
}

static int rank_of(const BufferTrace *buffer) {
    BufferOutcome outcome = outcome_of(buffer);
    return outcome == WRITTEN && is_shared(buffer) ? -1 : (int)outcome;
}

static const BufferTrace *worst_buffer(const ElementsTrace *trace) {
    static const BufferTrace none;
    const BufferTrace *worst = trace->buffers.count ? trace->buffers.items : &none;
    VEC_EACH(buffer, &trace->buffers) {
        if (rank_of(buffer) > rank_of(worst)) worst = buffer;
    }
    return worst;
}

// "element 7", or "row 2, column 5".
static Phrase phrase_element(const BufferTrace *buffer, long long index) {
    long long columns = buffer->columns;
    if (columns && index >= 0) return phrase_format("row %lld, column %lld", index / columns, index % columns);
    return phrase_format("element %lld", index);
}

static void write_caption(Figure *figure, const BufferTrace *buffer) {
    Text *caption = &figure->caption;
    Phrase name = phrase_buffer(&buffer->buffer);
    Phrase first = phrase_element(buffer, buffer->focus);
    long long count = buffer->elements, beyond = buffer->beyond;
    long long before = buffer->before, doubled = buffer->doubled;
    BufferOutcome outcome = outcome_of(buffer);
    figure->shows_problem = outcome >= MISSED;
    if (outcome == OUTSIDE) {
        text_add(caption, "Threads reach ");
        if (before)
            text_addf(caption, "%s before the start%s", phrase_count(before, "element").text, beyond ? " and " : "");
        if (beyond) text_addf(caption, "%s past the end", phrase_count(beyond, "element").text);
        text_addf(caption, " of %s, which has %lld.", name.text, count);
        if (beyond && buffer->focus > count) text_addf(caption, " Even the nearest is element %lld.", buffer->focus);
    } else if (outcome == DOUBLED && count == 1) {
        text_addf(caption, "Several threads write %s, with no barrier between.", name.text);
    } else if (outcome == DOUBLED) {
        text_addf(caption, "Several threads write %s of %s, with no barrier between", first.text, name.text);
        text_addf(caption, doubled > 1 ? ". In all, %lld are doubled." : ".", doubled);
    } else if (outcome == MISSED && buffer->missed == count) {
        text_addf(caption, "This kernel never writes any of %s.", name.text);
    } else if (outcome == MISSED) {
        text_addf(caption, "This kernel %s %lld of the %lld elements of %s, starting at %s.",
                  is_shared(buffer) ? "reads but never writes" : "never writes", buffer->missed, count, name.text,
                  first.text);
    } else {
        long long touched = outcome == WRITTEN ? buffer->written : buffer->read;
        Phrase which = touched == count ? phrase_format("every element")
                                        : phrase_format("%lld of the %lld elements", touched, count);
        text_addf(caption, "It %s %s of %s, and nothing is doubled or out of bounds.",
                  outcome == WRITTEN ? "writes" : "reads", which.text, name.text);
    }
}

static MapScale choose_scale(const BufferTrace *buffer, int width) {
    int room = width - ELEMENTS_MARGIN - 2;
    MapScale scale = {1, 1, buffer->map.count ? (int)buffer->map.items[0].count : 0};
    while (scale.count > room) {
        scale.merged *= 2;
        scale.count = (scale.count + 1) / 2;
    }
    if (scale.count * 2 <= room) scale.cell_width = 2;
    return scale;
}

// Draws `count` cells of a row as one.
static void draw_cell(Figure *figure, Line *line, const MapRow *row, int first, int count, bool writes) {
    long long marks = 0, who = CELL_NOBODY;
    for (size_t i = (size_t)first; i < (size_t)first + count && i < row->count; i++) {
        long long own = writes ? row->items[i].writer : row->items[i].reader;
        marks |= row->items[i].marks;
        if (own != CELL_NOBODY) who = who == CELL_NOBODY || who == own ? own : CELL_SEVERAL;
    }
    if (writes && marks & ELEMENT_DOUBLED) {
        figure_add_glyph(figure, line, GLYPH_DOUBLED);
    } else if (writes && marks & ELEMENT_MISSED) {
        figure_add_glyph(figure, line, GLYPH_MISSED);
    } else if (writes && marks & ELEMENT_ATOMIC) {
        figure_add_glyph(figure, line, GLYPH_ATOMIC);
    } else if (who == CELL_NOBODY) {
        figure_add_glyph(figure, line, GLYPH_UNTOUCHED);
    } else if (who < 0) {
        figure_add_glyph(figure, line, (Glyph){"▒", "#", STYLE_CODE, "several"});
    } else {
        line_addf(line, style_of_block(who), "%lld", who % 10);
        figure_add_to_legend(figure, STYLE_CODE, "0-9", "who, by the last digit");
    }
}

static void draw_ruler(Figure *figure, const BufferTrace *buffer, MapScale scale, const char *label) {
    Line *line = figure_row(figure, ELEMENTS_MARGIN, "%*s", ELEMENTS_MARGIN - 3, label);
    long long across = buffer->across * scale.merged;
    for (int i = 0; i < scale.count; i++)
        if (i * scale.cell_width % RULER_GAP == 0)
            line_place(line, ELEMENTS_MARGIN + i * scale.cell_width, figure->width, STYLE_DIM, "%lld", i * across);
}

static bool rows_equal(const MapRow *left, const MapRow *right) {
    return left->count == right->count &&
           (!left->count || !memcmp(left->items, right->items, left->count * sizeof(MapCell)));
}

// In a large matrix, rows of the map that are alike are drawn once. Gives the row after those.
static size_t end_of_run(const BufferTrace *buffer, size_t first) {
    const MapRow *rows = buffer->map.items;
    size_t end = first + 1;
    while (buffer->down > 1 && end < buffer->map.count && rows_equal(&rows[first], &rows[end])) end++;
    return end;
}

static Phrase name_rows(const BufferTrace *buffer, size_t first, size_t end) {
    long long down = buffer->down;
    long long rows = buffer->elements / buffer->columns;
    long long top = down * (long long)first, bottom = down * (long long)end < rows ? down * (long long)end : rows;
    Phrase range = phrase_format("%lld-%lld", top, bottom - 1);
    return bottom - top > 1 && strlen(range.text) < ELEMENTS_MARGIN - 1 ? range : phrase_format("%lld", top);
}

static void draw_rows(Figure *figure, const BufferTrace *buffer, MapScale scale, bool writes) {
    const char *verb = writes ? "written" : "read";
    bool is_matrix = buffer->columns > 0;
    long long outside = writes ? ELEMENT_WRITTEN | ELEMENT_ATOMIC : ELEMENT_READ;
    bool before = buffer->before_marks & outside;
    bool beyond = buffer->beyond_marks & outside;
    bool inside = writes ? buffer->written || buffer->missed : buffer->read;
    if (!inside && !before && !beyond) return;
    if (is_matrix) draw_ruler(figure, buffer, scale, verb);
    for (size_t row = 0, end; row < buffer->map.count; row = end) {
        end = end_of_run(buffer, row);
        Line *line = figure_row(figure, ELEMENTS_MARGIN - 1 - (before && !row), "%*s", ELEMENTS_MARGIN - 3,
                                is_matrix ? name_rows(buffer, row, end).text : verb);
        if (before && !row) figure_add_glyph(figure, line, GLYPH_OUTSIDE);
        line_add(line, STYLE_DIM, glyph("│", "|"));
        for (int i = 0; i < scale.count; i++) {
            line_pad(line, ELEMENTS_MARGIN + i * scale.cell_width);
            draw_cell(figure, line, &buffer->map.items[row], i * scale.merged, scale.merged, writes);
        }
        line_add(line, STYLE_DIM, glyph("│", "|"));
        if (beyond && end == buffer->map.count) figure_add_glyph(figure, line, GLYPH_OUTSIDE);
    }
}

// So few elements need only their close-up.
static bool needs_map(const BufferTrace *buffer) {
    return buffer->elements > FEW_ELEMENTS;
}

static void draw_heading(Figure *figure, const BufferTrace *buffer, MapScale scale) {
    static const char *const groups[] = {[MAP_BY_BLOCK] = "block", [MAP_BY_WARP] = "warp", [MAP_BY_THREAD] = "thread"};
    long long count = buffer->elements, columns = buffer->columns;
    long long across = buffer->across * scale.merged;
    SCOPED(text_free) Text text = {0};
    text_addf(&text, "%s: ", phrase_buffer(&buffer->buffer).text);
    if (columns)
        text_addf(&text, "%lld rows of %lld", count / columns, columns);
    else
        text_add(&text, phrase_count(count, "element").text);
    if (is_shared(buffer)) text_add(&text, " in block 0's shared memory");
    if (buffer->traced < count) text_addf(&text, ", the first %lld shown", buffer->traced);
    if (columns && across > 1) text_addf(&text, ", %lld columns to a cell", across);
    if (!columns && across > 1) text_addf(&text, ", %lld to a cell", across);
    if (buffer->by_child) text_add(&text, ", in child grids");
    if (needs_map(buffer)) text_addf(&text, ", by %s", groups[buffer->by]);
    lines_separate(&figure->body);
    lines_addf(&figure->body, STYLE_PLAIN, figure->width, "%s", text.data);
}

static void draw_buffer(Figure *figure, const BufferTrace *buffer, bool closely) {
    closely &= buffer->missed < buffer->elements || outcome_of(buffer) == OUTSIDE;
    MapScale scale = choose_scale(buffer, figure->width);
    draw_heading(figure, buffer, scale);
    if (needs_map(buffer)) {
        if (!buffer->columns) draw_ruler(figure, buffer, scale, "");
        draw_rows(figure, buffer, scale, false);
        draw_rows(figure, buffer, scale, true);
        if (closely) lines_add(&figure->body);
    }
    if (closely || !needs_map(buffer)) draw_close_up(figure, buffer);
}

static bool kernel_is_launched_elsewhere(const Traces *traces, const ElementsTrace *trace) {
    VEC_EACH(other, traces) {
        const ElementsTrace *elements = &(*other)->elements;
        if (elements != trace && string_equal(elements->launch.kernel, trace->launch.kernel)) return true;
    }
    return false;
}

static void draw_kernel(const Traces *traces, const ElementsTrace *trace, bool is_first, int width, Lines *lines) {
    enum { CLOSE_UPS = 3 };
    Figure figure = {.width = width};
    text_addf(&figure.title, "Who touched what: `%s`, as %s", trace->launch.kernel ?: "?",
              phrase_launch(&trace->launch).text);
    if (kernel_is_launched_elsewhere(traces, trace))
        text_addf(&figure.title, " from line %d", trace->launch.location.line);
    if (trace->launches > 1) text_addf(&figure.title, " in the first of %lld launches", trace->launches);
    write_caption(&figure, worst_buffer(trace));
    int drawn = 0;
    for (int rank = OUTSIDE; rank >= -1; rank--) {
        VEC_EACH(buffer, &trace->buffers) {
            if (rank_of(buffer) != rank) continue;
            draw_buffer(&figure, buffer, rank >= MISSED || (is_first && drawn < CLOSE_UPS));
            drawn++;
        }
    }
    if (trace->partial) lines_addf(&figure.body, STYLE_DIM, width, "Further buffers were not traced.");
    figure_finish(&figure, lines);
}

void draw_elements(const Traces *traces, int width, Lines *lines) {
    bool is_first = true;
    for (int rank = OUTSIDE; rank >= -1; rank--) {
        VEC_EACH(trace, traces) {
            if (rank_of(worst_buffer(&(*trace)->elements)) != rank) continue;
            draw_kernel(traces, &(*trace)->elements, is_first, width, lines);
            is_first = false;
        }
    }
}
