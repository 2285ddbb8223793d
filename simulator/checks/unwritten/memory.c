#include <string.h>

#include "simulator/checks/unwritten/shadow_page.h"

enum { MOST_SPARE_PAGES = 64 };

static bool is_checked(const Buffer *buffer) {
    return buffer->kind != BUFFER_INTERNAL && buffer->kind != BUFFER_ADOPTED;
}

static bool starts_defined(const Buffer *buffer) {
    return buffer->is_variable || buffer->kind == BUFFER_LOCAL || !is_checked(buffer);
}

// The bytes that any of its pages has room for.
static size_t page_room(const ShadowMemory *state) {
    return page_bytes(state, 0);
}

static size_t taint_count(const ShadowMemory *state) {
    return page_room(state) / WORD + 1;
}

ShadowPage *page_give_bits(ShadowMemory *state, size_t index) {
    ShadowPage *page = state->spare;
    if (page) {
        state->spare = page->next_spare;
        state->spare_count--;
    } else {
        page = xmalloc(sizeof *page + page_room(state));
    }
    bool is_written = state->pages[index] == PAGE_WRITTEN;
    *page = (ShadowPage){.incomplete = is_written ? 0 : page_bytes(state, index)};
    memset(page->defined, is_written ? ALL_DEFINED : 0, page_bytes(state, index));
    return state->pages[index] = page;
}

static void take_bits(ShadowMemory *state, ShadowPage *page) {
    free(page->taints);
    if (state->spare_count == MOST_SPARE_PAGES) {
        free(page);
        return;
    }
    page->next_spare = state->spare;
    state->spare = page;
    state->spare_count++;
}

void page_set_whole(ShadowMemory *state, size_t index, bool is_defined) {
    ShadowPage *page = state->pages[index], *whole = is_defined ? PAGE_WRITTEN : PAGE_UNWRITTEN;
    if (page == whole) return;
    size_t bytes = page_bytes(state, index);
    state->incomplete -= page_has_bits(page) ? page->incomplete : page == PAGE_WRITTEN ? 0 : bytes;
    state->incomplete += is_defined ? 0 : bytes;
    if (page_has_bits(page)) take_bits(state, page);
    state->pages[index] = whole;
}

void page_set_taint(const ShadowMemory *state, ShadowPage *page, size_t at, Taint taint) {
    if (taint && !page->taints) page->taints = xcalloc(taint_count(state), sizeof(Taint));
    if (page->taints) page->taints[at / WORD] = taint;
}

static void free_spare_pages(ShadowMemory *state) {
    for (ShadowPage *page; (page = state->spare); free(page)) state->spare = page->next_spare;
    state->spare_count = 0;
}

// A warp's stacks grow as they are used.
static void grow(ShadowMemory *state, size_t size) {
    if (state->pages[0] == PAGE_UNWRITTEN) page_give_bits(state, 0);
    free_spare_pages(state);
    size_t old_size = state->size, old_taints = taint_count(state);
    state->size = size;
    if (!page_has_bits(state->pages[0])) return;
    ShadowPage *page = state->pages[0] = xrealloc(state->pages[0], sizeof *page + size, 1);
    memset(page->defined + old_size, ALL_DEFINED, size - old_size);
    if (!page->taints) return;
    page->taints = xrealloc(page->taints, taint_count(state), sizeof(Taint));
    memset(page->taints + old_taints, 0, (taint_count(state) - old_taints) * sizeof(Taint));
}

static size_t page_count(size_t size, unsigned shift) {
    return (size >> shift) + 1;
}

static ShadowMemory *shadow_new(const Buffer *buffer) {
    bool is_single = buffer->kind == BUFFER_SHARED || buffer->kind == BUFFER_LOCAL;
    unsigned shift = is_single ? SINGLE_PAGE_SHIFT : SHADOW_PAGE_SHIFT;
    size_t count = page_count(buffer->size, shift);
    ShadowMemory *state = xcalloc(1, sizeof *state + count * sizeof(ShadowPage *));
    *state = (ShadowMemory){.size = buffer->size, .incomplete = buffer->size, .shift = shift};
    for (size_t i = 0; starts_defined(buffer) && i < count; i++) page_set_whole(state, i, true);
    return state;
}

