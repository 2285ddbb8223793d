#include "simulator/ordering/history.h"

#include <assert.h>

// Past these, stamps are dropped, which may hide a race but never invents one.
enum { MAX_LIST = 1024, MAX_LISTED_STAMPS = 1 << 22 };
enum { STORAGE_FLAGS = STAMP_HAS_SECOND | STAMP_IS_LIST, KIND_FLAGS = STAMP_VOLATILE | STAMP_BLOCK_SCOPE };

typedef struct {
    VEC(Stamp) stamps;
    uint32_t overwritten;
} StampList;

// A `second` with STAMP_IS_LIST has the list's index in place of a serial.
static VEC(StampList) lists;
static VEC(uint32_t) spare_lists;
static size_t listed_stamps;

static size_t word_count(const History *history) {
    return (history->size >> history->shift) + 1;
}

static StampList *list_at(const Sets *sets, size_t word) {
    bool has_list =
        sets->second && sets->first[word].flags & STAMP_HAS_SECOND && sets->second[word].flags & STAMP_IS_LIST;
    return has_list ? &lists.items[sets->second[word].serial] : NULL;
}

History *history_of(Buffer *buffer) {
    if (!buffer->notes[NOTE_RACE]) {
        History *history = buffer->notes[NOTE_RACE] = xcalloc(1, sizeof *history);
        *history = (History){.size = buffer->size, .shift = 2};
    }
    return buffer->notes[NOTE_RACE];
}

static void free_sets(History *history) {
    for (SetKind kind = 0; kind < SET_COUNT; kind++) {
        Sets *sets = &history->sets[kind];
        for (size_t word = 0; sets->flags_seen & STAMP_IS_LIST && word < word_count(history); word++)
            history_clear_many(history, kind, word);
        free(sets->first);
        free(sets->second);
    }
}

void history_free(Buffer *buffer) {
    History *history = buffer->notes[NOTE_RACE];
    if (!history) return;
    free_sets(history);
    VEC_FREE(&history->log);
    free(history);
    buffer->notes[NOTE_RACE] = NULL;
}

void history_fit(History *history, size_t offset, size_t bytes) {
    size_t edges = offset | (offset + bytes == history->size ? 0 : bytes);
    if (edges % ((size_t)1 << history->shift) == 0) return;
    History coarse = *history;
    history->shift = (unsigned)__builtin_ctzll(edges);
    for (SetKind kind = 0; kind < SET_COUNT; kind++) {
        if (!coarse.sets[kind].first) continue;
        history->sets[kind].first = large_zeroed(word_count(history) * sizeof(Stamp));
        history->sets[kind].second = NULL;
        for (size_t word = 0; word < word_count(history); word++) {
            StampSet set = history_set(&coarse, kind, word >> (coarse.shift - history->shift));
            for (uint32_t i = 0; i < set.count; i++) history_append(history, kind, word, *stamp_at(set, i));
        }
    }
    free_sets(&coarse);
}

StampSet history_many(const History *history, SetKind kind, size_t word) {
    const Sets *sets = &history->sets[kind];
    const StampList *list = list_at(sets, word);
    if (!list) return (StampSet){&sets->first[word], &sets->second[word], 2, false};
    return (StampSet){&sets->first[word], list->stamps.items, (uint32_t)list->stamps.count + 1, list->overwritten > 0};
}

void history_open(History *history, SetKind kind, Stamp stamp) {
    Sets *sets = &history->sets[kind];
    if (!sets->first) sets->first = large_zeroed(word_count(history) * sizeof(Stamp));
    if (stamp.serial > sets->newest_serial) sets->newest_serial = stamp.serial, sets->newest_time = 0;
    if (stamp.time > sets->newest_time) sets->newest_time = stamp.time;
    sets->flags_seen |= stamp.flags;
}

void history_clear_many(History *history, SetKind kind, size_t word) {
    Sets *sets = &history->sets[kind];
    StampList *list = list_at(sets, word);
    if (list) {
        listed_stamps -= list->stamps.count;
        VEC_FREE(&list->stamps);
        list->overwritten = 0;
        VEC_PUSH(&spare_lists, sets->second[word].serial);
    }
    if (sets->first[word].flags & STAMP_HAS_SECOND) sets->first[word].flags ^= STAMP_HAS_SECOND;
}

static StampList *make_list(Sets *sets, size_t word) {
    uint32_t index = spare_lists.count ? spare_lists.items[--spare_lists.count] : (uint32_t)lists.count;
    if (index == lists.count) VEC_PUSH(&lists, (StampList){0});
    assert(lists.items && sets->second);
    VEC_PUSH(&lists.items[index].stamps, sets->second[word]);
    listed_stamps++;
    sets->second[word] = (Stamp){.serial = index, .flags = STAMP_IS_LIST};
    sets->flags_seen |= STAMP_IS_LIST;
    return &lists.items[index];
}

