// Making an access, for the machine and for an Interceptor.
#pragma once

#include <string.h>

#include "simulator/machine/events.h"

bool access_perform_by_lanes(const Access *access);

INLINED void access_load_words(const Access *access) {
    uint32_t *result = (uint32_t *)(access->warp->registers + access->instruction->results[0]);
    for (unsigned half = 0; half < WARP_SIZE; half += HALF_WARP) {
        const uint32_t *words = (const uint32_t *)(access->buffer->data + access->offsets[half]), first = *words;
        if (access->shape == SHAPE_UNIFORM)
            for (unsigned i = 0; i < HALF_WARP; i++) (result + half)[i] = first;
        else
            memcpy(result + half, words, HALF_WARP * sizeof *words);
    }
}

INLINED bool access_store_words(const Access *access) {
    const uint32_t *values = warp_source(access->warp, access->instruction->sources[1]);
    uint32_t changed = 0;
    for (unsigned half = 0; half < WARP_SIZE; half += HALF_WARP) {
        uint32_t *words = (uint32_t *)(access->buffer->data + access->offsets[half]);
        for (unsigned i = 0; i < HALF_WARP; i++) changed |= words[i] ^ (values + half)[i];
        memcpy(words, values + half, HALF_WARP * sizeof *words);
    }
    return changed;
}

// Moves the values between registers and memory, with no event. Returns whether memory changed.
INLINED bool access_perform(const Access *access) {
    if (access->shape == SHAPE_ANY || access->size != 4 || access->instruction->memory.element_count != 1)
        return access_perform_by_lanes(access);
    if (access->kind == ACCESS_WRITE && access->shape == SHAPE_CONSECUTIVE) return access_store_words(access);
    if (access->kind != ACCESS_READ || !access->instruction->result_count) return access_perform_by_lanes(access);
    access_load_words(access);
    return false;
}

// These move them to or from `values` instead, where each lane has `size` bytes.
void access_pack_sources(const Access *access, uint8_t *values);
void access_unpack_results(const Access *access, uint8_t *values);

static inline uint64_t element_read(const uint8_t *at, unsigned size) {
    switch (size) {
    case 1: return *at;
    case 2: return *(const uint16_t *)at;
    case 4: return *(const uint32_t *)at;
    default: return *(const uint64_t *)at;
    }
}

// Returns whether memory changed.
static inline bool element_write(uint8_t *at, unsigned size, uint64_t value) {
    uint64_t old = element_read(at, size);
    switch (size) {
    case 1: *at = (uint8_t)value; break;
    case 2: *(uint16_t *)at = (uint16_t)value; break;
    case 4: *(uint32_t *)at = (uint32_t)value; break;
    default: *(uint64_t *)at = value;
    }
    return old != element_read(at, size);
}
