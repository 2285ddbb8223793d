// Keeps a buffer's footprints, and turns them into stamps in just those words where they may conflict with something.
#include <string.h>

#include "simulator/ordering/lookup.h"

// Every access to a buffer may have to look at each of its footprints, so the smallest of too many become stamps.
enum { MAX_FOOTPRINTS = 32 };

static bool has_stamp(StampSet set, Stamp stamp) {
    for (uint32_t i = 0; i < set.count; i++)
        if (stamp_at(set, i)->serial == stamp.serial && stamp_at(set, i)->place == stamp.place) return true;
    return false;
}

// To do it twice changes nothing.
static void stamp_bytes(HappensBefore *hb, BufferHistory *history, const Footprint *footprint, size_t from,
                        size_t end) {
    SetKind kind = footprint->kind;
    uint32_t task_start = 0;
    EACH_RUN(run, footprint, from, end) {
        if (!task_start) task_start = order_task_of(hb, footprint->stamp.serial)->first_serial;
        history_fit(history, run.offset, run.bytes);
        history_open(history, kind, footprint->stamp);
        size_t end_word = history_end_word(history, run.offset, run.bytes);
        for (size_t word = run.offset >> history->shift; word < end_word; word++) {
            StampSet set = history_set(history, kind, word);
            if (set.first->serial < (kind == SET_WRITES ? task_start : hb->forgotten))
                history_replace(history, kind, word, footprint->stamp);
            else if (kind != SET_WRITES && !has_stamp(set, footprint->stamp))
                history_append(history, kind, word, footprint->stamp);
        }
    }
}

static bool may_conflict(const Lookup *lookup, const Footprint *footprint) {
    if (footprint->stamp.serial < lookup->viewpoint.settled) return false;
    return lookup_kinds_may_conflict(lookup, footprint->kind, 0);
}

bool recall_is_needed(const Lookup *lookup) {
    if (lookup->history->newest_footprint < lookup->viewpoint.settled) return false;
    VEC_EACH(footprint, &lookup->history->footprints)
        if (may_conflict(lookup, *footprint)) return true;
    return false;
}

static bool is_rival(const Lookup *lookup, const Footprint *footprint, size_t offset, size_t bytes) {
    return may_conflict(lookup, footprint) && footprint_next_run(footprint, offset, offset + bytes).bytes &&
           !order_is_before(&lookup->viewpoint, footprint->stamp);
}

bool recall_finds_rival(const Lookup *lookup, size_t offset, size_t bytes) {
    VEC_EACH(footprint, &lookup->history->footprints)
        if (is_rival(lookup, *footprint, offset, bytes)) return true;
    return false;
}

void recall_bytes(const Lookup *lookup, size_t offset, size_t bytes) {
    VEC_EACH(footprint, &lookup->history->footprints)
        if (is_rival(lookup, *footprint, offset, bytes))
            stamp_bytes(lookup->viewpoint.hb, lookup->history, *footprint, offset, offset + bytes);
}

void recall_lanes(const Lookup *lookup) {
    const Access *access = lookup->access;
    size_t lowest = SIZE_MAX, highest = 0;
    EACH_LANE(lane, access->lanes) {
        lowest = access->offsets[lane] < lowest ? access->offsets[lane] : lowest;
        highest = access->offsets[lane] > highest ? access->offsets[lane] : highest;
    }
    VEC_EACH(footprint, &lookup->history->footprints) {
        if (!may_conflict(lookup, *footprint) || highest + access->size <= (*footprint)->start ||
            lowest >= (*footprint)->end || order_is_before(&lookup->viewpoint, (*footprint)->stamp))
            continue;
        EACH_LANE(lane, access->lanes)
            stamp_bytes(lookup->viewpoint.hb, lookup->history, *footprint, access->offsets[lane],
                        access->offsets[lane] + access->size);
    }
}

void conflicts_add_footprint(ConflictFinder *finder, Footprint *footprint) {
    BufferHistory *history = history_of(finder, footprint->buffer);
    VEC_PUSH(&history->footprints, footprint_hold(footprint));
    if (footprint->stamp.serial > history->newest_footprint) history->newest_footprint = footprint->stamp.serial;
}

// Whatever is not ordered after the older one is not ordered after the newer one either.
static bool is_superseded(const Viewpoint *viewpoint, const Footprint *old, const Footprint *new) {
    return old != new && old->kind == new->kind && !old->is_growing &&
           old->stamp.serial < viewpoint->task->first_serial &&order_is_before(viewpoint, old->stamp) &&
           footprint_covers(new, old);
}

static void stamp_smallest(HappensBefore *hb, BufferHistory *history) {
    Footprints *all = &history->footprints;
    Footprint **smallest = NULL;
    VEC_EACH(footprint, all) {
        if ((*footprint)->is_growing) continue;
        if (!smallest || (*footprint)->end - (*footprint)->start < (*smallest)->end - (*smallest)->start)
            smallest = footprint;
    }
    if (!smallest) return;
    stamp_bytes(hb, history, *smallest, 0, SIZE_MAX);
    footprint_release(*smallest);
    memmove(smallest, smallest + 1, (size_t)(&VEC_LAST(all) - smallest) * sizeof(Footprint *));
    all->count--;
}

void conflicts_finish_footprint(ConflictFinder *finder, const Task *task, Footprint *footprint) {
    BufferHistory *history = history_of(finder, footprint->buffer);
    Footprints *all = &history->footprints;
    Viewpoint viewpoint = order_view_task(finder->hb, task);
    footprint->is_growing = false;
    size_t kept = 0;
    VEC_EACH(old, all) {
        if ((*old)->stamp.serial < finder->hb->forgotten || is_superseded(&viewpoint, *old, footprint))
            footprint_release(*old);
        else
            all->items[kept++] = *old;
    }
    all->count = kept;
    if (kept > MAX_FOOTPRINTS) stamp_smallest(finder->hb, history);
}
