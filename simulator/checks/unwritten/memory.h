// Which bits of a buffer are defined. Variables and stacks start out so, and the rest with none.
//
// They are kept by page: a page is all unwritten, all written, or has bits of its own until it is complete. A shared
// array or a warp's stacks is one page, however large, and keeps its bits. memory.c has the pages and single values,
// memory_lanes.c a warp's accesses, and memory_ranges.c what copies and the host do.
#pragma once

#include "simulator/checks/unwritten/registers.h"

enum { SHADOW_PAGE_SHIFT = 12, SHADOW_PAGE = 1 << SHADOW_PAGE_SHIFT };

typedef struct ShadowPage ShadowPage;

typedef struct {
    size_t size;
    size_t incomplete; // bytes with an undefined bit
    uint8_t *baseline; // for memory that the host can write unseen: what it held unwritten, or NULL for poison
    PartialFill fill;
    unsigned shift;    // from an offset to its page
    ShadowPage *spare; // a list of those that are ready for use again
    unsigned spare_count;
    ShadowPage *pages[]; // see shadow_page.h
} ShadowMemory;

// NULL for a buffer that is all defined; with `create`, only for one that is never checked.
ShadowMemory *shadow_of(const UnwrittenCheck *check, Buffer *buffer, bool create);
void shadow_free(void *observer, Buffer *buffer);
// Makes all of it unwritten again.
void shadow_reset(const UnwrittenCheck *check, Buffer *buffer);

// These two take up to eight bytes.
Undefined shadow_get(const ShadowMemory *state, size_t offset, unsigned size);
void shadow_set(ShadowMemory *state, size_t offset, unsigned size, Undefined value);

void shadow_fill(ShadowMemory *state, size_t offset, size_t bytes, bool is_defined);
// As memmove.
void shadow_copy(ShadowMemory *to, size_t to_offset, const ShadowMemory *from, size_t from_offset, size_t bytes);
// Takes note of what the host has written in these bytes.
void shadow_refresh(const UnwrittenCheck *check, Buffer *buffer, size_t offset, size_t bytes);
bool shadow_is_defined(const ShadowMemory *state, size_t offset, size_t bytes);
// Whether the pages of these bytes are known to be all unwritten, and without taint. It does not look at their bits.
bool shadow_is_untouched(const ShadowMemory *state, size_t offset, size_t bytes);

// The lanes with any undefined bit in their bytes.
LaneMask shadow_lanes(const ShadowMemory *state, const Access *access);
void shadow_define_lanes(ShadowMemory *state, const Access *access);
