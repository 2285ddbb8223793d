// Which bits of a buffer are defined. Variables and stacks start out so, and the rest with none.
#pragma once

#include "simulator/checks/unwritten/registers.h"

typedef struct {
    size_t size;
    size_t incomplete; // bytes with an undefined bit
    uint8_t *defined;  // a bit for each bit; NULL while `incomplete` is 0 or `size`
    Taint *taints;     // for each word; NULL while all are 0
    uint8_t *baseline; // for memory that the host can write unseen: what it held unwritten, or NULL for poison
    PartialFill fill;
} ShadowMemory;

// NULL for a buffer that is all defined; with `create`, only for one that is never checked.
ShadowMemory *shadow_of(const UnwrittenCheck *check, Buffer *buffer, bool create);
void shadow_free(void *observer, Buffer *buffer);
// Makes all of it unwritten again.
void shadow_reset(const UnwrittenCheck *check, Buffer *buffer);
// Takes note of what the host has written in these bytes.
void shadow_refresh(const UnwrittenCheck *check, Buffer *buffer, size_t offset, size_t bytes);

// These two take up to eight bytes.
Undefined shadow_get(const ShadowMemory *state, size_t offset, unsigned size);
void shadow_set(ShadowMemory *state, size_t offset, unsigned size, Undefined value);
void shadow_fill(ShadowMemory *state, size_t offset, size_t bytes, bool is_defined);

// The lanes with any undefined bit in their bytes.
LaneMask shadow_lanes(const ShadowMemory *state, const Access *access);
void shadow_define_lanes(ShadowMemory *state, const Access *access);
