// The shadow of ranges of bytes, a page at a time.
#include <string.h>

#include "simulator/checks/unwritten/shadow_page.h"

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

// Whether all these bytes have the value.
static inline bool all_are(const uint8_t *defined, size_t bytes, uint8_t value) {
    if (bytes == WORD) return memcmp(defined, &(uint32_t){value * 0x01010101U}, WORD) == 0;
    return defined[0] == value && memcmp(defined, defined + 1, bytes - 1) == 0;
}

VECTORISED static size_t count_each_incomplete(const uint8_t *defined, size_t bytes) {
    uint32_t count = 0;
    for (size_t i = 0; i < bytes; i++) count += defined[i] != ALL_DEFINED;
    return count;
}

static inline size_t count_incomplete(const uint8_t *defined, size_t bytes) {
    return all_are(defined, bytes, 0) ? bytes : count_each_incomplete(defined, bytes);
}

static inline void fill_in_page(ShadowMemory *state, size_t offset, size_t bytes, bool is_defined) {
    size_t index = offset >> state->shift, at = offset & page_mask(state);
    if (state->pages[index] == (is_defined ? PAGE_WRITTEN : PAGE_UNWRITTEN)) return;
    if (!at && bytes == page_bytes(state, index)) {
        page_set_whole(state, index, is_defined);
        return;
    }
    ShadowPage *page = page_open(state, index);
    size_t completed = count_incomplete(page->defined + at, bytes) - (is_defined ? 0 : bytes);
    memset(page->defined + at, is_defined ? ALL_DEFINED : 0, bytes);
    if (!is_defined && page->taints)
        memset(page->taints + at / WORD, 0, ((at + bytes - 1) / WORD - at / WORD + 1) * sizeof(Taint));
    page_close(state, index, completed);
}

__attribute__((flatten)) void shadow_fill(ShadowMemory *state, size_t offset, size_t bytes, bool is_defined) {
    for (size_t end = offset + bytes, part; offset < end; offset += part) {
        part = page_part(state, offset, end - offset);
        fill_in_page(state, offset, part, is_defined);
    }
}

bool shadow_is_defined(const ShadowMemory *state, size_t offset, size_t bytes) {
    for (size_t end = offset + bytes, part; offset < end; offset += part) {
        part = page_part(state, offset, end - offset);
        const ShadowPage *page = state->pages[offset >> state->shift];
        if (page == PAGE_WRITTEN) continue;
        if (page == PAGE_UNWRITTEN || !all_are(page->defined + (offset & page_mask(state)), part, ALL_DEFINED))
            return false;
    }
    return true;
}

bool shadow_is_untouched(const ShadowMemory *state, size_t offset, size_t bytes) {
    for (size_t index = offset >> state->shift; index <= (offset + bytes - 1) >> state->shift; index++)
        if (state->pages[index] != PAGE_UNWRITTEN) return false;
    return true;
}

// Both ranges lie in one page.
static void copy_in_page(ShadowMemory *to, size_t to_offset, const ShadowMemory *from, size_t from_offset,
                         size_t bytes) {
    const ShadowPage *source = from->pages[from_offset >> from->shift];
    if (!page_has_bits(source)) {
        fill_in_page(to, to_offset, bytes, source == PAGE_WRITTEN);
        return;
    }
    size_t index = to_offset >> to->shift, to_at = to_offset & page_mask(to), from_at = from_offset & page_mask(from);
    ShadowPage *page = page_open(to, index);
    size_t were_incomplete = count_incomplete(page->defined + to_at, bytes);
    for (size_t done = 0; (source->taints || page->taints) && done < bytes; done++) {
        size_t i = source == page && to_at > from_at ? bytes - 1 - done : done;
        if (source->defined[from_at + i] != ALL_DEFINED)
            page_set_taint(to, page, to_at + i, page_taint(source, from_at + i));
    }
    memmove(page->defined + to_at, source->defined + from_at, bytes);
    page_close(to, index, were_incomplete - count_incomplete(page->defined + to_at, bytes));
}

// As many of the bytes before `end` as lie in the page of the last.
static size_t part_before(const ShadowMemory *state, size_t end, size_t bytes) {
    return smaller(((end - 1) & page_mask(state)) + 1, bytes);
}

void shadow_copy(ShadowMemory *to, size_t to_offset, const ShadowMemory *from, size_t from_offset, size_t bytes) {
    bool goes_backward = to == from && to_offset > from_offset;
    for (size_t left = bytes, part; left; left -= part) {
        size_t done = bytes - left;
        part = goes_backward ? part_before(to, to_offset + left, part_before(from, from_offset + left, left))
                             : page_part(to, to_offset + done, page_part(from, from_offset + done, left));
        size_t start = goes_backward ? left - part : done;
        copy_in_page(to, to_offset + start, from, from_offset + start, part);
    }
}

// In these two, no baseline stands for poison.
VECTORISED static size_t count_changed(const uint32_t *words, const uint32_t *baseline, size_t count) {
    uint32_t changed = 0;
    if (baseline)
        for (size_t i = 0; i < count; i++) changed += words[i] != baseline[i];
    else
        for (size_t i = 0; i < count; i++) changed += words[i] != POISON_WORD;
    return changed;
}

VECTORISED static void define_changed(uint32_t *restrict defined, const uint32_t *words, const uint32_t *baseline,
                                      size_t count) {
    if (baseline)
        for (size_t i = 0; i < count; i++) defined[i] |= -(uint32_t)(words[i] != baseline[i]);
    else
        for (size_t i = 0; i < count; i++) defined[i] |= -(uint32_t)(words[i] != POISON_WORD);
}

// Takes whole words.
static void refresh_in_page(ShadowMemory *state, const uint8_t *data, size_t offset, size_t bytes) {
    size_t index = offset >> state->shift;
    if (state->pages[index] == PAGE_WRITTEN) return;
    const uint32_t *words = (const uint32_t *)(data + offset);
    const uint32_t *baseline = state->baseline ? (const uint32_t *)(state->baseline + offset) : NULL;
    size_t changed = count_changed(words, baseline, bytes / WORD);
    if (changed == bytes / WORD) {
        fill_in_page(state, offset, bytes, true);
    } else if (changed) {
        uint8_t *defined = page_open(state, index)->defined + (offset & page_mask(state));
        size_t were_incomplete = count_incomplete(defined, bytes);
        define_changed((uint32_t *)defined, words, baseline, bytes / WORD);
        page_close(state, index, were_incomplete - count_incomplete(defined, bytes));
    }
}

// The host's writes raise no event, but they show: the word no longer holds what it did.
void shadow_refresh(const UnwrittenCheck *check, Buffer *buffer, size_t offset, size_t bytes) {
    ShadowMemory *state = bytes && buffer_host_can_reach(buffer) ? shadow_of(check, buffer, false) : NULL;
    if (!state) return;
    size_t whole_words = state->size - state->size % WORD, end = smaller(round_up(offset + bytes, WORD), whole_words);
    for (size_t at = offset - offset % WORD, part; at < end; at += part) {
        part = page_part(state, at, end - at);
        refresh_in_page(state, buffer->data, at, part);
    }
    // Too few bytes could match by chance.
    if (offset + bytes > whole_words) shadow_fill(state, whole_words, state->size % WORD, true);
}
