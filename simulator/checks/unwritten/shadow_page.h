// The pages of a ShadowMemory, for the three files that make it up.
#pragma once

#include "simulator/checks/unwritten/memory.h"

enum { WORD = 4, ALL_DEFINED = 0xff };
// So large that every offset is in page 0.
enum { SINGLE_PAGE_SHIFT = 63 };

struct ShadowPage {
    size_t incomplete; // bytes with an undefined bit
    Taint *taints;     // for each word; NULL while all are 0
    ShadowPage *next_spare;
    uint8_t defined[]; // a bit for each bit
};

// What `pages` holds for a page without bits. The first is 0, so that a new table costs nothing.
#define PAGE_UNWRITTEN ((ShadowPage *)0)
#define PAGE_WRITTEN ((ShadowPage *)1)

static inline bool page_has_bits(const ShadowPage *page) {
    return (uintptr_t)page > (uintptr_t)PAGE_WRITTEN;
}

// An offset's bits within its page.
static inline size_t page_mask(const ShadowMemory *state) {
    return ((size_t)1 << state->shift) - 1;
}

// As many of these bytes as lie in the page of the first.
static inline size_t page_part(const ShadowMemory *state, size_t offset, size_t bytes) {
    size_t room = page_mask(state) - (offset & page_mask(state)) + 1;
    return bytes < room ? bytes : room;
}

static inline size_t page_bytes(const ShadowMemory *state, size_t index) {
    size_t start = index << state->shift;
    return page_part(state, start, state->size - start);
}

ShadowPage *page_give_bits(ShadowMemory *state, size_t index);
// To change a page's bits, open it, change them, and close it with the count of bytes that became complete, less those
// that ceased to be. Closing may take the bits away.
static inline ShadowPage *page_open(ShadowMemory *state, size_t index) {
    return page_has_bits(state->pages[index]) ? state->pages[index] : page_give_bits(state, index);
}
void page_set_whole(ShadowMemory *state, size_t index, bool is_defined);
static inline void page_close(ShadowMemory *state, size_t index, size_t completed) {
    ShadowPage *page = state->pages[index];
    state->incomplete -= completed;
    page->incomplete -= completed;
    if (!page->incomplete && state->shift != SINGLE_PAGE_SHIFT) page_set_whole(state, index, true);
}

// Of the word at this offset within an open page.
void page_set_taint(const ShadowMemory *state, ShadowPage *page, size_t at, Taint taint);
static inline Taint page_taint(const ShadowPage *page, size_t at) {
    return page->taints ? page->taints[at / WORD] : 0;
}
