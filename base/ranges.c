#include "base/ranges.h"

#include <search.h>
#include <stdlib.h>

// Ranges that overlap are equal.
static int compare(const void *left, const void *right) {
    const Range *a = left, *b = right;
    return (a->start >= b->end) - (a->end <= b->start);
}

void *ranges_find(const Ranges *ranges, Range range) {
    void **node = tfind(&range, &ranges->tree, compare);
    return node ? *node : NULL;
}

void ranges_remove(Ranges *ranges, Range range) {
    for (Range *item; (item = ranges_find(ranges, range)); free(item)) tdelete(item, &ranges->tree, compare);
}

void ranges_add(Ranges *ranges, Range *item) {
    void **node;
    while ((node = tsearch(item, &ranges->tree, compare)) && *node != item) ranges_remove(ranges, *item);
    if (!node) free(item);
}

void ranges_free(Ranges *ranges) {
    tdestroy(ranges->tree, free);
    ranges->tree = NULL;
}
