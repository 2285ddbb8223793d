// Giving hints one at a time. A Hint points into the course; the caller frees only the vector.
#pragma once

#include "runner/workbook/workbook.h"

typedef struct {
    int number;       // from 1, or 0 for a hint about a finding
    FindingCode code; // the finding that it is about, when `number` is 0
    const char *text; // Markdown
} Hint;

typedef VEC(Hint) Hints;

// In the order seen.
bool hints_seen(Workbook *workbook, const Exercise *exercise, Hints *seen, Error *error);
// The same, after recording one more if there is one: a hint for a finding of the last check, else the next by number.
// It fails, with `seen` filled, when a lab holds that hint back.
bool hints_reveal(Workbook *workbook, const Exercise *exercise, Hints *seen, bool *revealed, Error *error);
