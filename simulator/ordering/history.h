// The accesses to each word of a buffer that a later one could still race with.
//
// A word has a set of stamps for each kind of access. A stamp goes when a later access of its kind is ordered after
// it, and is not kept when two others already stand for it: nothing can be ordered after both of them and not after
// it. So most sets hold one or two stamps; only fences, __syncwarp and concurrent grids make lists.
#pragma once

#include "simulator/ordering/footprint.h"

enum {
    STAMP_VOLATILE = 1,
    STAMP_BLOCK_SCOPE = 2,
    STAMP_SAW_WRITE = 4,   // a read of what the present writers wrote
    STAMP_REWROTE = 4,     // a write whose thread had stored another value since it last synchronised
    STAMP_FIRST_WRITE = 8, // the word of shared memory held nothing before it
    STAMP_KEPT_VALUE = 8,  // a library stored what the word of global memory held already
    // How a set is stored.
    STAMP_HAS_SECOND = 16,
    STAMP_IS_LIST = 32,
};

typedef struct {
    Stamp *first, *second; // for each word; NULL until needed
    uint32_t newest_serial, newest_time;
    unsigned flags_seen;
} StampSets;

// Reads of shared memory that are not in the sets yet. If nothing writes before the next barrier they never need be.
typedef struct {
    Stamp stamp; // of lane 0
    LaneMask lanes;
    uint32_t size;
    uint32_t offsets[WARP_SIZE];
} LoggedRead;

typedef struct {
    VEC(Stamp) stamps;
    uint32_t overwritten;
} StampList;

// The sets of more than two stamps, of all buffers. A `second` with STAMP_IS_LIST has an index in place of a serial.
typedef struct {
    VEC(StampList) all;
    VEC(uint32_t) spare;
    size_t stamp_count;
} StampLists;

typedef struct {
    StampLists *lists;
    size_t size;
    unsigned shift; // a word is 4 bytes until something touches less
    StampSets sets[SET_COUNT];
    VEC(LoggedRead) log;
    Footprints footprints; // accesses that are not in the sets, the oldest first
    uint32_t newest_footprint;
} BufferHistory;

BufferHistory *history_new(StampLists *lists, size_t size);
void history_free(BufferHistory *history);
// Shows the sweep every serial that is stored here.
void history_sweep(BufferHistory *history, SerialSweep *sweep);
// Makes words small enough for these bytes to be whole ones.
void history_fit(BufferHistory *history, size_t offset, size_t bytes);

static inline size_t history_end_word(const BufferHistory *history, size_t offset, size_t bytes) {
    return ((offset + bytes - 1) >> history->shift) + 1;
}

// One word's set.
typedef struct {
    Stamp *first, *rest;
    uint32_t count;
    bool has_overflowed; // so some stamps are lost
} StampSet;

StampSet history_many(const BufferHistory *history, SetKind kind, size_t word);
static inline StampSet history_set(const BufferHistory *history, SetKind kind, size_t word) {
    Stamp *first = &history->sets[kind].first[word];
    return first->flags & STAMP_HAS_SECOND ? history_many(history, kind, word)
                                           : (StampSet){first, NULL, first->serial != 0, false};
}
static inline Stamp *stamp_at(StampSet set, uint32_t index) {
    return index ? &set.rest[index - 1] : set.first;
}

// What can order one thread's access and not another's.
typedef enum { ORDERED_BY_BARRIERS, ORDERED_BY_WARPS, ORDERED_FREELY } SyncStyle;

// Call before adding stamps of this kind.
void history_open(BufferHistory *history, SetKind kind, Stamp stamp);
// Without `is_current`, the viewpoint has moved on since the stamp, and only its earlier stamps are known to come
// first.
void history_add(BufferHistory *history, SetKind kind, size_t word, const Viewpoint *viewpoint, bool is_current,
                 SyncStyle style, Stamp stamp);
void history_append(BufferHistory *history, SetKind kind, size_t word, Stamp stamp);
void history_clear_many(BufferHistory *history, SetKind kind, size_t word);
static inline void history_replace(BufferHistory *history, SetKind kind, size_t word, Stamp stamp) {
    if (history->sets[kind].first[word].flags & STAMP_HAS_SECOND) history_clear_many(history, kind, word);
    history->sets[kind].first[word] = stamp;
}
