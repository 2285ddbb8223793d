// Room in a buffer, task, block or warp for what each observer knows about it. The observer owns what it puts there.
#pragma once

#include <stdlib.h>

#include "base/alloc.h"

// From machine_new_note_key. One key serves all four kinds of object.
typedef unsigned NoteKey;

typedef struct {
    void **items;
    unsigned count;
} Notes;

// NULL until it is set.
static inline void *note_get(const Notes *notes, NoteKey key) {
    return key < notes->count ? notes->items[key] : NULL;
}

// Returns the note.
static inline void *note_set(Notes *notes, NoteKey key, void *note) {
    if (key >= notes->count) notes->items = xrealloc(notes->items, key + 1, sizeof *notes->items);
    while (notes->count <= key) notes->items[notes->count++] = NULL;
    return notes->items[key] = note;
}

// Returns the note, and leaves NULL in its place.
static inline void *note_take(Notes *notes, NoteKey key) {
    void *note = note_get(notes, key);
    if (note) notes->items[key] = NULL;
    return note;
}
