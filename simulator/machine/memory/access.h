// Making an access, for the machine and for an Interceptor.
#pragma once

#include "simulator/machine/events.h"

// Moves the values between registers and memory, with no event. Returns whether memory changed.
bool access_perform(const Access *access);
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
