// race and same-value-race: two threads' accesses to one word, one of them a write, that nothing orders.
// Between the grids of two streams, that is missing-sync.
#include <string.h>

#include "simulator/checks/observers.h"
#include "simulator/checks/unwritten/unwritten.h"
#include "simulator/machine/machine.h"
#include "simulator/ordering/lookup.h"

enum { MAX_LOGGED_READS = 2048 };

static Ordering ordering_in(const Program *program) {
    return program->syncs_freely ? ORDERED_FREELY : program->syncs_warps ? ORDERED_BY_WARPS : ORDERED_BY_BARRIERS;
}

// What is left in a shared array's history is from blocks that have gone.
static Viewer view_from(const Access *access) {
    Viewer viewer = order_view_block(access->warp->block);
    if (access->buffer->kind == BUFFER_SHARED) viewer.settled = viewer.serial;
    return viewer;
}

static void replay_log(History *history, const Access *access) {
    Viewer viewer = view_from(access);
    Ordering ordering = ordering_in(warp_program(access->warp));
    VEC_EACH(read, &history->log) {
        history_open(history, SET_READS, read->stamp);
        EACH_LANE(lane, read->lanes) {
            Stamp stamp = read->stamp;
            viewer.thread = stamp.thread = (read->stamp.thread + lane) % MAX_BLOCK_THREADS;
            for (size_t word = read->offsets[lane] >> history->shift;
                 word < history_end_word(history, read->offsets[lane], read->size); word++)
                history_add(history, SET_READS, word, &viewer, false, ordering, stamp);
        }
    }
    history->log.count = 0;
}

static bool is_since_barrier(const BlockOrder *block, uint32_t serial, uint32_t time) {
    return serial == block->serial && time >= block->barrier_time;
}

// Returns whether this access to shared memory went into the log.
static bool use_log(History *history, const Access *access, const BlockOrder *block, const Party *party) {
    const Stamp *newest = history->log.count ? &VEC_LAST(&history->log).stamp : NULL;
    if (newest && !is_since_barrier(block, newest->serial, newest->time)) history->log.count = 0;
    const Sets *writes = &history->sets[SET_WRITES], *updates = &history->sets[SET_ATOMIC_WRITES];
    bool can_wait = party->kind == SET_READS && !is_since_barrier(block, writes->newest_serial, writes->newest_time) &&
                    !is_since_barrier(block, updates->newest_serial, updates->newest_time);
    if (!can_wait || history->log.count == MAX_LOGGED_READS) replay_log(history, access);
    if (!can_wait) return false;
    if (history->log.count == history->log.capacity) VEC_RESERVE(&history->log, history->log.count + 1);
    LoggedRead *read = &history->log.items[history->log.count++];
    read->stamp = party->stamp;
    read->lanes = access->lanes;
    read->size = access->size;
    memcpy(read->offsets, access->offsets, sizeof read->offsets);
    return true;
}

static Party party_of(const Access *access, const BlockOrder *block) {
    const MemoryOp *memory = &access->instruction->memory;
    bool is_volatile = memory->strength == STRENGTH_VOLATILE, reads = access->kind == ACCESS_READ;
    bool is_atomic =
        memory->strength == STRENGTH_ATOMIC || memory->guesses || (is_volatile && (!reads || memory->polls));
    Stamp stamp = {block->serial, block->now, warp_thread(access->warp, 0) % MAX_BLOCK_THREADS, 0,
                   place_number(access->instruction->place)};
    if (is_volatile) stamp.flags = STAMP_VOLATILE;
    if (memory->scope == SCOPE_BLOCK && access->buffer->kind != BUFFER_SHARED) stamp.flags = STAMP_BLOCK_SCOPE;
    return (Party){stamp, is_atomic ? (reads ? SET_ATOMIC_READS : SET_ATOMIC_WRITES) : reads ? SET_READS : SET_WRITES};
}

// Deals with the two commonest cases of an access that has no rivals, and returns the lanes that are neither: a word
// that nothing has touched since this grid began, and one that two of its blocks have read.
static LaneMask stamp_easy_lanes(const Probe *probe) {
    const Access *access = probe->access;
    const Sets *sets = &probe->history->sets[probe->conflict.later.kind];
    unsigned shift = probe->history->shift;
    if (probe->rivals || access->size != 1U << shift || sets->flags_seen & ~(unsigned)STAMP_IS_LIST)
        return access->lanes;
    uint32_t settled = probe->viewer.settled, own_grid = probe->viewer.task->first_serial;
    uint32_t blocks = probe->ordering == ORDERED_FREELY || probe->conflict.later.kind != SET_READS
                          ? 0
                          : probe->viewer.task->serial_count;
    Stamp stamp = probe->conflict.later.stamp;
    unsigned first_thread = stamp.thread;
    LaneMask others = 0;
    EACH_LANE(lane, access->lanes) {
        size_t word = access->offsets[lane] >> shift;
        Stamp *first = &sets->first[word];
        if (first->flags & STAMP_HAS_SECOND) {
            const Stamp *second = &sets->second[word];
            bool is_covered = first->serial != second->serial && first->serial - own_grid < blocks &&
                              second->serial - own_grid < blocks && !second->flags;
            others |= (LaneMask)!is_covered << lane;
        } else if (first->serial < settled) {
            stamp.thread = (first_thread + lane) % MAX_BLOCK_THREADS;
            *first = stamp;
        } else {
            others |= LANE_BIT(lane);
        }
    }
    return others;
}

static void probe_lanes(History *history, const Access *access, Party party) {
    Probe probe = {.history = history,
                   .viewer = view_from(access),
                   .ordering = ordering_in(warp_program(access->warp)),
                   .access = access,
                   .conflict = {.buffer = access->buffer, .size = access->size, .later = party, .warp = access->warp}};
    history_open(history, party.kind, party.stamp);
    probe.rivals = probe_find_rivals(&probe);
    bool is_shared = access->buffer->kind == BUFFER_SHARED;
    LaneMask first_writes = is_shared && access->kind == ACCESS_WRITE ? unwritten_lanes(access) : 0;
    Stamp *stamp = &probe.conflict.later.stamp;
    EACH_LANE(lane, is_shared ? access->lanes : stamp_easy_lanes(&probe)) {
        probe.lane = lane;
        probe.viewer.thread = stamp->thread = (party.stamp.thread + lane) % MAX_BLOCK_THREADS;
        stamp->flags = (party.stamp.flags | (first_writes >> lane & 1 ? STAMP_FIRST_WRITE : 0)) & 63;
        size_t offset = probe.conflict.offset = access->offsets[lane];
        for (size_t word = offset >> history->shift; word < history_end_word(history, offset, access->size); word++)
            probe_word(&probe, word);
    }
}

static void on_access(const Access *access) {
    Buffer *buffer = access->buffer;
    if (buffer->kind == BUFFER_LOCAL || buffer->kind == BUFFER_INTERNAL) return;
    History *history = buffer->notes[NOTE_RACE] ? buffer->notes[NOTE_RACE] : history_of(buffer);
    const BlockOrder *block = access->warp->block->notes[NOTE_ORDER];
    Party party = party_of(access, block);
    if (access->size < 1U << history->shift) history_fit(history, access->size, 0);
    if (buffer->kind != BUFFER_SHARED || !use_log(history, access, block, &party)) probe_lanes(history, access, party);
}

static void on_block_dropped(Block *block) {
    for (size_t i = 0; i < block->grid->program->shared.count; i++) history_free(&block->shared[i]);
}

const Observer race_check = {.access = on_access, .buffer_freed = history_free, .block_dropped = on_block_dropped};
