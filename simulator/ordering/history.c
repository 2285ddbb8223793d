#include "simulator/ordering/history.h"

#include <assert.h>

#include "simulator/ordering/table.h"

// Past these, stamps are dropped, which may hide a race but never invents one.
enum { MAX_LIST = 1024, MAX_LISTED_STAMPS = 1 << 22 };
enum { STORAGE_FLAGS = STAMP_HAS_SECOND | STAMP_IS_LIST, KIND_FLAGS = STAMP_VOLATILE | STAMP_BLOCK_SCOPE };

static size_t word_count(const BufferHistory *history) {
    return (history->size >> history->shift) + 1;
}

static Stamp *new_stamps(const BufferHistory *history) {
    return table_new(word_count(history) * sizeof(Stamp), true);
}

static StampList *list_at(StampLists *lists, const StampSets *sets, size_t word) {
    bool has_list =
        sets->second && sets->first[word].flags & STAMP_HAS_SECOND && sets->second[word].flags & STAMP_IS_LIST;
    return has_list ? &lists->all.items[sets->second[word].serial] : NULL;
}

BufferHistory *history_new(StampLists *lists, size_t size) {
    BufferHistory *history = xmalloc(sizeof *history);
    *history = (BufferHistory){.lists = lists, .size = size, .shift = 2};
    return history;
}

static void free_sets(BufferHistory *history) {
    for (SetKind kind = 0; kind < SET_COUNT; kind++) {
        StampSets *sets = &history->sets[kind];
        for (size_t word = 0; sets->flags_seen & STAMP_IS_LIST && word < word_count(history); word++)
            history_clear_many(history, kind, word);
        table_free(sets->first, word_count(history) * sizeof(Stamp));
        table_free(sets->second, word_count(history) * sizeof(Stamp));
    }
}

void history_free(BufferHistory *history) {
    if (!history) return;
    free_sets(history);
    VEC_FREE(&history->log);
    VEC_EACH(footprint, &history->footprints) footprint_release(*footprint);
    VEC_FREE(&history->footprints);
    free(history);
}

void history_sweep(BufferHistory *history, SerialSweep *sweep) {
    order_sweep_serial(sweep, &history->newest_footprint);
    VEC_EACH(footprint, &history->footprints) order_sweep_serial(sweep, &(*footprint)->stamp.serial);
    for (SetKind kind = 0; kind < SET_COUNT; kind++) {
        StampSets *sets = &history->sets[kind];
        if (!sets->first || sets->newest_serial < sweep->lowest) continue;
        order_sweep_serial(sweep, &sets->newest_serial);
        sweep->cost += word_count(history);
        for (size_t word = 0; word < word_count(history); word++) {
            StampSet set = history_set(history, kind, word);
            for (uint32_t i = 0; i < set.count; i++) order_sweep_serial(sweep, &stamp_at(set, i)->serial);
        }
    }
}

void history_fit(BufferHistory *history, size_t offset, size_t bytes) {
    size_t edges = offset | (offset + bytes == history->size ? 0 : bytes);
    if (edges % ((size_t)1 << history->shift) == 0) return;
    BufferHistory coarse = *history;
    history->shift = (unsigned)__builtin_ctzll(edges);
    for (SetKind kind = 0; kind < SET_COUNT; kind++) {
        if (!coarse.sets[kind].first) continue;
        history->sets[kind].first = new_stamps(history);
        history->sets[kind].second = NULL;
        for (size_t word = 0; word < word_count(history); word++) {
            StampSet set = history_set(&coarse, kind, word >> (coarse.shift - history->shift));
            for (uint32_t i = 0; i < set.count; i++) history_append(history, kind, word, *stamp_at(set, i));
        }
    }
    free_sets(&coarse);
}

StampSet history_many(const BufferHistory *history, SetKind kind, size_t word) {
    const StampSets *sets = &history->sets[kind];
    const StampList *list = list_at(history->lists, sets, word);
    if (!list) return (StampSet){&sets->first[word], &sets->second[word], 2, false};
    return (StampSet){&sets->first[word], list->stamps.items, (uint32_t)list->stamps.count + 1, list->overwritten > 0};
}

void history_open(BufferHistory *history, SetKind kind, Stamp stamp) {
    StampSets *sets = &history->sets[kind];
    if (!sets->first) sets->first = new_stamps(history);
    if (stamp.serial > sets->newest_serial) {
        sets->newest_serial = stamp.serial;
        sets->newest_time = 0;
    }
    if (stamp.time > sets->newest_time) sets->newest_time = stamp.time;
    sets->flags_seen |= stamp.flags;
}

void history_clear_many(BufferHistory *history, SetKind kind, size_t word) {
    StampSets *sets = &history->sets[kind];
    StampList *list = list_at(history->lists, sets, word);
    if (list) {
        history->lists->stamp_count -= list->stamps.count;
        VEC_FREE(&list->stamps);
        list->overwritten = 0;
        VEC_PUSH(&history->lists->spare, sets->second[word].serial);
    }
    if (sets->first[word].flags & STAMP_HAS_SECOND) sets->first[word].flags ^= STAMP_HAS_SECOND;
}

static void push_stamp(StampLists *lists, StampList *list, Stamp stamp) {
    VEC_PUSH(&list->stamps, stamp);
    lists->stamp_count++;
}

