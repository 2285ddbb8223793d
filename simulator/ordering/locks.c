#include "simulator/ordering/locks.h"

#include <string.h>

// These bound the memory and the time. Past them a race may be missed, but none is invented.
enum { MAX_RECORDS = 1 << 16, MAX_EARLY_ACCESSES = 1 << 10 };
enum { WORD_BYTES = 4 };

// An access, and the lock that it was made under, or 0.
typedef struct Touch {
    StampedAccess access;
    uint64_t lock;
    uint8_t bytes; // a bit for each of the word's
    bool is_indirect;
    Acquisition acquisition; // of what other blocks did under the lock
    Place taken_at;
    struct Touch *next;
} Touch;

typedef struct {
    Touch *touches;
    bool is_signal;         // its value may depend on the order of taking a lock, or be a flag's
    bool steers_under_lock; // a holder's course depended on it
    bool is_lock, is_held;
    uint64_t free_value, held_value;
} Word;

// One thread's hold on a lock.
typedef struct {
    uint64_t lock;
    Place taken_at;
    Acquisition acquisition;
    const Instruction *failed_take; // while it waits
    Conflict unreleased;            // with an earlier holder, until a fence covers it; else its buffer is NULL
} Hold;

typedef struct {
    unsigned holders, waiters;
    uint64_t held;        // the exclusive or of its threads' locks
    uint64_t shared_lock; // that one thread holds for all, since they met
    bool has_locked;
    bool has_learnt; // it has read what may depend on the order
    bool has_met;    // in a way that may decide which of its threads takes a lock first
} BlockLocks;

typedef struct {
    bool order_matters;
    bool has_lock, is_full;
    bool addresses_vary;     // the order decides where indirect accesses go, as in a queue, but nothing else
    uint64_t early_accesses; // by warps, plain, and before their block came to a lock: most of a kernel's work
    Map words, holds, blocks;
    Arena arena;
} GridLocks;

// One lane's access.
typedef struct {
    Lookup *lookup;
    GridLocks *grid;
    BlockLocks *block;
    Hold *hold;
} Locker;

static void *record_at(GridLocks *grid, Map *map, uint64_t key, size_t size) {
    MapValue *known = map_at(map, key);
    if (!known->pointer) known->pointer = arena_alloc(&grid->arena, size);
    grid->is_full |= map->count > MAX_RECORDS;
    grid->order_matters |= grid->is_full;
    return known->pointer;
}

// NULL unless the search goes on in this grid.
static GridLocks *grid_of(const ConflictFinder *finder, const Block *block) {
    if (!block->grid->program->may_lock) return NULL;
    Notes *notes = &block->grid->task->notes;
    GridLocks *grid = note_get(notes, finder->key);
    if (!grid) grid = note_set(notes, finder->key, xcalloc(1, sizeof *grid));
    return grid->order_matters ? NULL : grid;
}

static BlockLocks *block_of(GridLocks *grid, uint32_t serial) {
    return record_at(grid, &grid->blocks, serial, sizeof(BlockLocks));
}

// Taking and freeing

static void take(const Locker *locker, uint64_t location, Word *word, uint64_t value) {
    const Instruction *instruction = locker->lookup->access->instruction;
    const MemoryOp *memory = &instruction->memory;
    Acquisition acquisition = !memory->acquires              ? NOT_ACQUIRED
                              : memory->scope == SCOPE_BLOCK ? ACQUIRED_FOR_BLOCK_ONLY
                                                             : ACQUIRED;
    locker->block->waiters -= locker->hold->failed_take != NULL;
    *locker->hold = (Hold){.lock = location, .taken_at = instruction->place, .acquisition = acquisition};
    locker->grid->has_lock = true;
    word->is_lock = word->is_held = locker->block->has_locked = true;
    word->held_value = value;
    locker->block->holders++;
    locker->block->held ^= location;
}

