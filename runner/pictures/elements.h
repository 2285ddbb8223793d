// What the two halves of the picture of elements share: elements.c draws each buffer's map, close_up.c its close-up.
#pragma once

#include "runner/pictures/figure.h"

enum { ELEMENTS_MARGIN = 10 };

#define GLYPH_UNTOUCHED ((Glyph){"·", ".", STYLE_DIM, "untouched"})
#define GLYPH_MISSED ((Glyph){"?", "?", STYLE_BAD, "missed: never written"})
#define GLYPH_DOUBLED ((Glyph){"!", "!", STYLE_WARNING, "doubled: written by two threads"})
#define GLYPH_OUTSIDE ((Glyph){"X", "X", STYLE_BAD, "out of bounds"})
#define GLYPH_ATOMIC ((Glyph){"+", "+", STYLE_LITERAL, "atomic"})

void draw_close_up(Figure *figure, const BufferTrace *buffer);
