// The one growable array. A zeroed VEC is empty; it owns its storage but not what its items point to.
#pragma once

#include <stdlib.h>

#include "base/alloc.h"

#define VEC(Type) \
    struct { \
        Type *items; \
        size_t count, capacity; \
    }

// Only for vec_reserve: it always reallocates.
void *vec_grow(void *items, size_t *capacity, size_t wanted, size_t item_size) __attribute__((returns_nonnull));

// Returns storage with room for `wanted` items, which may have moved.
static inline void *vec_reserve(void *items, size_t *capacity, size_t wanted, size_t item_size) {
    return items && wanted <= *capacity ? items : vec_grow(items, capacity, wanted, item_size);
}

#define VEC_RESERVE(vec, wanted) \
    ((vec)->items = vec_reserve((vec)->items, &(vec)->capacity, (wanted), sizeof(__typeof__(*(vec)->items))))

// The item must not point into the vector itself.
#define VEC_PUSH(vec, ...) (VEC_RESERVE(vec, (vec)->count + 1), (void)((vec)->items[(vec)->count++] = (__VA_ARGS__)))

#define VEC_LAST(vec) ((vec)->items[(vec)->count - 1])

// Declares `item`, a pointer to each item in turn.
#define VEC_EACH(item, vec) \
    for (__typeof__(&*(vec)->items) item = (vec)->items; item && item < (vec)->items + (vec)->count; item++)

#define VEC_SORT(vec, compare) \
    ((vec)->count ? qsort((vec)->items, (vec)->count, sizeof(__typeof__(*(vec)->items)), compare) : (void)0)

#define VEC_FREE(vec) (free((vec)->items), (vec)->items = NULL, (void)((vec)->count = (vec)->capacity = 0))
