// Sparse vector clocks: immutable maps from a key to a time, where a missing key has time 0 and NULL is empty.
//
// They are Patricia trees that share all equal parts, so a join costs only as much as the two differ. That keeps a lock
// which passes through many thousands of threads cheap. Each variable of type VectorClock* holds one reference.
#pragma once

#include <stdint.h>

#include "base/map.h"

typedef struct VectorClock VectorClock;

uint32_t clock_time(const VectorClock *clock, uint64_t key);
// Holds every node, so that equal trees are one tree. Clocks from two pools must not meet.
typedef struct ClockPool ClockPool;
ClockPool *clock_pool_new(void);
// Frees its clocks too, whoever holds them.
void clock_pool_free(ClockPool *pool);

// Each of these changes the variable, and never a tree that others can see.
void clock_raise(ClockPool *pool, VectorClock **clock, uint64_t key, uint32_t time);
void clock_join(VectorClock **clock, VectorClock *other);
// With NULL it lets go.
void clock_set(VectorClock **clock, VectorClock *other);

// Changes the keys of many clocks, and visits what they share only once.
typedef struct {
    uint64_t (*new_key)(void *context, uint64_t key); // gives 0 for a key that is to go
    void *context;
    Map results; // from each node that has been visited
} ClockRewrite;
void clock_rewrite(ClockRewrite *rewrite, VectorClock **clock);
void clock_rewrite_free(ClockRewrite *rewrite);