// Returns false if this exchange or compare-and-swap is no plain attempt to take a lock.
static bool try_to_take(const Locker *locker, uint64_t location, Word *word) {
    const Access *access = locker->lookup->access;
    const Instruction *instruction = access->instruction;
    unsigned lane = locker->lookup->lane;
    Hold *hold = locker->hold;
    if (hold->lock || word->is_signal || (hold->failed_take && hold->failed_take != instruction)) return false;

    // A lower lane of this instruction may have taken it, though memory does not show that yet.
    uint64_t old = word->is_held ? word->held_value : 0, mask = UINT64_MAX >> (64 - 8 * access->size);
    if (!word->is_held) memcpy(&old, access->buffer->data + access->offsets[lane], access->size);
    bool swaps = instruction->memory.replaces || (warp_read(access->warp, instruction, 1, lane) & mask) == old;
    uint64_t value = swaps ? warp_read(access->warp, instruction, instruction->source_count - 1U, lane) & mask : old;
    if (word->is_held) {
        locker->block->waiters += !hold->failed_take;
        hold->failed_take = instruction;
        return value == old;
    }
    if (value == old || locker->block->shared_lock || (word->is_lock && old != word->free_value)) return false;
    word->free_value = old;
    take(locker, location, word, value);
    return true;
}

static void free_lock(const Locker *locker, Word *word) {
    Hold *hold = locker->hold;
    if (hold->unreleased.buffer && !locker->block->shared_lock)
        NOTIFY(&locker->lookup->finder->conflicts, &hold->unreleased);
    word->is_held = false;
    locker->block->holders--;
    locker->block->held ^= hold->lock;
    locker->block->shared_lock = 0;
    *hold = (Hold){0};
}

// Other accesses

static bool is_write(StampedAccess access) {
    return access.kind == SET_WRITES || access.kind == SET_ATOMIC_WRITES;
}

// Whether the two would conflict, but for the order in which a lock was taken.
static bool could_conflict(const Locker *locker, const Touch *earlier, const Touch *later) {
    const Lookup *lookup = locker->lookup;
    Stamp stamp = earlier->access.stamp;
    if (!(earlier->bytes & later->bytes) || (!is_write(earlier->access) && !is_write(later->access))) return false;
    if (locker->grid->addresses_vary && (earlier->is_indirect || later->is_indirect)) return false;
    if (stamp.serial == lookup->viewpoint.serial && locker->block->has_met) return false;
    return !order_is_before_without_flags(&lookup->viewpoint, stamp) && order_is_before(&lookup->viewpoint, stamp) &&
           lookup_is_conflict(lookup, earlier->access, lookup->conflict.offset >> lookup->history->shift);
}

// Under one lock, the earlier thread needed to acquire in case it came second, and the later one needs to release.
static void compare(const Locker *locker, const Touch *earlier, const Touch *later) {
    ConflictFinder *finder = locker->lookup->finder;
    Conflict conflict = locker->lookup->conflict;
    conflict.earlier = earlier->access;
    if (!later->lock || later->lock != earlier->lock) {
        conflict.needs_other_order = true;
        NOTIFY(&finder->conflicts, &conflict);
        return;
    }
    bool is_same_block = earlier->access.stamp.serial == later->access.stamp.serial;
    if (!is_same_block || !locker->hold->unreleased.buffer) {
        locker->hold->unreleased = conflict;
        locker->hold->unreleased.lacks_release = true;
    }
    if (earlier->acquisition == ACQUIRED || (earlier->acquisition == ACQUIRED_FOR_BLOCK_ONLY && is_same_block)) return;
    if (!is_write(later->access) && later->access.stamp.flags & STAMP_VOLATILE) return;
    conflict.earlier = later->access;
    conflict.later = earlier->access;
    conflict.warp = NULL;
    NOTIFY(&finder->missing_fences, &(MissingFence){&conflict, earlier->acquisition, earlier->taken_at});
}

static bool is_by_one_thread(const Touch *a, const Touch *b) {
    return a->access.stamp.serial == b->access.stamp.serial && a->access.stamp.thread == b->access.stamp.thread;
}

