// Conflicts of what copies and the host touch, with work that they are not ordered with.
#include "simulator/ordering/lookup.h"

// Looks for conflicts without leaving stamps; returns whether there was one.
static bool check_range(Lookup *lookup, size_t offset, size_t bytes) {
    lookup->rivals = lookup_find_rivals(lookup);
    for (size_t word = offset >> lookup->history->shift;
         lookup->rivals && word < history_end_word(lookup->history, offset, bytes); word++)
        if (lookup_report_rivals(lookup, word, lookup->rivals, 0)) return true;
    return false;
}

static void check_copied(ConflictFinder *finder, const Transfer *transfer, Buffer *buffer, size_t offset,
                         SetKind kind) {
    if (!buffer) return;
    Lookup lookup = {.finder = finder,
                     .history = history_of(finder, buffer),
                     .viewpoint = order_view_task(finder->hb, transfer->task),
                     .conflict = {.buffer = buffer}};
    Stamp stamp = {.serial = lookup.viewpoint.serial, .place = place_number(transfer->task->place)};
    lookup.conflict.later = (StampedAccess){stamp, kind};
    check_range(&lookup, offset, transfer->bytes);
    // Work that the host issues later follows a blocking copy, but work that is waiting its turn may not.
    if (transfer->blocking && transfer->task->machine->unfinished_tasks == 1) return;
    BufferHistory *history = lookup.history;
    history_fit(history, offset, transfer->bytes);
    history_open(history, kind, stamp);
    for (size_t word = offset >> history->shift; word < history_end_word(history, offset, transfer->bytes); word++) {
        if (kind == SET_WRITES)
            history_replace(history, kind, word, stamp);
        else
            history_add(history, kind, word, &lookup.viewpoint, true, ORDERED_FREELY, stamp);
    }
}

void look_up_transfer(void *finder, const Transfer *transfer) {
    check_copied(finder, transfer, transfer->from, transfer->from_offset, SET_READS);
    check_copied(finder, transfer, transfer->to, transfer->to_offset, SET_WRITES);
}

// Its history is NULL if nothing has touched the buffer.
static Lookup look_from(ConflictFinder *finder, Buffer *buffer, Viewpoint viewpoint) {
    return (Lookup){.finder = finder,
                    .history = note_get(&buffer->notes, finder->key),
                    .viewpoint = viewpoint,
                    .conflict = {.buffer = buffer}};
}

static size_t bytes_inside(const Buffer *buffer, size_t offset, size_t bytes) {
    return offset >= buffer->size ? 0 : bytes < buffer->size - offset ? bytes : buffer->size - offset;
}

bool conflicts_with_host(ConflictFinder *finder, Buffer *buffer, size_t offset, size_t bytes, bool writes,
                         Place place) {
    Lookup lookup = look_from(finder, buffer, order_view_host(finder->hb));
    bytes = bytes_inside(buffer, offset, bytes);
    if (!lookup.history || !bytes) return false;
    order_host_reads(finder->hb, buffer->address + offset);
    lookup.conflict.later = (StampedAccess){{.place = place_number(place)}, writes ? SET_WRITES : SET_READS};
    return check_range(&lookup, offset, bytes);
}

// The first stamp of this kind in these bytes that is not ordered before the viewpoint, or a zero one.
static Stamp find_unordered(const Lookup *lookup, SetKind kind, size_t offset, size_t bytes) {
    if (!lookup->history || !bytes || !lookup_set_is_live(lookup, kind)) return (Stamp){0};
    size_t end = history_end_word(lookup->history, offset, bytes);
    for (size_t word = offset >> lookup->history->shift; word < end; word++) {
        StampSet set = history_set(lookup->history, kind, word);
        for (uint32_t i = 0; i < set.count; i++)
            if (!order_is_before(&lookup->viewpoint, *stamp_at(set, i))) return *stamp_at(set, i);
    }
    return (Stamp){0};
}

HostFreedom conflicts_host_freedom(ConflictFinder *finder, Buffer *buffer, size_t offset, size_t bytes) {
    Lookup lookup = look_from(finder, buffer, order_view_host(finder->hb));
    HostFreedom freedom = HOST_MAY_DO_ANYTHING;
    for (SetKind kind = 0; kind < SET_COUNT; kind++) {
        if (!find_unordered(&lookup, kind, offset, bytes_inside(buffer, offset, bytes)).serial) continue;
        if (kind == SET_WRITES || kind == SET_ATOMIC_WRITES) return HOST_MUST_ASK;
        freedom = HOST_MAY_READ;
    }
    return freedom;
}

Stamp conflicts_with_free(ConflictFinder *finder, Buffer *buffer, const Task *task) {
    Lookup lookup = look_from(finder, buffer, task ? order_view_task(finder->hb, task) : order_view_host(finder->hb));
    Stamp stamp = {0};
    for (SetKind kind = 0; kind < SET_COUNT && !stamp.serial; kind++)
        stamp = find_unordered(&lookup, kind, 0, buffer->size);
    return stamp;
}
