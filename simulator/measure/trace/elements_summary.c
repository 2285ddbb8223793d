// Sums a traced buffer up in a record of bounded size: totals, a coarse map, and a close-up of what matters most.
#include "simulator/measure/trace/elements.h"

// How many elements have a mark, and the one to look at.
typedef struct {
    uint64_t count;
    int64_t first;
    unsigned marks; // of those outside
} ElementTally;

// Where a buffer is updated in place or by atomics, an element that stays as it was is no oversight.
static void mark_missed(TracedBuffer *traced) {
    Element *end = traced->elements + traced->traced;
    unsigned seen = 0;
    for (const Element *element = traced->elements; element < end; element++) seen |= element->marks;
    if (!(seen & ELEMENT_WRITTEN) && !traced->was_ignored) return;
    bool is_shared = traced->buffer.kind == BUFFER_SHARED;
    for (Element *element = traced->elements; element < end; element++) {
        unsigned marks = element->marks & ~ELEMENT_READERS;
        if (is_shared ? marks == ELEMENT_READ : !marks && !(seen & ELEMENT_ATOMIC)) element->marks |= ELEMENT_MISSED;
    }
}

static ElementTally tally_inside(const TracedBuffer *traced, unsigned marks) {
    ElementTally tally = {0};
    for (size_t i = 0; i < traced->traced; i++)
        if (traced->elements[i].marks & marks && !tally.count++) tally.first = (int64_t)i;
    return tally;
}

// Gives the nearest on one side.
static ElementTally tally_outside(const TracedBuffer *traced, bool below) {
    ElementTally tally = {0};
    for (size_t i = 0; i < traced->outside.capacity; i++) {
        int64_t index = (int64_t)traced->outside.entries[i].key;
        if (!traced->outside.entries[i].used || (index < 0) != below) continue;
        tally.marks |= ((const Element *)traced->outside.entries[i].value.pointer)->marks;
        if (!tally.count++ || llabs(index) < llabs(tally.first)) tally.first = index;
    }
    return tally;
}

// The length of a row, from the checker or from how neighbouring threads of a 2D block step through it; or 0.
static size_t row_length(const TracedBuffer *traced) {
    size_t length = traced->buffer.columns;
    const size_t *probes = traced->probes;
    if (!length && traced->task->launch.block.y > 1 && probes[PROBE_ORIGIN] && probes[PROBE_RIGHT] &&
        probes[PROBE_BELOW]) {
        size_t right = probes[PROBE_RIGHT] - probes[PROBE_ORIGIN], below = probes[PROBE_BELOW] - probes[PROBE_ORIGIN];
        length = right <= 1 ? below : below <= 1 ? right : 0;
    }
    bool fits = length > 1 && length < traced->count && traced->count % length == 0;
    return fits && traced->traced == traced->count ? length : 0;
}

// A power of two, so that cells end where blocks do.
static size_t step_for(size_t count, size_t cells) {
    size_t step = 1;
    while (step * cells < count) step *= 2;
    return step;
}

// A map tells blocks apart; where there is only one, its warps; and where there is only one of those, its threads.
static uint32_t threads_per_group(const TracedBuffer *traced) {
    uint32_t highest = 0;
    for (const Element *element = traced->elements; element < traced->elements + traced->traced; element++)
        highest |= element->reader | element->writer;
    return highest >= MAX_BLOCK_THREADS ? MAX_BLOCK_THREADS : highest >= WARP_SIZE ? WARP_SIZE : 1;
}

static void add_group(long long *group, long long own) {
    *group = *group == CELL_NOBODY || *group == own ? own : CELL_SEVERAL;
}

static void add_map(BufferTrace *summary, const TracedBuffer *traced) {
    size_t columns = row_length(traced) ?: traced->traced, rows = columns ? traced->traced / columns : 0;
    size_t across = step_for(columns, MAP_COLUMNS), down = step_for(rows, MAP_ROWS);
    uint32_t group = threads_per_group(traced);
    summary->by = group == 1 ? MAP_BY_THREAD : group == WARP_SIZE ? MAP_BY_WARP : MAP_BY_BLOCK;
    summary->columns = row_length(traced);
    summary->across = across;
    summary->down = down;
    for (size_t top = 0; top < rows; top += down) {
        MapRow row = {0};
        while (row.count * across < columns) VEC_PUSH(&row, (MapCell){0, CELL_NOBODY, CELL_NOBODY});
        for (size_t i = top * columns; i < (top + down) * columns && i < traced->traced; i++) {
            const Element *element = &traced->elements[i];
            MapCell *cell = &row.items[i % columns / across];
            cell->marks |= element->marks;
            if (element->marks & ELEMENT_READ) add_group(&cell->reader, element->reader / group);
            if (element->marks & (ELEMENT_WRITTEN | ELEMENT_ATOMIC)) add_group(&cell->writer, element->writer / group);
        }
        VEC_PUSH(&summary->map, row);
    }
}

static void add_close_up(BufferTrace *summary, const TracedBuffer *traced) {
    long long first = summary->focus - CLOSE_UP_ELEMENTS / 2;
    for (long long index = first; index < first + CLOSE_UP_ELEMENTS; index++) {
        const MapValue *outside = map_find(&traced->outside, (uint64_t)index);
        if (!outside && (uint64_t)index >= traced->traced) continue;
        const Element *element = outside ? outside->pointer : &traced->elements[index];
        CloseUpElement shown = {.index = index,
                                .marks = element->marks,
                                .reading_block = element->reader / MAX_BLOCK_THREADS,
                                .reading_thread = element->reader % MAX_BLOCK_THREADS,
                                .writing_block = element->writer / MAX_BLOCK_THREADS,
                                .writing_thread = element->writer % MAX_BLOCK_THREADS};
        VEC_PUSH(&summary->close_up, shown);
    }
}

BufferTrace elements_summarise(TracedBuffer *traced) {
    mark_missed(traced);
    ElementTally beyond = tally_outside(traced, false), before = tally_outside(traced, true);
    BufferTrace summary = {.buffer = trace_buffer_label(&traced->buffer),
                           .grid = dimensions_of(traced->task->launch.grid),
                           .block = dimensions_of(traced->task->launch.block),
                           .by_child = traced->task->parent != NULL,
                           .elements = traced->count,
                           .traced = traced->traced,
                           .beyond_marks = beyond.marks,
                           .before_marks = before.marks};
    // The close-up is of the last of these that there is any of.
    const struct {
        long long *total;
        ElementTally tally;
    } totals[] = {{&summary.read, tally_inside(traced, ELEMENT_READ)},
                  {&summary.written, tally_inside(traced, ELEMENT_WRITTEN | ELEMENT_ATOMIC)},
                  {&summary.missed, tally_inside(traced, ELEMENT_MISSED)},
                  {&summary.doubled, tally_inside(traced, ELEMENT_DOUBLED)},
                  {&summary.before, before},
                  {&summary.beyond, beyond}};
    for (size_t i = 0; i < COUNT_OF(totals); i++) {
        *totals[i].total = totals[i].tally.count;
        if (totals[i].tally.count) summary.focus = totals[i].tally.first;
    }
    add_map(&summary, traced);
    add_close_up(&summary, traced);
    return summary;
}
