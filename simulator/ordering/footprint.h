// The bytes of one buffer that one line of a task has touched, in one way. It takes a bit for each element, where
// stamps take twelve bytes, and it does not say which thread it was. Copies and speculated blocks leave footprints.
#pragma once

#include "simulator/ordering/order.h"

typedef enum { SET_WRITES, SET_READS, SET_ATOMIC_WRITES, SET_ATOMIC_READS, SET_COUNT } SetKind;

typedef struct {
    Buffer *buffer;
    Stamp stamp; // of a grid, it has ANY_THREAD as its time
    SetKind kind;
    size_t start, end; // all of its bytes lie between these
    uint64_t *bits;    // NULL when it is every one of those
    size_t bitmap_bytes;
    unsigned shift; // a bit stands for 1 << shift bytes
    unsigned holders;
    bool is_growing; // its grid is still running
} Footprint;

typedef VEC(Footprint *) Footprints;

static inline Footprint *footprints_find(const Footprints *all, uint16_t place, SetKind kind, unsigned shift) {
    VEC_EACH(footprint, all)
        if ((*footprint)->stamp.place == place && (*footprint)->kind == kind && (*footprint)->shift == shift)
            return *footprint;
    return NULL;
}

// Bits that were set, so that they can be cleared again.
typedef struct {
    Footprint *footprint;
    size_t word;
    uint64_t bits;
} FootprintMark;

typedef VEC(FootprintMark) FootprintMarks;

// The caller holds the result of these three.
Footprint *footprint_of_range(Buffer *buffer, Stamp stamp, SetKind kind, size_t offset, size_t bytes);
Footprint *footprint_new(Buffer *buffer, Stamp stamp, SetKind kind, unsigned shift);
Footprint *footprint_copy(const Footprint *footprint, uint32_t serial);
Footprint *footprint_hold(Footprint *footprint);
void footprint_release(Footprint *footprint);

// These two set bits, and log those that are new. Several threads may do so at once, each with its own log.
// They leave `start` and `end` to footprint_extend.
void footprint_mark(Footprint *footprint, size_t offset, size_t bytes, FootprintMarks *log);
void footprint_apply(FootprintMark mark, FootprintMarks *log);

// The mark for these whole elements; it has no bits if they do not lie in one word.
static inline FootprintMark footprint_mark_for(Footprint *footprint, size_t offset, size_t bytes) {
    size_t first = offset >> footprint->shift, count = bytes >> footprint->shift;
    return (FootprintMark){footprint, first / 64,
                           first % 64 + count > 64 ? 0 : UINT64_MAX >> (64 - count) << first % 64};
}

static inline bool footprint_has(FootprintMark mark) {
    return !(mark.bits & ~__atomic_load_n(&mark.footprint->bits[mark.word], __ATOMIC_RELAXED));
}

void footprint_extend(const FootprintMark *mark);
void footprint_unmark(const FootprintMark *mark);

typedef struct {
    size_t offset, bytes;
} ByteRun;

// The first run of touched bytes in [from, end), which has no bytes if there is none.
ByteRun footprint_next_run(const Footprint *footprint, size_t from, size_t end);
#define EACH_RUN(run, footprint, from, end) \
    for (ByteRun run = footprint_next_run(footprint, from, end); run.bytes; \
         run = footprint_next_run(footprint, run.offset + run.bytes, end))

bool footprint_covers(const Footprint *footprint, const Footprint *other);
