// What the pictures share. A figure is a title, a sentence on what to notice, a legend and a drawing.
// Records come from the learner's process, so no number in them is trusted to size or index anything.
#pragma once

#include <stdint.h>

#include "runner/data/fields.h"
#include "runner/os/files/files.h"
#include "runner/text/styled.h"

typedef struct {
    int width;
    Text title, notice;
    bool alarms; // the notice is of something wrong
    Lines keys, body;
    Strings meanings;
} Figure;

// One column of a drawing. Its shape alone tells it from the others.
typedef struct {
    const char *unicode, *ascii;
    Style style;
    const char *meaning; // for the legend, or NULL
} Mark;

// Adds the mark to a line, and to the legend.
void figure_mark(Figure *figure, Line *line, Mark mark);
// Adds to the legend, unless that meaning is there.
void figure_key(Figure *figure, Style style, const char *sample, const char *meaning);
// Adds a line to the drawing that starts with this label, padded to `margin`.
Line *figure_row(Figure *figure, int margin, const char *format, ...) PRINTF_LIKE(3);
// Adds the source line of a record that has "line" and "excerpt", and a gap.
void figure_source(Figure *figure, const json_t *place);
// Moves it all to `lines`.
void figure_finish(Figure *figure, Lines *lines);

// Pads to `column` and adds the text, unless that would touch what is there or pass `width`.
void line_place(Line *line, int column, int width, Style style, const char *format, ...) PRINTF_LIKE(5);

// Neighbouring blocks get different colours.
static inline Style style_of_block(long long block) {
    return block % 2 ? STYLE_LITERAL : STYLE_CODE;
}

// Numbers in records, kept far from overflow.
long long trace_number(const json_t *object, const char *key);
long long trace_item(const json_t *array, size_t index);

typedef struct {
    char text[160];
} Words;

Words words_format(const char *format, ...) PRINTF_LIKE(1);
// "1 block", "16 blocks".
Words words_count(long long count, const char *noun);
// "5", or "5,2" where `size`, an array of x, y and z, has a second axis.
Words words_index(const json_t *size, long long number);
// "4 blocks of 16x16 threads", from a record's "grid" and "block".
Words words_launch(const json_t *record);
// "`tile`", or else the name that the allocating line gives it, or else "the buffer from line 31".
Words words_buffer(const json_t *record);

// Each takes an array of its own kind's records.
void draw_elements(const json_t *traces, int width, Lines *lines);
void draw_blocks(const json_t *traces, int width, Lines *lines);
void draw_race(const json_t *traces, int width, Lines *lines);
void draw_traffic(const json_t *traces, int width, Lines *lines);
void draw_pools(const json_t *traces, int width, Lines *lines);
