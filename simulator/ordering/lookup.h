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
    Conflict conflict;
} Lookup;

// Whether the set may hold a stamp that is not ordered before the viewpoint.
bool lookup_set_is_live(const Lookup *lookup, SetKind kind);
unsigned lookup_find_rivals(const Lookup *lookup);
// Reports conflicts with these sets, apart from stamps with any of the flags; returns whether there was one.
bool lookup_report_rivals(Lookup *lookup, size_t word, unsigned rivals, unsigned excused_flags);
// The same with the lookup's own rivals, and then leaves its stamp.
void lookup_word(Lookup *lookup, size_t word);

// Made on first use.
static inline BufferHistory *history_of(ConflictFinder *finder, Buffer *buffer) {
    BufferHistory *history = note_get(&buffer->notes, finder->key);
    return history ? history : note_set(&buffer->notes, finder->key, history_new(&finder->lists, buffer->size));
}

// In copies.c.
void look_up_transfer(void *finder, const Transfer *transfer);