static StampList *make_list(StampLists *lists, StampSets *sets, size_t word) {
    uint32_t index = lists->spare.count ? lists->spare.items[--lists->spare.count] : (uint32_t)lists->all.count;
    if (index == lists->all.count) VEC_PUSH(&lists->all, (StampList){0});
    assert(lists->all.items && sets->second);
    push_stamp(lists, &lists->all.items[index], sets->second[word]);
    sets->second[word] = (Stamp){.serial = index, .flags = STAMP_IS_LIST};
    sets->flags_seen |= STAMP_IS_LIST;
    return &lists->all.items[index];
}

void history_append(BufferHistory *history, SetKind kind, size_t word, Stamp stamp) {
    StampSets *sets = &history->sets[kind];
    Stamp *first = &sets->first[word];
    stamp.flags &= ~STORAGE_FLAGS & 63;
    if (!first->serial) {
        *first = stamp;
    } else if (!(first->flags & STAMP_HAS_SECOND)) {
        if (!sets->second) sets->second = new_stamps(history);
        sets->second[word] = stamp;
        first->flags |= STAMP_HAS_SECOND;
    } else {
        StampList *list = list_at(history->lists, sets, word);
        bool is_full = history->lists->stamp_count >= MAX_LISTED_STAMPS;
        // Writers of one value need their list, if only to know that it overflowed.
        if (!list && is_full && kind != SET_WRITES) return;
        if (!list) list = make_list(history->lists, sets, word);
        if (is_full || list->stamps.count == MAX_LIST)
            list->stamps.items[list->overwritten++ % list->stamps.count] = stamp;
        else
            push_stamp(history->lists, list, stamp);
    }
}

static bool is_superseded(const Viewpoint *viewpoint, bool is_current, Stamp old) {
    if (is_current) return order_is_before(viewpoint, old);
    return old.serial != viewpoint->serial || old.thread == viewpoint->thread ||
           old.time < viewpoint->block->barrier_time;
}

// How far apart two unordered accesses of one task are, counting only what no later access can bridge piecemeal:
// 2 for two blocks, 1 for two threads that only a barrier of the whole block can order, and else 0.
static int distance(Stamp a, Stamp b, SyncStyle style) {
    if (style == ORDERED_FREELY || (a.flags ^ b.flags) & KIND_FLAGS) return 0;
    if (a.serial != b.serial) return 2;
    return style == ORDERED_BY_BARRIERS || a.thread / WARP_SIZE != b.thread / WARP_SIZE;
}

static bool is_in_task(const Viewpoint *viewpoint, Stamp stamp) {
    return stamp.serial - viewpoint->task->first_serial < viewpoint->task->serial_count;
}

// True when `a` and `b`, perhaps with the new stamp in place of `b`, stand for all three.
static bool absorb(const Viewpoint *viewpoint, SyncStyle style, Stamp a, Stamp *b, Stamp stamp) {
    if (!is_in_task(viewpoint, a) || !is_in_task(viewpoint, *b) || (a.flags ^ stamp.flags) & KIND_FLAGS) return false;
    if ((b->flags ^ stamp.flags) & KIND_FLAGS) return false;
    int old = distance(a, *b, style), new = distance(a, stamp, style);
    if (new > old) *b = stamp;
    return old || new;
}

static void prune(StampLists *lists, StampList *list, const Viewpoint *viewpoint, bool is_current) {
    size_t kept = 0;
    VEC_EACH(stamp, &list->stamps) {
        if (!is_superseded(viewpoint, is_current, *stamp)) list->stamps.items[kept++] = *stamp;
    }
    lists->stamp_count -= list->stamps.count - kept;
    list->stamps.count = kept;
    // Room for as many again, so that pruning stays rare.
    VEC_RESERVE(&list->stamps, 2 * kept);
}

static void add_to_list(BufferHistory *history, SetKind kind, size_t word, const Viewpoint *viewpoint, bool is_current,
                        SyncStyle style, Stamp stamp) {
    StampList *list = list_at(history->lists, &history->sets[kind], word);
    size_t count = list->stamps.count;
    if (is_superseded(viewpoint, is_current, VEC_LAST(&list->stamps))) {
        VEC_LAST(&list->stamps) = stamp;
        return;
    }
    Stamp before = count > 1 ? list->stamps.items[count - 2] : history->sets[kind].first[word];
    if (!is_superseded(viewpoint, is_current, before) &&
        absorb(viewpoint, style, before, &VEC_LAST(&list->stamps), stamp))
        return;
    if (count == list->stamps.capacity && count < MAX_LIST) prune(history->lists, list, viewpoint, is_current);
    if (list->stamps.count)
        history_append(history, kind, word, stamp);
    else
        push_stamp(history->lists, list, stamp);
}

void history_add(BufferHistory *history, SetKind kind, size_t word, const Viewpoint *viewpoint, bool is_current,
                 SyncStyle style, Stamp stamp) {
    StampSets *sets = &history->sets[kind];
    Stamp *first = &sets->first[word];
    if (!(first->flags & STAMP_HAS_SECOND)) {
        if (is_superseded(viewpoint, is_current, *first))
            *first = stamp;
        else
            history_append(history, kind, word, stamp);
        return;
    }
    Stamp *second = &sets->second[word];
    bool first_goes = is_superseded(viewpoint, is_current, *first);
    bool second_goes = !(second->flags & STAMP_IS_LIST) && is_superseded(viewpoint, is_current, *second);
    if (first_goes) {
        *first = stamp;
        if (!second_goes) first->flags |= STAMP_HAS_SECOND;
    } else if (second->flags & STAMP_IS_LIST) {
        add_to_list(history, kind, word, viewpoint, is_current, style, stamp);
    } else if (second_goes) {
        *second = stamp;
    } else if (!absorb(viewpoint, style, *first, second, stamp)) {
        history_append(history, kind, word, stamp);
    }
}
