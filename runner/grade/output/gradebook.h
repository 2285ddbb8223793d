// The CSV that an instructor exported from Canvas or Moodle, with one column filled in and nothing else changed.
// A cell is left alone unless it is sure whose it is and their mark is settled. A Gradebook owns all it points to.
#pragma once

#include "runner/grade/marks.h"
#include "runner/grade/policy/roster.h"

typedef struct {
    Roster roster;
    size_t column, comments; // the second may be NO_COLUMN
    double max_score;        // the platform's, to which marks are scaled; 0 when it gives none
    bool decimal_comma;
} Gradebook;

// `column` and the assignment's `title` may be NULL. The caller frees it, also after a failure.
bool gradebook_load(const char *path, const char *column, const char *title, Gradebook *gradebook, Error *error);
// Adds to `notes` a line for all that it could not fill in. With `comments`, Moodle's feedback is filled in too.
bool gradebook_fill(Gradebook *gradebook, const MarkBook *book, bool comments, Strings *notes, Error *error);
void gradebook_free(Gradebook *gradebook);
