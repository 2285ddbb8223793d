#include "simulator/ordering/table.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "base/alloc.h"

enum { LARGE_TABLE = 1 << 16, HUGE_TABLE = 4 << 20 };

void *table_new(size_t bytes, bool wants_huge_pages) {
    if (bytes < LARGE_TABLE) return xcalloc(bytes, 1);
    void *table = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (table == MAP_FAILED) alloc_exhausted();
    madvise(table, bytes, wants_huge_pages && bytes >= HUGE_TABLE ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    return table;
}

void table_free(void *table, size_t bytes) {
    if (bytes < LARGE_TABLE)
        free(table);
    else if (table)
        munmap(table, bytes);
}
