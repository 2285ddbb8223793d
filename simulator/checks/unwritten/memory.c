#include "simulator/checks/unwritten/memory.h"

#include <string.h>

enum { WORD = 4, ALL_DEFINED = 0xff };

static bool starts_defined(const Buffer *buffer) {
    return buffer->is_variable || buffer->kind == BUFFER_LOCAL || buffer->kind == BUFFER_ADOPTED;
}

// A warp's stacks grow as they are used.
static void grow(ShadowMemory *state, size_t size) {
    if (state->defined) {
        state->defined = xrealloc(state->defined, size, 1);
        memset(state->defined + state->size, ALL_DEFINED, size - state->size);
    }
    if (state->taints) {
        size_t had = state->size / WORD + 1, count = size / WORD + 1;
        state->taints = xrealloc(state->taints, count, sizeof(Taint));
        memset(state->taints + had, 0, (count - had) * sizeof(Taint));
    }
    state->size = size;
}

ShadowMemory *shadow_of(const UnwrittenCheck *check, Buffer *buffer, bool create) {
    ShadowMemory *state = note_get(&buffer->notes, check->key);
    if (!state) {
        if (buffer->kind == BUFFER_INTERNAL || buffer->kind == BUFFER_ADOPTED || (starts_defined(buffer) && !create))
            return NULL;
        state = note_set(&buffer->notes, check->key, xmalloc(sizeof *state));
        *state = (ShadowMemory){.size = buffer->size, .incomplete = starts_defined(buffer) ? 0 : buffer->size};
    }
    if (state->size < buffer->size) grow(state, buffer->size);
    return state->incomplete || create ? state : NULL;
}

void shadow_free(void *observer, Buffer *buffer) {
    UnwrittenCheck *check = observer;
    ShadowMemory *state = note_take(&buffer->notes, check->key);
    if (!state) return;
    free(state->defined);
    free(state->taints);
    free(state->baseline);
    free(state);
}

void shadow_reset(const UnwrittenCheck *check, Buffer *buffer) {
    ShadowMemory *state = note_get(&buffer->notes, check->key);
    if (state) shadow_fill(state, 0, state->size, false);
}

static uint8_t *bits_of(ShadowMemory *state) {
    if (!state->defined) {
        state->defined = large_zeroed(state->size);
        if (!state->incomplete) memset(state->defined, ALL_DEFINED, state->size);
    }
    return state->defined;
}

static uint64_t low_bits(unsigned size) {
    return UINT64_MAX >> (64 - 8 * size);
}

Undefined shadow_get(const ShadowMemory *state, size_t offset, unsigned size) {
    uint64_t defined = state->incomplete ? 0 : UINT64_MAX;
    if (state->defined) memcpy(&defined, state->defined + offset, size);
    uint64_t bits = ~defined & low_bits(size);
    if (!bits || !state->taints) return (Undefined){bits, 0};
    return (Undefined){bits, state->taints[(offset + (unsigned)__builtin_ctzll(bits) / 8) / WORD]};
}

void shadow_set(ShadowMemory *state, size_t offset, unsigned size, Undefined value) {
    uint8_t *defined = bits_of(state) + offset;
    if (value.bits && value.taint && !state->taints) state->taints = xcalloc(state->size / WORD + 1, sizeof(Taint));
    for (unsigned i = 0; i < size; i++) {
        uint8_t now = (uint8_t) ~(value.bits >> i * 8);
        state->incomplete += (size_t)(now != ALL_DEFINED) - (defined[i] != ALL_DEFINED);
        defined[i] = now;
        if (now != ALL_DEFINED && state->taints) state->taints[(offset + i) / WORD] = value.taint;
    }
}

VECTORISED static size_t count_incomplete(const uint8_t *defined, size_t bytes) {
    size_t count = 0;
    for (size_t i = 0; i < bytes; i++) count += defined[i] != ALL_DEFINED;
    return count;
}

void shadow_fill(ShadowMemory *state, size_t offset, size_t bytes, bool is_defined) {
    if (!is_defined && state->taints)
        memset(state->taints + offset / WORD, 0, (bytes + WORD - 1) / WORD * sizeof(Taint));
    if (bytes == state->size) {
        free(state->defined);
        state->defined = NULL;
        state->incomplete = is_defined ? 0 : bytes;
        return;
    }
    uint8_t *defined = bits_of(state) + offset;
    state->incomplete += (is_defined ? 0 : bytes) - count_incomplete(defined, bytes);
    memset(defined, is_defined ? ALL_DEFINED : 0, bytes);
}

// The host's writes raise no event, but they show: the word no longer holds what it did.
void shadow_refresh(const UnwrittenCheck *check, Buffer *buffer, size_t offset, size_t bytes) {
    ShadowMemory *state = buffer_host_can_reach(buffer) ? shadow_of(check, buffer, false) : NULL;
    const uint32_t poison = POISON_WORD;
    for (size_t at = offset - offset % WORD; state && state->incomplete && at < offset + bytes; at += WORD) {
        unsigned size = state->size - at < WORD ? (unsigned)(state->size - at) : WORD;
        const void *unwritten = state->baseline ? (const void *)(state->baseline + at) : &poison;
        // Too few bytes could match by chance.
        if (size < WORD || memcmp(buffer->data + at, unwritten, WORD) != 0) shadow_set(state, at, size, (Undefined){0});
    }
}

// A short cut for the usual access to a buffer that is written only in part. An idle lane's offset is 0.
static bool are_defined_words(const uint8_t *defined, const Access *access) {
    if (access->size != WORD) return false;
    uint32_t all = UINT32_MAX;
#pragma GCC unroll 32
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) all &= *(const uint32_t *)(defined + access->offsets[lane]);
    return all == UINT32_MAX;
}

LaneMask shadow_lanes(const ShadowMemory *state, const Access *access) {
    if (!state->defined) return state->incomplete ? access->lanes : 0;
    if (are_defined_words(state->defined, access)) return 0;
    LaneMask lanes = 0;
    if (access->size == WORD) {
        EACH_LANE(lane, access->lanes)
            lanes |= (LaneMask)(*(const uint32_t *)(state->defined + access->offsets[lane]) != UINT32_MAX) << lane;
    } else {
        EACH_LANE(lane, access->lanes) {
            for (unsigned i = 0; i < access->size; i++)
                lanes |= (LaneMask)(state->defined[access->offsets[lane] + i] != ALL_DEFINED) << lane;
        }
    }
    return lanes;
}

void shadow_define_lanes(ShadowMemory *state, const Access *access) {
    uint8_t *defined = bits_of(state);
    if (defined[access->offsets[lanes_first(access->lanes)]] && are_defined_words(defined, access)) return;
    unsigned size = access->size < WORD ? access->size : WORD;
    EACH_LANE(lane, access->lanes) {
        for (size_t at = access->offsets[lane]; at < access->offsets[lane] + access->size; at += size) {
            uint32_t *word = (uint32_t *)(defined + at);
            if (size == WORD && *word == 0) {
                *word = UINT32_MAX;
                state->incomplete -= WORD;
            } else if (size < WORD || *word != UINT32_MAX) {
                shadow_set(state, at, size, (Undefined){0});
            }
        }
    }
}
