#include "simulator/ordering/lookup.h"

#include "simulator/checks/unwritten/unwritten.h"
#include "simulator/machine/machine.h"

enum { ATOMIC_STAMPS_SEEN = 8 };

bool probe_is_live(const Probe *probe, SetKind kind) {
    const Sets *sets = &probe->history->sets[kind];
    if (sets->newest_serial < probe->viewer.settled) return false;
    return probe->conflict.buffer->kind != BUFFER_SHARED || sets->newest_time >= probe->viewer.block->barrier_time;
}

unsigned probe_find_rivals(const Probe *probe) {
    SetKind kind = probe->conflict.later.kind;
    unsigned rivals = 0;
    for (SetKind other = 0; other < SET_COUNT; other++) {
        bool one_writes =
            kind == SET_WRITES || kind == SET_ATOMIC_WRITES || other == SET_WRITES || other == SET_ATOMIC_WRITES;
        unsigned flags = probe->history->sets[other].flags_seen | probe->conflict.later.stamp.flags;
        bool are_plain_atomics =
            kind >= SET_ATOMIC_WRITES && other >= SET_ATOMIC_WRITES && !(flags & (STAMP_VOLATILE | STAMP_BLOCK_SCOPE));
        if (one_writes && !are_plain_atomics && probe_is_live(probe, other)) rivals |= 1U << other;
    }
    return rivals;
}

static void report(Probe *probe, SetKind kind, Stamp stamp, bool is_same_value) {
    Conflict *conflict = &probe->conflict;
    conflict->earlier = (Party){stamp, kind};
    conflict->is_same_value = is_same_value;
    race_report(conflict);
    if (conflict->buffer->kind == BUFFER_SHARED && kind == SET_READS && conflict->later.stamp.flags & STAMP_FIRST_WRITE)
        unwritten_note_late_write(place_numbered(&executable.places, stamp.place),
                                  place_numbered(&executable.places, conflict->later.stamp.place),
                                  conflict->later.stamp.thread);
}

static bool is_used_as_flag(const Probe *probe, size_t word) {
    if (warp_program(probe->access->warp)->polls_volatile) return true;
    for (SetKind kind = SET_ATOMIC_WRITES; kind < SET_COUNT; kind++) {
        StampSet set = probe->history->sets[kind].first ? history_set(probe->history, kind, word) : (StampSet){0};
        for (uint32_t i = 0; i < set.count && i < ATOMIC_STAMPS_SEEN; i++)
            if (kind == SET_ATOMIC_READS || !(stamp_at(set, i)->flags & STAMP_VOLATILE)) return true;
    }
    return false;
}

static uint8_t stored_byte(const Access *access, unsigned lane, size_t offset) {
    size_t at = offset - access->offsets[lane], size = access->instruction->memory.element_size;
    return (uint8_t)(warp_read(access->warp, access->instruction, 1 + (unsigned)(at / size), lane) >> at % size * 8);
}

// Whether this lane stores what is there already, or what a lower lane of the same instruction is about to store.
static bool stores_same_value(const Probe *probe) {
    const Access *access = probe->access;
    if (!access || access->kind != ACCESS_WRITE) return false;
    size_t offset = access->offsets[probe->lane];
    int twin = -1;
    EACH_LANE(lane, access->lanes & (LANE_BIT(probe->lane) - 1))
        twin = access->offsets[lane] == offset ? (int)lane : twin;
    for (size_t at = offset; at < offset + access->size; at++)
        if (stored_byte(access, probe->lane, at) !=
            (twin < 0 ? access->buffer->data[at] : stored_byte(access, (unsigned)twin, at)))
            return false;
    return true;
}

// Where nothing polls, a volatile store is no flag, and spoils an atomic update as a plain one does.
static bool overwrites_update(const Probe *probe, Party earlier) {
    Party later = probe->conflict.later;
    return earlier.kind == SET_ATOMIC_WRITES && later.kind == SET_ATOMIC_WRITES &&
           (earlier.stamp.flags ^ later.stamp.flags) & STAMP_VOLATILE && !warp_program(probe->access->warp)->polls &&
           order_task_of(earlier.stamp.serial) == probe->viewer.task;
}

