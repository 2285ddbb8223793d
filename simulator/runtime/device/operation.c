#include "simulator/runtime/device/operation.h"

#include "simulator/machine/machine.h"
#include "simulator/ordering/vector_clock.h"

enum { FEWEST_BETWEEN_SWEEPS = 256 };

// An operation is pinned if it can still be asked about by itself. That includes those just before a held one.
static void pin_and_count_followers(const Operations *operations) {
    VEC_EACH(item, &operations->all) {
        StreamOperation *operation = *item;
        operation->is_pinned |= operation->holders || operation->task->state != TASK_DONE;
        VEC_EACH(earlier, &operation->earlier) {
            (*earlier)->is_pinned |= operation->holders > 0;
            (*earlier)->unvisited_followers++;
        }
    }
}

// Operations that come before the same pinned ones can only be awaited together, so one of them stands for all.
// A clock serves as a set here, since equal clocks are one pointer.
static void choose_merges(const Operations *operations) {
    SCOPED_FREE OperationList to_visit = {0};
    VEC_EACH(operation, &operations->all)
        if (!(*operation)->unvisited_followers && !(*operation)->awaited) VEC_PUSH(&to_visit, *operation);
    SCOPED(map_free) Map first_covered_by = {0};
    ClockPool *pool = clock_pool_new();
    for (uint64_t pinned = 0; to_visit.count;) {
        StreamOperation *operation = to_visit.items[--to_visit.count];
        if (operation->is_pinned) {
            clock_raise(pool, &operation->covered_by, pinned++, 1);
        } else {
            MapValue *first = map_at(&first_covered_by, (uintptr_t)operation->covered_by);
            operation->merged_into = first->pointer;
            if (!first->pointer) first->pointer = operation;
        }
        VEC_EACH(earlier, &operation->earlier) {
            if ((*earlier)->awaited) continue;
            clock_join(&(*earlier)->covered_by, operation->covered_by);
            if (!--(*earlier)->unvisited_followers) VEC_PUSH(&to_visit, *earlier);
        }
    }
    clock_pool_free(pool);
}

static void merge(StreamOperation *operation) {
    StreamOperation *into = operation->merged_into;
    into->work += operation->work;
    VEC_EACH(earlier, &operation->earlier) VEC_PUSH(&into->earlier, *earlier);
}

static bool is_needed(const StreamOperation *operation) {
    return operation->awaited ? operation->holders > 0 : !operation->merged_into;
}

static void redirect_edges(StreamOperation *operation) {
    SCOPED(map_free) Map seen = {0};
    OperationList edges = {0};
    VEC_EACH(item, &operation->earlier) {
        StreamOperation *earlier = (*item)->merged_into ?: *item;
        if (earlier != operation && !earlier->awaited && !map_at(&seen, (uintptr_t)earlier)->number++)
            VEC_PUSH(&edges, earlier);
    }
    VEC_FREE(&operation->earlier);
    operation->earlier = edges;
}

static void free_unneeded(Operations *operations) {
    operations->kept = 0;
    VEC_EACH(item, &operations->all) {
        StreamOperation *operation = *item;
        if (is_needed(operation)) {
            operation->is_pinned = false;
            operation->unvisited_followers = 0;
            operation->covered_by = NULL;
            operations->all.items[operations->kept++] = operation;
            continue;
        }
        task_release(operation->task);
        VEC_FREE(&operation->earlier);
        free(operation);
    }
    operations->all.count = operations->kept;
}

static bool has_mergers(const Operations *operations) {
    VEC_EACH(operation, &operations->all)
        if (!(*operation)->awaited && !(*operation)->is_pinned) return true;
    return false;
}

static void sweep(Operations *operations) {
    pin_and_count_followers(operations);
    if (has_mergers(operations)) choose_merges(operations);
    VEC_EACH(operation, &operations->all)
        if ((*operation)->merged_into) merge(*operation);
    VEC_EACH(operation, &operations->all)
        if (is_needed(*operation)) redirect_edges(*operation);
    free_unneeded(operations);
}

StreamOperation *operation_new(Operations *operations, Task *task, size_t work) {
    size_t must_stay = operations->kept + task->machine->unfinished_tasks;
    if (operations->all.count > 2 * must_stay + FEWEST_BETWEEN_SWEEPS) sweep(operations);
    StreamOperation *operation = xmalloc(sizeof *operation);
    *operation = (StreamOperation){.task = task, .work = work};
    VEC_PUSH(&operations->all, operation);
    return operation;
}

size_t operation_mark_awaited(StreamOperation *operation) {
    size_t work = 0;
    SCOPED_FREE OperationList to_visit = {0};
    VEC_PUSH(&to_visit, operation);
    while (to_visit.count) {
        StreamOperation *done = to_visit.items[--to_visit.count];
        if (done->awaited) continue;
        done->awaited = true;
        work += done->work;
        VEC_EACH(earlier, &done->earlier) VEC_PUSH(&to_visit, *earlier);
        VEC_FREE(&done->earlier);
    }
    return work;
}

bool operation_is_pending(StreamOperation *operation) {
    SCOPED(map_free) Map seen = {0};
    SCOPED_FREE OperationList to_visit = {0};
    VEC_PUSH(&to_visit, operation);
    bool pending = false;
    while (to_visit.count && !pending) {
        const StreamOperation *next = to_visit.items[--to_visit.count];
        if (next->task->state == TASK_DONE || map_at(&seen, (uintptr_t)next)->number++) continue;
        pending = next->work > 0;
        VEC_EACH(earlier, &next->earlier) VEC_PUSH(&to_visit, *earlier);
    }
    return pending;
}
