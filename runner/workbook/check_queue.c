#include "runner/workbook/check_queue.h"

#include "runner/workbook/lab.h"

void check_queue_fill(CheckQueue *queue, const Workbook *workbook) {
    check_queue_clear(queue);
    VEC_EACH(exercise, &workbook->course.exercises) {
        if (lab_offers(workbook, exercise) && workbook_is_edited(workbook, exercise))
            VEC_PUSH(&queue->exercises, exercise);
    }
}

bool check_queue_advance(CheckQueue *queue, bool passed, Error *summary) {
    size_t count = queue->exercises.count;
    if (!passed) strings_add(&queue->not_passing, queue->exercises.items[queue->done]->name);
    if (++queue->done < count) return false;
    SCOPED(text_free) Text names = {0};
    VEC_EACH(name, &queue->not_passing) text_addf(&names, "%s%s", names.length ? ", " : " Not passing: ", *name);
    error_format(summary, "Checked %zu edited exercise%s: %zu passed.%s", count, plural(count),
                 count - queue->not_passing.count, text_string(&names));
    check_queue_clear(queue);
    return true;
}

void check_queue_clear(CheckQueue *queue) {
    VEC_FREE(&queue->exercises);
    strings_free(&queue->not_passing);
    queue->done = 0;
}
