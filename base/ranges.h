// A set of address ranges that do not overlap. A zeroed one is empty.
#pragma once

#include <stdint.h>

// The first member of each item. The set owns its items, which come from malloc.
typedef struct {
    uintptr_t start, end; // the end is not in it
} Range;

typedef struct {
    void *tree;
} Ranges;

// An item that overlaps the range, or NULL.
void *ranges_find(const Ranges *ranges, Range range);
// Frees the items that overlap the range.
void ranges_remove(Ranges *ranges, Range range);
// The item takes the place of those that it overlaps. Without the memory to list it, it is freed at once.
void ranges_add(Ranges *ranges, Range *item);
void ranges_free(Ranges *ranges);
