// A zeroed table with an entry for each element of a buffer. It may be larger than the machine's memory, since it costs
// only the pages that are touched. calloc would refuse such a one, and may clear every page of a smaller one.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Huge pages save faults where the entries are large, and waste memory where they are not.
void *table_new(size_t bytes, bool wants_huge_pages) __attribute__((returns_nonnull));
// Takes the size that the table was made with. Ignores NULL.
void table_free(void *table, size_t bytes);
