// The shadow of a warp's accesses. They are aligned, so a lane's bytes lie in one page.
#include "simulator/checks/unwritten/shadow_page.h"

INLINED bool share_a_page(const Access *access) {
    uint64_t first = access->offsets[lanes_first(access->lanes)], spread = 0;
    if (access->lanes == FULL_MASK)
        ALL_LANES(lane) spread |= access->offsets[lane] ^ first;
    else
        EACH_LANE(lane, access->lanes) spread |= access->offsets[lane] ^ first;
    return spread < SHADOW_PAGE;
}

// A short cut for the usual access to a single page that is written only in part. An idle lane's offset is 0.
INLINED bool are_defined_words(const ShadowPage *page, const Access *access) {
    if (!page_has_bits(page) || access->size != WORD || !page->defined[access->offsets[lanes_first(access->lanes)]])
        return false;
    uint32_t all = UINT32_MAX;
#pragma GCC unroll 32
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) all &= *(const uint32_t *)(page->defined + access->offsets[lane]);
    return all == UINT32_MAX;
}

// This and the next take lanes that share a page, and the page's mask as a constant.
INLINED LaneMask undefined_among(const ShadowMemory *state, const Access *access, LaneMask lanes, size_t mask) {
    const ShadowPage *page = state->pages[access->offsets[lanes_first(lanes)] >> state->shift];
    if (!page_has_bits(page)) return page == PAGE_WRITTEN ? 0 : lanes;
    LaneMask undefined = 0;
    if (access->size % WORD == 0) {
        for (const uint8_t *word = page->defined; word < page->defined + access->size; word += WORD)
            EACH_LANE(lane, lanes)
                undefined |= (LaneMask)(*(const uint32_t *)(word + (access->offsets[lane] & mask)) != UINT32_MAX)
                             << lane;
    } else {
        for (const uint8_t *byte = page->defined; byte < page->defined + access->size; byte++)
            EACH_LANE(lane, lanes) undefined |= (LaneMask)(byte[access->offsets[lane] & mask] != ALL_DEFINED) << lane;
    }
    return undefined;
}

// These two return how many bytes were incomplete.
static inline size_t define_bytes(uint8_t *defined, unsigned size) {
    size_t completed = 0;
    for (unsigned i = 0; i < size; i++) {
        completed += defined[i] != ALL_DEFINED;
        defined[i] = ALL_DEFINED;
    }
    return completed;
}

static inline size_t define_word(uint8_t *defined) {
    uint32_t *word = (uint32_t *)defined;
    if (*word) return *word == UINT32_MAX ? 0 : define_bytes(defined, WORD);
    *word = UINT32_MAX;
    return WORD;
}

INLINED void define_among(ShadowMemory *state, const Access *access, LaneMask lanes, size_t mask) {
    size_t index = access->offsets[lanes_first(lanes)] >> state->shift, completed = 0;
    if (state->pages[index] == PAGE_WRITTEN) return;
    uint8_t *defined = page_open(state, index)->defined;
    if (access->size % WORD == 0) {
        for (uint8_t *word = defined, *end = defined + access->size; word < end; word += WORD)
            EACH_LANE(lane, lanes) completed += define_word(word + (access->offsets[lane] & mask));
    } else {
        EACH_LANE(lane, lanes) completed += define_bytes(defined + (access->offsets[lane] & mask), access->size);
    }
    page_close(state, index, completed);
}

VECTORISED static LaneMask undefined_in_pages(const ShadowMemory *state, const Access *access) {
    if (share_a_page(access)) return undefined_among(state, access, access->lanes, SHADOW_PAGE - 1);
    LaneMask undefined = 0;
    EACH_LANE(lane, access->lanes) undefined |= undefined_among(state, access, LANE_BIT(lane), SHADOW_PAGE - 1);
    return undefined;
}

LaneMask shadow_lanes(const ShadowMemory *state, const Access *access) {
    if (state->shift != SINGLE_PAGE_SHIFT) return undefined_in_pages(state, access);
    return are_defined_words(state->pages[0], access) ? 0 : undefined_among(state, access, access->lanes, SIZE_MAX);
}

VECTORISED static void define_in_pages(ShadowMemory *state, const Access *access) {
    if (share_a_page(access))
        define_among(state, access, access->lanes, SHADOW_PAGE - 1);
    else
        EACH_LANE(lane, access->lanes) define_among(state, access, LANE_BIT(lane), SHADOW_PAGE - 1);
}

void shadow_define_lanes(ShadowMemory *state, const Access *access) {
    if (state->shift != SINGLE_PAGE_SHIFT)
        define_in_pages(state, access);
    else if (!are_defined_words(state->pages[0], access))
        define_among(state, access, access->lanes, SIZE_MAX);
}
