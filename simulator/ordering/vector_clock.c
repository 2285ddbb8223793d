#include "simulator/ordering/vector_clock.h"

#include <stdbool.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/map.h"

enum { REMEMBERED_JOINS = 1 << 14 };

// A leaf has no `bit`. A branch holds the keys that agree with `key` above that bit, split by it.
struct Clock {
    uint64_t key, bit;
    Clock *sides[2];
    uint32_t time, references;
    Clock *next; // in its bucket
};

// Every node, so that equal trees are one tree.
static struct {
    Clock **buckets;
    size_t count, capacity;
} nodes;

static Clock **bucket_of(const Clock *node) {
    uint64_t hash =
        node->bit ? hash_mix((uintptr_t)node->sides[0], (uintptr_t)node->sides[1]) : hash_mix(node->key, node->time);
    return &nodes.buckets[hash & (nodes.capacity - 1)];
}

static void insert(Clock *node) {
    Clock **bucket = bucket_of(node);
    node->next = *bucket;
    *bucket = node;
}

static void grow_buckets(void) {
    Clock **old = nodes.buckets;
    size_t old_capacity = nodes.capacity;
    nodes.capacity = old_capacity ? 2 * old_capacity : 256;
    nodes.buckets = xcalloc(nodes.capacity, sizeof(Clock *));
    for (size_t i = 0; i < old_capacity; i++)
        for (Clock *node = old[i], *next; node; node = next) next = node->next, insert(node);
    free(old);
}

static Clock *hold(Clock *clock) {
    if (clock) clock->references++;
    return clock;
}

static void let_go(Clock *clock) {
    if (!clock || --clock->references) return;
    Clock **link = bucket_of(clock);
    while (*link != clock) link = &(*link)->next;
    *link = clock->next;
    nodes.count--;
    let_go(clock->sides[0]);
    let_go(clock->sides[1]);
    free(clock);
}

static bool has_sides(const Clock *branch, Clock *const *sides) {
    return branch->sides[0] == sides[0] && branch->sides[1] == sides[1];
}

// Gives a new reference, and takes over those of the sides.
static Clock *make(Clock wanted) {
    if (nodes.count == nodes.capacity) grow_buckets();
    for (Clock *node = *bucket_of(&wanted); node; node = node->next) {
        if (!has_sides(node, wanted.sides) || (!node->bit && (node->key != wanted.key || node->time != wanted.time)))
            continue;
        for (int side = 0; node->bit && side < 2; side++) node->sides[side]->references--;
        return hold(node);
    }
    Clock *node = xmalloc(sizeof *node);
    *node = wanted;
    insert(node);
    nodes.count++;
    return hold(node);
}

static bool covers(const Clock *branch, uint64_t key) {
    return (branch->key ^ key) < branch->bit * 2;
}

uint32_t clock_time(const Clock *clock, uint64_t key) {
    while (clock && clock->bit) clock = clock->sides[(key & clock->bit) != 0];
    return clock && clock->key == key ? clock->time : 0;
}

static Clock *merge(Clock *a, Clock *b);

static Clock *merge_branches(Clock *a, Clock *b) {
    Clock *wider = a->bit > b->bit ? a : b, *narrower = wider == a ? b : a;
    if (!covers(wider, narrower->key)) {
        uint64_t bit = (uint64_t)1 << (63 - __builtin_clzll(a->key ^ b->key));
        bool a_is_high = a->key & bit;
        return make((Clock){.key = a->key, .bit = bit, .sides = {hold(a_is_high ? b : a), hold(a_is_high ? a : b)}});
    }
    Clock joined = {.key = wider->key, .bit = wider->bit};
    for (int side = 0; side < 2; side++) {
        bool is_on_side = ((narrower->key & wider->bit) != 0) == side;
        joined.sides[side] = merge(wider->sides[side], a->bit == b->bit ? narrower->sides[side]
                                                       : is_on_side     ? narrower
                                                                        : NULL);
    }
    return make(joined);
}

// Gives a new reference. Many threads join the same two clocks, or nearly, so recent results are remembered.
static Clock *merge(Clock *a, Clock *b) {
    static struct Join { Clock *a, *b, *result; } joins[REMEMBERED_JOINS];
    if (a == b || !a || !b) return hold(b ? b : a);
    if (!a->bit && !b->bit && a->key == b->key) return hold(a->time > b->time ? a : b);
    if (!a->bit || !b->bit) return merge_branches(a, b);
    struct Join *join = &joins[hash_mix((uintptr_t)a, (uintptr_t)b) % REMEMBERED_JOINS];
    if (join->a == a && join->b == b) return hold(join->result);
    Clock *result = merge_branches(a, b);
    clock_set(&join->a, a);
    clock_set(&join->b, b);
    clock_set(&join->result, result);
    return result;
}

void clock_set(Clock **clock, Clock *other) {
    hold(other);
    let_go(*clock);
    *clock = other;
}

void clock_join(Clock **clock, Clock *other) {
    if (!other || other == *clock) return;
    Clock *joined = merge(*clock, other);
    let_go(*clock);
    *clock = joined;
}

void clock_raise(Clock **clock, uint64_t key, uint32_t time) {
    if (clock_time(*clock, key) >= time) return;
    Clock *leaf = make((Clock){.key = key, .time = time});
    clock_join(clock, leaf);
    let_go(leaf);
}
