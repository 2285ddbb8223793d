#include "simulator/ordering/vector_clock.h"

#include <stdbool.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/map.h"

enum { REMEMBERED_JOINS = 1 << 14 };

// A leaf has no `bit`. A branch holds the keys that agree with `key` above that bit, split by it.
struct VectorClock {
    uint64_t key, bit;
    VectorClock *sides[2];
    uint32_t time, references;
    VectorClock *next; // in its bucket
    ClockPool *pool;
};

typedef struct {
    VectorClock *a, *b, *result;
} Join;

struct ClockPool {
    VectorClock **buckets;
    size_t count, capacity;
    Join joins[REMEMBERED_JOINS];
};

ClockPool *clock_pool_new(void) {
    return xcalloc(1, sizeof(ClockPool));
}

void clock_pool_free(ClockPool *pool) {
    for (size_t i = 0; i < pool->capacity; i++) {
        for (VectorClock *node = pool->buckets[i], *next; node; node = next) {
            next = node->next;
            free(node);
        }
    }
    free(pool->buckets);
    free(pool);
}

static VectorClock **bucket_of(const VectorClock *node) {
    uint64_t hash =
        node->bit ? hash_mix((uintptr_t)node->sides[0], (uintptr_t)node->sides[1]) : hash_mix(node->key, node->time);
    return &node->pool->buckets[hash & (node->pool->capacity - 1)];
}

static void insert(VectorClock *node) {
    VectorClock **bucket = bucket_of(node);
    node->next = *bucket;
    *bucket = node;
}

static void grow_buckets(ClockPool *pool) {
    VectorClock **old = pool->buckets;
    size_t old_capacity = pool->capacity;
    pool->capacity = old_capacity ? 2 * old_capacity : 256;
    pool->buckets = xcalloc(pool->capacity, sizeof(VectorClock *));
    for (size_t i = 0; i < old_capacity; i++)
        for (VectorClock *node = old[i], *next; node; node = next) {
            next = node->next;
            insert(node);
        }
    free(old);
}

static VectorClock *hold(VectorClock *clock) {
    if (clock) clock->references++;
    return clock;
}

static void release(VectorClock *clock) {
    if (!clock || --clock->references) return;
    VectorClock **link = bucket_of(clock);
    while (*link != clock) link = &(*link)->next;
    *link = clock->next;
    clock->pool->count--;
    release(clock->sides[0]);
    release(clock->sides[1]);
    free(clock);
}

static bool has_sides(const VectorClock *branch, VectorClock *const *sides) {
    return branch->sides[0] == sides[0] && branch->sides[1] == sides[1];
}

// Gives a new reference, and takes over those of the sides.
static VectorClock *make(ClockPool *pool, VectorClock wanted) {
    wanted.pool = pool;
    if (pool->count == pool->capacity) grow_buckets(pool);
    for (VectorClock *node = *bucket_of(&wanted); node; node = node->next) {
        if (!has_sides(node, wanted.sides) || (!node->bit && (node->key != wanted.key || node->time != wanted.time)))
            continue;
        for (int side = 0; node->bit && side < 2; side++) node->sides[side]->references--;
        return hold(node);
    }
    VectorClock *node = xmalloc(sizeof *node);
    *node = wanted;
    insert(node);
    pool->count++;
    return hold(node);
}

static bool covers(const VectorClock *branch, uint64_t key) {
    return (branch->key ^ key) < branch->bit * 2;
}

uint32_t clock_time(const VectorClock *clock, uint64_t key) {
    while (clock && clock->bit) clock = clock->sides[(key & clock->bit) != 0];
    return clock && clock->key == key ? clock->time : 0;
}

static VectorClock *merge(VectorClock *a, VectorClock *b);

static VectorClock *merge_branches(VectorClock *a, VectorClock *b) {
    VectorClock *wider = a->bit > b->bit ? a : b, *narrower = wider == a ? b : a;
    if (!covers(wider, narrower->key)) {
        uint64_t bit = (uint64_t)1 << (63 - __builtin_clzll(a->key ^ b->key));
        bool a_is_high = a->key & bit;
        return make(
            a->pool,
            (VectorClock){.key = a->key, .bit = bit, .sides = {hold(a_is_high ? b : a), hold(a_is_high ? a : b)}});
    }
    VectorClock joined = {.key = wider->key, .bit = wider->bit};
    for (int side = 0; side < 2; side++) {
        bool is_on_side = ((narrower->key & wider->bit) != 0) == side;
        joined.sides[side] = merge(wider->sides[side], a->bit == b->bit ? narrower->sides[side]
                                                       : is_on_side     ? narrower
                                                                        : NULL);
    }
    return make(a->pool, joined);
}

// Gives a new reference. Many threads join the same two clocks, or nearly, so recent results are remembered.
static VectorClock *merge(VectorClock *a, VectorClock *b) {

    if (a == b || !a || !b) return hold(b ? b : a);
    if (!a->bit && !b->bit && a->key == b->key) return hold(a->time > b->time ? a : b);
    if (!a->bit || !b->bit) return merge_branches(a, b);
    Join *join = &a->pool->joins[hash_mix((uintptr_t)a, (uintptr_t)b) % REMEMBERED_JOINS];
    if (join->a == a && join->b == b) return hold(join->result);
    VectorClock *result = merge_branches(a, b);
    clock_set(&join->a, a);
    clock_set(&join->b, b);
    clock_set(&join->result, result);
    return result;
}

void clock_set(VectorClock **clock, VectorClock *other) {
    hold(other);
    release(*clock);
    *clock = other;
}

void clock_join(VectorClock **clock, VectorClock *other) {
    if (!other || other == *clock) return;
    VectorClock *joined = merge(*clock, other);
    release(*clock);
    *clock = joined;
}

void clock_raise(ClockPool *pool, VectorClock **clock, uint64_t key, uint32_t time) {
    if (clock_time(*clock, key) >= time) return;
    VectorClock *leaf = make(pool, (VectorClock){.key = key, .time = time});
    clock_join(clock, leaf);
    release(leaf);
}

// The rewrite holds the result, and the node too, so that no other can take its address.
static VectorClock *rewritten(ClockRewrite *rewrite, VectorClock *node) {
    const MapValue *known = map_find(&rewrite->results, (uintptr_t)node);
    if (known) return known->pointer;
    VectorClock *result = NULL;
    if (node->bit) {
        for (int side = 0; side < 2; side++) clock_join(&result, rewritten(rewrite, node->sides[side]));
    } else {
        uint64_t key = rewrite->new_key(rewrite->context, node->key);
        if (key) clock_raise(node->pool, &result, key, node->time);
    }
    map_at(&rewrite->results, (uintptr_t)hold(node))->pointer = result;
    return result;
}

void clock_rewrite(ClockRewrite *rewrite, VectorClock **clock) {
    if (*clock) clock_set(clock, rewritten(rewrite, *clock));
}

void clock_rewrite_free(ClockRewrite *rewrite) {
    for (size_t i = 0; i < rewrite->results.capacity; i++) {
        const MapEntry *entry = &rewrite->results.entries[i];
        release((VectorClock *)(uintptr_t)entry->key);
        release(entry->value.pointer);
    }
    map_free(&rewrite->results);
}
