// Checks one access against a buffer's history, a word at a time.
//
// A volatile access counts as a relaxed atomic when it serves as a flag. One that only carries data, as in a
// warp-synchronous reduction, needs ordering like any other.
#pragma once

#include "simulator/ordering/conflicts.h"

typedef struct {
    ConflictFinder *finder;
    BufferHistory *history;
    Viewpoint viewpoint;
    SyncStyle style;
    unsigned rivals;      // a bit for each set that may hold a conflict
    const Access *access; // NULL for a copy or the host
    unsigned lane;
    bool may_lack_fence;
    bool has_raced; // beyond storing one value
    Conflict conflict;
} Lookup;

// Whether the set may hold a stamp that is not ordered before the viewpoint.
bool lookup_set_is_live(const Lookup *lookup, SetKind kind);
bool lookup_kinds_may_conflict(const Lookup *lookup, SetKind other, unsigned its_flags);
unsigned lookup_find_rivals(const Lookup *lookup);
// Reports conflicts with these sets, apart from stamps with any of the flags; returns whether there was one.
bool lookup_report_rivals(Lookup *lookup, size_t word, unsigned rivals, unsigned excused_flags);
// The same with the lookup's own rivals, and then leaves its stamp.
void lookup_word(Lookup *lookup, size_t word);

// For an earlier access that nothing orders with the lookup's, where one of the two writes.
bool lookup_is_conflict(const Lookup *lookup, StampedAccess earlier, size_t word);
// Whether this lane stores what is there already, or what a lower lane of the same instruction is about to store.
bool lookup_stores_same_value(const Lookup *lookup);
// Whether more of this grid's threads have stored one value in the word than its list holds.
bool lookup_writers_are_countless(const Lookup *lookup, size_t word);
// An atomic, or a load that goes past the cache, finds its data without a fence, as in NVIDIA's examples.
bool lookup_needs_acquire(const Lookup *lookup);

static inline void lookup_choose_lane(Lookup *lookup, unsigned lane) {
    lookup->lane = lane;
    lookup->viewpoint.thread = warp_thread(lookup->access->warp, lane);
    lookup->conflict.later.stamp.thread = lookup->viewpoint.thread % MAX_BLOCK_THREADS;
    lookup->conflict.offset = lookup->access->offsets[lane];
}

// Made on first use.
static inline BufferHistory *history_of(ConflictFinder *finder, Buffer *buffer) {
    BufferHistory *history = note_get(&buffer->notes, finder->key);
    return history ? history : note_set(&buffer->notes, finder->key, history_new(&finder->lists, buffer->size));
}

// In recall.c. Whether any footprint may be a rival; and whether one is, in these bytes.
bool recall_is_needed(const Lookup *lookup);
bool recall_finds_rival(const Lookup *lookup, size_t offset, size_t bytes);
// These stamp the words in which a footprint is a rival. Call one before finding the lookup's rivals.
void recall_bytes(const Lookup *lookup, size_t offset, size_t bytes);
void recall_lanes(const Lookup *lookup);

// In copies.c.
void look_up_transfer(void *finder, const Transfer *transfer);