void history_append(History *history, SetKind kind, size_t word, Stamp stamp) {
    Sets *sets = &history->sets[kind];
    Stamp *first = &sets->first[word];
    stamp.flags &= ~STORAGE_FLAGS & 63;
    if (!first->serial) {
        *first = stamp;
    } else if (!(first->flags & STAMP_HAS_SECOND)) {
        if (!sets->second) sets->second = large_zeroed(word_count(history) * sizeof(Stamp));
        sets->second[word] = stamp;
        first->flags |= STAMP_HAS_SECOND;
    } else {
        StampList *list = list_at(sets, word);
        bool is_full = listed_stamps >= MAX_LISTED_STAMPS;
        // Writers of one value need their list, if only to know that it overflowed.
        if (!list && is_full && kind != SET_WRITES) return;
        if (!list) list = make_list(sets, word);
        if (is_full || list->stamps.count == MAX_LIST)
            list->stamps.items[list->overwritten++ % list->stamps.count] = stamp;
        else
            VEC_PUSH(&list->stamps, stamp), listed_stamps++;
    }
}

static bool is_superseded(const Viewer *viewer, bool is_current, Stamp old) {
    if (is_current) return order_is_before(viewer, old);
    return old.serial != viewer->serial || old.thread == viewer->thread || old.time < viewer->block->barrier_time;
}

// How far apart two unordered accesses of one task are, counting only what no later access can bridge piecemeal:
// 2 for two blocks, 1 for two threads that only a barrier of the whole block can order, and else 0.
static int distance(Stamp a, Stamp b, Ordering ordering) {
    if (ordering == ORDERED_FREELY || (a.flags ^ b.flags) & KIND_FLAGS) return 0;
    if (a.serial != b.serial) return 2;
    return ordering == ORDERED_BY_BARRIERS || a.thread / WARP_SIZE != b.thread / WARP_SIZE;
}

static bool is_in_task(const Viewer *viewer, Stamp stamp) {
    return stamp.serial - viewer->task->first_serial < viewer->task->serial_count;
}

// True when `a` and `b`, perhaps with the new stamp in place of `b`, stand for all three.
static bool absorb(const Viewer *viewer, Ordering ordering, Stamp a, Stamp *b, Stamp stamp) {
    if (!is_in_task(viewer, a) || !is_in_task(viewer, *b) || (a.flags ^ stamp.flags) & KIND_FLAGS) return false;
    if ((b->flags ^ stamp.flags) & KIND_FLAGS) return false;
    int old = distance(a, *b, ordering), new = distance(a, stamp, ordering);
    if (new > old) *b = stamp;
    return old || new;
}

static void prune(StampList *list, const Viewer *viewer, bool is_current) {
    size_t kept = 0;
    VEC_EACH(stamp, &list->stamps) {
        if (!is_superseded(viewer, is_current, *stamp)) list->stamps.items[kept++] = *stamp;
    }
    listed_stamps -= list->stamps.count - kept;
    list->stamps.count = kept;
    // Room for as many again, so that pruning stays rare.
    VEC_RESERVE(&list->stamps, 2 * kept);
}

static void add_to_list(History *history, SetKind kind, size_t word, const Viewer *viewer, bool is_current,
                        Ordering ordering, Stamp stamp) {
    StampList *list = list_at(&history->sets[kind], word);
    size_t count = list->stamps.count;
    if (is_superseded(viewer, is_current, VEC_LAST(&list->stamps))) {
        VEC_LAST(&list->stamps) = stamp;
        return;
    }
    Stamp before = count > 1 ? list->stamps.items[count - 2] : history->sets[kind].first[word];
    if (!is_superseded(viewer, is_current, before) && absorb(viewer, ordering, before, &VEC_LAST(&list->stamps), stamp))
        return;
    if (count == list->stamps.capacity && count < MAX_LIST) prune(list, viewer, is_current);
    if (list->stamps.count)
        history_append(history, kind, word, stamp);
    else
        VEC_PUSH(&list->stamps, stamp), listed_stamps++;
}

void history_add(History *history, SetKind kind, size_t word, const Viewer *viewer, bool is_current, Ordering ordering,
                 Stamp stamp) {
    Sets *sets = &history->sets[kind];
    Stamp *first = &sets->first[word];
    if (!(first->flags & STAMP_HAS_SECOND)) {
        if (is_superseded(viewer, is_current, *first))
            *first = stamp;
        else
            history_append(history, kind, word, stamp);
        return;
    }
    Stamp *second = &sets->second[word];
    bool first_goes = is_superseded(viewer, is_current, *first);
    bool second_goes = !(second->flags & STAMP_IS_LIST) && is_superseded(viewer, is_current, *second);
    if (first_goes) {
        *first = stamp;
        if (!second_goes) first->flags |= STAMP_HAS_SECOND;
    } else if (second->flags & STAMP_IS_LIST) {
        add_to_list(history, kind, word, viewer, is_current, ordering, stamp);
    } else if (second_goes) {
        *second = stamp;
    } else if (!absorb(viewer, ordering, *first, second, stamp)) {
        history_append(history, kind, word, stamp);
    }
}
