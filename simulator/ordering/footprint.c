#include "simulator/ordering/footprint.h"

#include <string.h>

#include "simulator/ordering/table.h"

enum { WORD_BITS = 64 };

Footprint *footprint_of_range(Buffer *buffer, Stamp stamp, SetKind kind, size_t offset, size_t bytes) {
    Footprint *footprint = xmalloc(sizeof *footprint);
    *footprint = (Footprint){buffer, stamp, kind, .start = offset, .end = offset + bytes, .holders = 1};
    return footprint;
}

Footprint *footprint_new(Buffer *buffer, Stamp stamp, SetKind kind, unsigned shift) {
    Footprint *footprint = footprint_of_range(buffer, stamp, kind, 0, 0);
    footprint->shift = shift;
    footprint->bitmap_bytes = ((buffer->size >> shift) / WORD_BITS + 1) * sizeof *footprint->bits;
    footprint->bits = table_new(footprint->bitmap_bytes, false);
    return footprint;
}

Footprint *footprint_copy(const Footprint *footprint, uint32_t serial) {
    Footprint *copy = footprint_new(footprint->buffer, footprint->stamp, footprint->kind, footprint->shift);
    copy->stamp.serial = serial;
    size_t first = (footprint->start >> footprint->shift) / WORD_BITS;
    size_t last = (footprint->end >> footprint->shift) / WORD_BITS;
    memcpy(copy->bits + first, footprint->bits + first, (last + 1 - first) * sizeof *copy->bits);
    copy->start = footprint->start;
    copy->end = footprint->end;
    return copy;
}

Footprint *footprint_hold(Footprint *footprint) {
    footprint->holders++;
    return footprint;
}

void footprint_release(Footprint *footprint) {
    if (--footprint->holders) return;
    table_free(footprint->bits, footprint->bitmap_bytes);
    free(footprint);
}

void footprint_apply(FootprintMark mark, FootprintMarks *log) {
    if (footprint_has(mark)) return;
    mark.bits &= ~__atomic_fetch_or(&mark.footprint->bits[mark.word], mark.bits, __ATOMIC_RELAXED);
    if (!mark.bits) return;
    FootprintMark *last = log->count ? &VEC_LAST(log) : NULL;
    if (last && last->footprint == mark.footprint && last->word == mark.word)
        last->bits |= mark.bits;
    else
        VEC_PUSH(log, mark);
}

void footprint_mark(Footprint *footprint, size_t offset, size_t bytes, FootprintMarks *log) {
    size_t end = (offset + bytes) >> footprint->shift;
    for (size_t at = offset >> footprint->shift, count; at < end; at += count) {
        count = WORD_BITS - at % WORD_BITS < end - at ? WORD_BITS - at % WORD_BITS : end - at;
        footprint_apply((FootprintMark){footprint, at / WORD_BITS, UINT64_MAX >> (WORD_BITS - count) << at % WORD_BITS},
                        log);
    }
}

void footprint_extend(const FootprintMark *mark) {
    Footprint *footprint = mark->footprint;
    size_t start = (mark->word * WORD_BITS + (size_t)__builtin_ctzll(mark->bits)) << footprint->shift;
    size_t end = ((mark->word + 1) * WORD_BITS - (size_t)__builtin_clzll(mark->bits)) << footprint->shift;
    if (start < footprint->start || !footprint->end) footprint->start = start;
    if (end > footprint->end) footprint->end = end;
}

void footprint_unmark(const FootprintMark *mark) {
    mark->footprint->bits[mark->word] &= ~mark->bits;
}

// The first byte in [from, end) that is touched, or with `is_touched` false is not; or else `end`.
static size_t find(const Footprint *footprint, size_t from, size_t end, bool is_touched) {
    size_t first = from >> footprint->shift, last = (end - 1) >> footprint->shift;
    uint64_t flip = is_touched ? 0 : UINT64_MAX, wanted = UINT64_MAX << first % WORD_BITS;
    for (size_t word = first / WORD_BITS; word <= last / WORD_BITS; word++, wanted = UINT64_MAX) {
        uint64_t found = (footprint->bits[word] ^ flip) & wanted;
        if (!found) continue;
        size_t at = (word * WORD_BITS + (size_t)__builtin_ctzll(found)) << footprint->shift;
        return at < from ? from : at < end ? at : end;
    }
    return end;
}

ByteRun footprint_next_run(const Footprint *footprint, size_t from, size_t end) {
    if (from < footprint->start) from = footprint->start;
    if (end > footprint->end) end = footprint->end;
    if (from < end && footprint->bits) from = find(footprint, from, end, true);
    if (from >= end) return (ByteRun){0};
    return (ByteRun){from, (footprint->bits ? find(footprint, from, end, false) : end) - from};
}

bool footprint_covers(const Footprint *footprint, const Footprint *other) {
    if (other->start < footprint->start || other->end > footprint->end) return false;
    if (!footprint->bits) return true;
    EACH_RUN(run, other, 0, SIZE_MAX)
        if (footprint_next_run(footprint, run.offset, run.offset + run.bytes).bytes != run.bytes) return false;
    return true;
}
