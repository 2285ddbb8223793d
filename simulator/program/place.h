// Lines of the learner's source, on the host and the device alike. A Places table owns them.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

typedef struct {
    const char *file;
    unsigned line;
    uint16_t number; // from 1; stands for the line where a pointer would be too large, as in shadow memory
} SourceLine;

// Equal places are the same pointer.
typedef const SourceLine *Place;
#define NO_PLACE ((Place)NULL)

// A zeroed table is empty.
typedef struct {
    VEC(const char *) foreign_folders; // each ends in a slash
    VEC(Place) by_number;
    void *files, *sites; // tsearch trees
    Arena arena;
} Places;

// Code under this folder is not the learner's.
void places_add_foreign_folder(Places *places, const char *folder);
void places_free(Places *places);
void leave_to_arena(void *node); // for tdestroy, when an arena owns the nodes

// Gives NO_PLACE for line 0 and for a file in a foreign folder, so callers go on to the line that called it.
Place place_at(Places *places, const char *path, unsigned line);

static inline const char *place_file(Place place) {
    return place ? place->file : NULL;
}

static inline unsigned place_line(Place place) {
    return place ? place->line : 0;
}

static inline uint16_t place_number(Place place) {
    return place ? place->number : 0;
}

static inline Place place_numbered(const Places *places, size_t number) {
    return number ? places->by_number.items[number - 1] : NO_PLACE;
}

// A line and column, and the calls that led there. It tells apart two barriers that have the same line.
typedef struct Site {
    Place place;
    unsigned column;
    const struct Site *caller;
} Site;

// Equal sites are the same pointer. A spot with NO_PLACE is its caller's site, which may be NULL.
const Site *site_at(Places *places, Place place, unsigned column, const Site *caller);