static bool is_alike(const Touch *a, const Touch *b) {
    return a->access.stamp.place == b->access.stamp.place && a->access.kind == b->access.kind && a->lock == b->lock &&
           a->bytes == b->bytes;
}

// Of accesses that are alike, a word keeps those of the first thread and of the latest.
static void remember(GridLocks *grid, Word *word, Touch touch) {
    Touch **link = &word->touches;
    for (unsigned alike = 0; *link; link = &(*link)->next) {
        if (!is_alike(*link, &touch) || (!alike++ && !is_by_one_thread(*link, &touch))) continue;
        touch.next = (*link)->next;
        **link = touch;
        return;
    }
    *link = arena_copy(&grid->arena, &touch, sizeof touch);
}

// Stores of one value are no race, and a read after either gets that value.
static void forget_writes(Word *word) {
    for (Touch *touch = word->touches; touch; touch = touch->next)
        if (is_write(touch->access)) touch->bytes = 0;
}

static void touch_word(const Locker *locker, Word *word, uint8_t bytes) {
    const Lookup *lookup = locker->lookup;
    const MemoryOp *memory = &lookup->access->instruction->memory;
    const Hold *hold = locker->hold;
    uint64_t shared_lock = locker->block->shared_lock;
    Touch touch = {.access = lookup->conflict.later,
                   .lock = hold->lock ? hold->lock : shared_lock,
                   .bytes = bytes,
                   .is_indirect = memory->is_indirect,
                   .acquisition = lookup_needs_acquire(lookup) && !shared_lock ? hold->acquisition : ACQUIRED,
                   .taken_at = hold->taken_at};
    bool writes = is_write(touch.access), is_strong = memory->strength != STRENGTH_PLAIN;
    if (lookup_stores_same_value(lookup)) {
        forget_writes(word);
    } else {
        for (const Touch *earlier = word->touches; earlier; earlier = earlier->next) {
            if (could_conflict(locker, earlier, &touch)) compare(locker, earlier, &touch);
            if (writes && !is_write(earlier->access) && is_by_one_thread(earlier, &touch)) touch.acquisition = ACQUIRED;
        }
        remember(locker->grid, word, touch);
    }
    locker->block->has_learnt |= lookup->access->kind != ACCESS_WRITE && (touch.lock || word->is_signal);
    word->is_signal |= writes && (is_strong || locker->block->has_locked);
    word->steers_under_lock |= memory->steers && touch.lock;
    GridLocks *grid = locker->grid;
    grid->addresses_vary |= (memory->steers && word->is_signal) || (writes && word->steers_under_lock);
    grid->order_matters |= word->is_lock || (memory->steers && is_strong) ||
                           (grid->addresses_vary && warp_program(lookup->access->warp)->branches_on_data);
}

static Word *word_at(const Locker *locker, size_t offset) {
    const Lookup *lookup = locker->lookup;
    uint64_t location = order_location(lookup->viewpoint.block, lookup->access->buffer, offset - offset % WORD_BYTES);
    return record_at(locker->grid, &locker->grid->words, location, sizeof(Word));
}

static void look_up_lane(const Locker *locker) {
    const Access *access = locker->lookup->access;
    size_t offset = locker->lookup->conflict.offset;
    uint64_t location = order_location(locker->lookup->viewpoint.block, access->buffer, offset);
    if (location == locker->hold->lock && access->kind != ACCESS_READ) {
        free_lock(locker, word_at(locker, offset));
    } else if (atomic_may_take_lock(access->instruction)) {
        locker->grid->order_matters |= !try_to_take(locker, location, word_at(locker, offset));
    } else if (locker->hold->failed_take) {
        locker->grid->order_matters = true; // it acts on finding the lock held
    } else {
        uint8_t bytes = access->size < WORD_BYTES ? (uint8_t)(((1U << access->size) - 1) << offset % WORD_BYTES) : 15;
        for (size_t at = offset; at < offset + access->size; at += WORD_BYTES)
            touch_word(locker, word_at(locker, at), bytes);
    }
}