// For two unordered accesses of which at least one is volatile or atomic.
static bool is_conflict(const Probe *probe, SetKind kind, Stamp stamp, size_t word) {
    Party later = probe->conflict.later;
    bool earlier_is_strong = kind >= SET_ATOMIC_WRITES || stamp.flags & STAMP_VOLATILE;
    bool later_is_strong = later.kind >= SET_ATOMIC_WRITES || later.stamp.flags & STAMP_VOLATILE;
    if (!probe->viewer.task) return !earlier_is_strong;
    if (!earlier_is_strong || !later_is_strong) return true;
    if ((stamp.flags | later.stamp.flags) & STAMP_BLOCK_SCOPE) return stamp.serial != later.stamp.serial;
    if (overwrites_update(probe, (Party){stamp, kind})) return true;
    if (!(stamp.flags & later.stamp.flags & STAMP_VOLATILE) || kind == SET_ATOMIC_READS ||
        later.kind == SET_ATOMIC_READS)
        return false;
    return kind != later.kind || (!is_used_as_flag(probe, word) && !stores_same_value(probe));
}

// The read might have come first, and found nothing there.
static void suspect_unwritten(const Probe *probe, Stamp write) {
    if (write.flags & STAMP_FIRST_WRITE && probe->access && probe->access->kind == ACCESS_READ)
        unwritten_suspect(probe->lane, place_numbered(&executable.places, write.place), write.thread);
}

// Returns whether it found a conflict.
static bool check_set(Probe *probe, SetKind kind, size_t word, unsigned excused_flags) {
    StampSet set = history_set(probe->history, kind, word);
    bool both_atomic = kind >= SET_ATOMIC_WRITES && probe->conflict.later.kind >= SET_ATOMIC_WRITES;
    for (uint32_t i = 0; i < set.count && !(both_atomic && i == ATOMIC_STAMPS_SEEN); i++) {
        Stamp stamp = *stamp_at(set, i);
        if (stamp.flags & excused_flags || order_is_before(&probe->viewer, stamp)) continue;
        suspect_unwritten(probe, stamp);
        if (!is_conflict(probe, kind, stamp, word)) continue;
        if (probe->conflict.later.stamp.place || probe->viewer.task) report(probe, kind, stamp, false);
        return true;
    }
    return false;
}

// Several writers are always writers of one value, so a read that follows any of them gets that value.
static bool follows_a_writer(const Probe *probe, size_t word) {
    StampSet set = history_set(probe->history, SET_WRITES, word);
    for (uint32_t i = set.count; i-- > 0;)
        if (order_is_before(&probe->viewer, *stamp_at(set, i))) return true;
    return set.has_overflowed && probe->viewer.task == order_task_of(set.first->serial);
}

// A thread that has polled a word comes after the atomic writes that it waited for.
static bool follows_a_poll(const Probe *probe, size_t word) {
    if (!probe->viewer.block || !probe->history->sets[SET_ATOMIC_READS].first) return false;
    StampSet set = history_set(probe->history, SET_ATOMIC_READS, word);
    for (uint32_t i = 0; i < set.count; i++) {
        Stamp poll = *stamp_at(set, i);
        if (poll.serial == probe->viewer.serial && order_is_before(&probe->viewer, poll)) return true;
    }
    return false;
}

bool probe_rivals(Probe *probe, size_t word, unsigned rivals, unsigned excused_flags) {
    bool found = false;
    EACH_LANE(kind, rivals) {
        bool only_reads = probe->conflict.later.kind == SET_READS || probe->conflict.later.kind == SET_ATOMIC_READS;
        if (kind == SET_WRITES && only_reads && follows_a_writer(probe, word)) continue;
        bool is_plain = probe->conflict.later.kind < SET_ATOMIC_WRITES;
        if (kind == SET_ATOMIC_WRITES && is_plain && follows_a_poll(probe, word)) continue;
        found |= check_set(probe, kind, word, excused_flags);
    }
    return found;
}

