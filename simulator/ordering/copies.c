// missing-sync: what copies and the host touch, against work that they are not ordered with.
#include "simulator/checks/observers.h"
#include "simulator/machine/machine.h"
#include "simulator/ordering/lookup.h"

// Looks for conflicts without leaving stamps; returns whether there was one.
static bool check_range(Probe *probe, size_t offset, size_t bytes) {
    probe->rivals = probe_find_rivals(probe);
    for (size_t word = offset >> probe->history->shift;
         probe->rivals && word < history_end_word(probe->history, offset, bytes); word++)
        if (probe_rivals(probe, word, probe->rivals, 0)) return true;
    return false;
}

static void check_copied(const Transfer *transfer, Buffer *buffer, size_t offset, SetKind kind) {
    if (!buffer) return;
    Probe probe = {
        .history = history_of(buffer), .viewer = order_view_task(transfer->task), .conflict = {.buffer = buffer}};
    Stamp stamp = {.serial = probe.viewer.serial, .place = place_number(transfer->task->place)};
    probe.conflict.later = (Party){stamp, kind};
    check_range(&probe, offset, transfer->bytes);
    // Work that the host issues later follows a blocking copy, but work that is waiting its turn may not.
    if (transfer->blocking && machine_unfinished_tasks() == 1) return;
    History *history = probe.history;
    history_fit(history, offset, transfer->bytes);
    history_open(history, kind, stamp);
    for (size_t word = offset >> history->shift; word < history_end_word(history, offset, transfer->bytes); word++) {
        if (kind == SET_WRITES)
            history_replace(history, kind, word, stamp);
        else
            history_add(history, kind, word, &probe.viewer, true, ORDERED_FREELY, stamp);
    }
}

static void on_transfer(const Transfer *transfer) {
    check_copied(transfer, transfer->from, transfer->from_offset, SET_READS);
    check_copied(transfer, transfer->to, transfer->to_offset, SET_WRITES);
}

static size_t bytes_inside(const Buffer *buffer, size_t offset, size_t bytes) {
    return offset >= buffer->size ? 0 : bytes < buffer->size - offset ? bytes : buffer->size - offset;
}

bool checks_host_access(Buffer *buffer, size_t offset, size_t bytes, bool writes, Place place) {
    Probe probe = {.history = buffer->notes[NOTE_RACE], .viewer = order_view_host(), .conflict = {.buffer = buffer}};
    bytes = bytes_inside(buffer, offset, bytes);
    if (!probe.history || !bytes) return false;
    order_host_reads(buffer->address + offset);
    probe.conflict.later = (Party){{.place = place_number(place)}, writes ? SET_WRITES : SET_READS};
    return check_range(&probe, offset, bytes);
}

HostFreedom checks_host_freedom(Buffer *buffer, size_t offset, size_t bytes) {
    Probe probe = {.history = buffer->notes[NOTE_RACE], .viewer = order_view_host(), .conflict = {.buffer = buffer}};
    HostFreedom freedom = HOST_MAY_DO_ANYTHING;
    bytes = bytes_inside(buffer, offset, bytes);
    if (!probe.history || !bytes) return freedom;
    size_t end = history_end_word(probe.history, offset, bytes);
    for (SetKind kind = 0; kind < SET_COUNT; kind++) {
        for (size_t word = offset >> probe.history->shift; word < end && probe_is_live(&probe, kind); word++) {
            StampSet set = history_set(probe.history, kind, word);
            uint32_t ordered = 0;
            while (ordered < set.count && order_is_before(&probe.viewer, *stamp_at(set, ordered))) ordered++;
            if (ordered == set.count) continue;
            if (kind == SET_WRITES || kind == SET_ATOMIC_WRITES) return HOST_MUST_ASK;
            freedom = HOST_MAY_READ;
            break;
        }
    }
    return freedom;
}

const Observer missing_sync_check = {.transfer = on_transfer};