void locks_look_up(Lookup *lookup) {
    const Access *access = lookup->access;
    GridLocks *grid = grid_of(lookup->finder, access->warp->block);
    if (!grid) return;
    uint32_t serial = lookup->viewpoint.serial;
    Locker locker = {lookup, grid, block_of(grid, serial), NULL};
    bool is_early =
        !locker.block->has_locked && !locker.block->waiters && access->instruction->memory.strength == STRENGTH_PLAIN;
    if (is_early && grid->early_accesses++ >= MAX_EARLY_ACCESSES) return;
    EACH_LANE(lane, access->lanes) {
        if (grid->order_matters) return;
        lookup_choose_lane(lookup, lane);
        locker.hold = record_at(grid, &grid->holds, order_key(serial, lookup->viewpoint.thread), sizeof(Hold));
        look_up_lane(&locker);
    }
}

// The decoder follows a value into local memory only at a fixed address, so this one may go on to steer unseen.
void locks_note_local(ConflictFinder *finder, const Access *access) {
    if (access->kind == ACCESS_READ || access->instruction->sources[0] < 0) return;
    GridLocks *grid = grid_of(finder, access->warp->block);
    if (grid && block_of(grid, order_of_block(finder->hb, access->warp->block)->serial)->has_learnt)
        grid->order_matters = true;
}

// Events

static void on_fence(void *state, const Step *step) {
    const ConflictFinder *finder = state;
    const GridLocks *grid = grid_of(finder, step->warp->block);
    if (!grid) return;
    uint32_t serial = order_of_block(finder->hb, step->warp->block)->serial;
    bool is_for_block = step->instruction->fence.scope == SCOPE_BLOCK;
    EACH_LANE(lane, step->lanes) {
        const MapValue *known = map_find(&grid->holds, order_key(serial, warp_thread(step->warp, lane)));
        Hold *hold = known ? known->pointer : NULL;
        if (!hold) continue;
        if (step->instruction->fence.acquires && hold->acquisition != ACQUIRED)
            hold->acquisition = is_for_block ? ACQUIRED_FOR_BLOCK_ONLY : ACQUIRED;
        if (!is_for_block || hold->unreleased.earlier.stamp.serial == serial) hold->unreleased.buffer = NULL;
    }
}

// Threads that meet a holder may work under its lock. A meeting that `orders_memory` shows in their stamps' times.
static void meet(const ConflictFinder *finder, const Block *block, bool orders_memory) {
    GridLocks *grid = grid_of(finder, block);
    if (!grid) return;
    BlockLocks *locks = block_of(grid, order_of_block(finder->hb, block)->serial);
    grid->order_matters |= locks->waiters || locks->holders > 1;
    locks->shared_lock = locks->held;
    locks->has_met |= locks->holders || !orders_memory;
}

static void on_barrier(void *finder, const BarrierPass *pass) {
    meet(finder, pass->block, pass->whole_block);
}

static void on_barrier_arrival(void *finder, const Step *step) {
    meet(finder, step->warp->block, false);
}

static void on_exchange(void *finder, const Exchange *exchange) {
    meet(finder, exchange->warp->block,
         exchange->instructions[lanes_first(exchange->lanes)]->exchange.kind == EXCHANGE_SYNC);
}

static void on_task_finished(void *state, Task *task) {
    ConflictFinder *finder = state;
    GridLocks *grid = note_take(&task->notes, finder->key);
    if (!grid) return;
    finder->gave_up_on_locks |= grid->has_lock && grid->is_full;
    map_free(&grid->words);
    map_free(&grid->holds);
    map_free(&grid->blocks);
    arena_free(&grid->arena);
    free(grid);
}

const Observer locks_observer = {.fence = on_fence,
                                 .barrier = on_barrier,
                                 .barrier_arrival = on_barrier_arrival,
                                 .exchange = on_exchange,
                                 .task_finished = on_task_finished};