// The word's reads came before this write, or have been reported. A few stay, for later writers of the same value.
static void forget_reads(History *history, size_t word) {
    for (SetKind kind = SET_READS; kind < SET_COUNT; kind += 2) {
        StampSet set = history->sets[kind].first ? history_set(history, kind, word) : (StampSet){0};
        if (set.count > 2) history_clear_many(history, kind, word), set.count = 1;
        for (uint32_t i = 0; i < set.count; i++) stamp_at(set, i)->flags &= ~STAMP_SAW_WRITE & 63;
    }
}

// The stamp of that earlier store is about to go, and with it the sign that the writers do not all agree.
static bool rewrites(const Probe *probe, Stamp old) {
    const Access *access = probe->access;
    Stamp stamp = probe->conflict.later.stamp;
    if (!access || old.serial != stamp.serial || old.thread != stamp.thread || old.time != stamp.time) return false;
    bool differs = old.flags & STAMP_REWROTE;
    for (size_t offset = access->offsets[probe->lane], at = offset; !differs && at < offset + access->size; at++)
        differs = stored_byte(access, probe->lane, at) != access->buffer->data[at];
    return differs;
}

static void check_write(Probe *probe, size_t word) {
    History *history = probe->history;
    Stamp stamp = probe->conflict.later.stamp;
    StampSet writers = probe->rivals & 1U << SET_WRITES ? history_set(history, SET_WRITES, word) : (StampSet){0};
    const Stamp *rival = NULL;
    for (uint32_t i = writers.count; !rival && i-- > 0;)
        if (!order_is_before(&probe->viewer, *stamp_at(writers, i))) rival = stamp_at(writers, i);
    bool rival_rewrote =
        rival && writers.first->flags & STAMP_REWROTE && !order_is_before(&probe->viewer, *writers.first);
    if (rival && !rival_rewrote && stores_same_value(probe)) {
        Stamp twin = *rival;
        if (!probe_rivals(probe, word, probe->rivals & ~(1U << SET_WRITES), STAMP_SAW_WRITE))
            report(probe, SET_WRITES, twin, true);
        history_append(history, SET_WRITES, word, stamp);
        return;
    }
    if (probe->rivals) probe_rivals(probe, word, probe->rivals, 0);
    if (probe->rivals & (1U << SET_READS | 1U << SET_ATOMIC_READS)) forget_reads(history, word);
    if (writers.count && rewrites(probe, *writers.first)) stamp.flags |= STAMP_REWROTE;
    history_replace(history, SET_WRITES, word, stamp);
}

void probe_word(Probe *probe, size_t word) {
    History *history = probe->history;
    SetKind kind = probe->conflict.later.kind;
    if (kind == SET_WRITES) {
        check_write(probe, word);
        return;
    }
    Stamp stamp = probe->conflict.later.stamp;
    if (probe->rivals) probe_rivals(probe, word, probe->rivals, 0);
    // An update whose result is acted on comes after the updates that made that result, even with no fence, and so
    // stands for them. That is why the last block may reset its counter with a plain store.
    if (kind == SET_ATOMIC_WRITES && probe->access->instruction->memory.polls) {
        history_replace(history, kind, word, stamp);
        return;
    }
    if (kind == SET_ATOMIC_WRITES) {
        Stamp *first = &history->sets[kind].first[word];
        first->flags &= ~STAMP_FIRST_WRITE & 63;
    } else if (probe->rivals & 1U << SET_WRITES &&
               history->sets[SET_WRITES].first[word].serial >= probe->viewer.settled) {
        stamp.flags |= STAMP_SAW_WRITE;
    }
    // Contended atomics would make long lists, for races that are hardly ever seen.
    history_add(history, kind, word, &probe->viewer, true,
                kind != SET_READS && probe->ordering == ORDERED_FREELY ? ORDERED_BY_WARPS : probe->ordering, stamp);
}
