// "Check all": the exercises that the learner has edited, to be checked one after another. A zeroed one is empty.
#pragma once

#include "runner/workbook/workbook.h"

typedef struct {
    VEC(const Exercise *) exercises;
    size_t done; // also the index of the next
    Strings not_passing;
} CheckQueue;

// Replaces what it held.
void check_queue_fill(CheckQueue *queue, const Workbook *workbook);
// Counts the next exercise as checked. After the last it is true, gives the summary and leaves the queue empty.
bool check_queue_advance(CheckQueue *queue, bool passed, Error *summary);
void check_queue_clear(CheckQueue *queue);
