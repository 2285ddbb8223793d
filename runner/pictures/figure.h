// What the pictures share. A figure is a title, a caption on what to notice, a legend and a drawing.
// Traces come from the learner's process, so no number in them is trusted to size or index anything.
#pragma once

#include <stdint.h>

#include "base/string_list.h"
#include "protocol/traces.h"
#include "runner/text/styled.h"

typedef struct {
    int width;
    Text title, caption;
    bool shows_problem; // the caption is of something wrong
    Lines legend, body;
    Strings meanings;
} Figure;

// One column of a drawing. Its shape alone tells it from the others.
typedef struct {
    const char *unicode, *ascii;
    Style style;
    const char *meaning; // for the legend, or NULL
} Glyph;

// Adds the glyph to a line, and to the legend.
void figure_add_glyph(Figure *figure, Line *line, Glyph shape);
// Adds to the legend, unless that meaning is there.
void figure_add_to_legend(Figure *figure, Style style, const char *sample, const char *meaning);
// Adds a line to the drawing that starts with this label, padded to `margin`.
Line *figure_row(Figure *figure, int margin, const char *format, ...) PRINTF_LIKE(3);
// Adds the source line, if it is known, and a gap.
void figure_source(Figure *figure, const CodeLocation *location);
// Moves it all to `lines`.
void figure_finish(Figure *figure, Lines *lines);

// Pads to `column` and adds the text, unless that would touch what is there or pass `width`.
void line_place(Line *line, int column, int width, Style style, const char *format, ...) PRINTF_LIKE(5);

// Neighbouring blocks get different colours.
static inline Style style_of_block(long long block) {
    return block % 2 ? STYLE_LITERAL : STYLE_CODE;
}

// "1 block", "16 blocks".
Phrase phrase_count(long long count, const char *noun);
// "5", or "5,2" where `size` has a second axis.
Phrase phrase_index(Dimensions size, long long number);
// "4 blocks of 16x16 threads".
Phrase phrase_launch(const KernelLaunch *launch);
// "`tile`", or else the name that the allocating line gives it, or else "the buffer from line 31".
Phrase phrase_buffer(const BufferLabel *buffer);

typedef VEC(const Trace *) Traces;

// Each takes one or more traces of its own picture.
void draw_elements(const Traces *traces, int width, Lines *lines);
void draw_blocks(const Traces *traces, int width, Lines *lines);
void draw_race(const Traces *traces, int width, Lines *lines);
void draw_traffic(const Traces *traces, int width, Lines *lines);
void draw_pools(const Traces *traces, int width, Lines *lines);