ShadowMemory *shadow_of(const UnwrittenCheck *check, Buffer *buffer, bool create) {
    ShadowMemory *state = note_get(&buffer->notes, check->key);
    if (!state) {
        if (!is_checked(buffer) || (starts_defined(buffer) && !create)) return NULL;
        state = note_set(&buffer->notes, check->key, shadow_new(buffer));
    }
    if (state->size < buffer->size) grow(state, buffer->size);
    return state->incomplete || create ? state : NULL;
}

void shadow_free(void *observer, Buffer *buffer) {
    UnwrittenCheck *check = observer;
    ShadowMemory *state = note_take(&buffer->notes, check->key);
    if (!state) return;
    for (size_t i = 0; i < page_count(state->size, state->shift); i++)
        if (page_has_bits(state->pages[i])) take_bits(state, state->pages[i]);
    free_spare_pages(state);
    free(state->baseline);
    free(state);
}

void shadow_reset(const UnwrittenCheck *check, Buffer *buffer) {
    ShadowMemory *state = note_get(&buffer->notes, check->key);
    if (state) shadow_fill(state, 0, state->size, false);
}

bool unwritten_is_complete(const UnwrittenCheck *check, const Buffer *buffer) {
    const ShadowMemory *state = note_get(&buffer->notes, check->key);
    return state ? !state->incomplete : starts_defined(buffer) || !buffer->size;
}

bool unwritten_is_defined(const UnwrittenCheck *check, const Buffer *buffer, size_t offset, size_t bytes) {
    const ShadowMemory *state = note_get(&buffer->notes, check->key);
    if (!state) return starts_defined(buffer) || !bytes;
    // Stacks may have grown since, by defined bytes.
    if (!state->incomplete || offset >= state->size) return true;
    return shadow_is_defined(state, offset, bytes < state->size - offset ? bytes : state->size - offset);
}

void unwritten_define(UnwrittenCheck *check, Buffer *buffer, size_t offset, size_t bytes) {
    ShadowMemory *state = shadow_of(check, buffer, false);
    if (state) shadow_fill(state, offset, bytes, true);
}

static Undefined get_in_page(const ShadowMemory *state, size_t offset, unsigned size) {
    const ShadowPage *page = state->pages[offset >> state->shift];
    uint64_t all = UINT64_MAX >> (64 - 8 * size), defined = 0;
    if (!page_has_bits(page)) return (Undefined){page == PAGE_WRITTEN ? 0 : all, 0};
    size_t at = offset & page_mask(state);
    memcpy(&defined, page->defined + at, size);
    uint64_t bits = ~defined & all;
    return (Undefined){bits, bits ? page_taint(page, at + (unsigned)__builtin_ctzll(bits) / 8) : 0};
}

Undefined shadow_get(const ShadowMemory *state, size_t offset, unsigned size) {
    unsigned part = (unsigned)page_part(state, offset, size);
    Undefined low = get_in_page(state, offset, part);
    if (part == size) return low;
    Undefined high = get_in_page(state, offset + part, size - part);
    return (Undefined){low.bits | high.bits << 8 * part, low.bits ? low.taint : high.taint};
}

static void set_in_page(ShadowMemory *state, size_t offset, unsigned size, Undefined value) {
    size_t index = offset >> state->shift, at = offset & page_mask(state), completed = 0;
    ShadowPage *page = page_open(state, index);
    for (unsigned i = 0; i < size; i++, at++) {
        uint8_t now = (uint8_t) ~(value.bits >> i * 8);
        completed += (size_t)(now == ALL_DEFINED) - (page->defined[at] == ALL_DEFINED);
        page->defined[at] = now;
        if (now != ALL_DEFINED) page_set_taint(state, page, at, value.taint);
    }
    page_close(state, index, completed);
}

void shadow_set(ShadowMemory *state, size_t offset, unsigned size, Undefined value) {
    unsigned part = (unsigned)page_part(state, offset, size);
    set_in_page(state, offset, part, value);
    if (part < size) set_in_page(state, offset + part, size - part, (Undefined){value.bits >> 8 * part, value.taint});
}
