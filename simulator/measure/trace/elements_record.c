// Sums a traced buffer up in a record of bounded size: totals, a coarse map, and a close-up of what matters most.
#include "simulator/measure/trace/elements.h"

enum { MAP_COLUMNS = 64, MAP_ROWS = 16, CLOSE_UP_REACH = 32, NOBODY = -1, SEVERAL = -2 };

// How many elements have a mark, and the one to look at.
typedef struct {
    uint64_t count;
    int64_t first;
    unsigned marks; // of those outside
} Tally;

// Where a buffer is updated in place or by atomics, an element that stays as it was is no oversight.
static void mark_missed(TracedBuffer *traced) {
    Element *end = traced->elements + traced->traced;
    unsigned seen = 0;
    for (const Element *element = traced->elements; element < end; element++) seen |= element->marks;
    if (!(seen & MARK_WRITTEN) && !traced->was_ignored) return;
    bool is_shared = traced->buffer.kind == BUFFER_SHARED;
    for (Element *element = traced->elements; element < end; element++) {
        unsigned marks = element->marks & ~MARK_READERS;
        if (is_shared ? marks == MARK_READ : !marks && !(seen & MARK_ATOMIC)) element->marks |= MARK_MISSED;
    }
}

static Tally tally_inside(const TracedBuffer *traced, unsigned marks) {
    Tally tally = {0};
    for (size_t i = 0; i < traced->traced; i++)
        if (traced->elements[i].marks & marks && !tally.count++) tally.first = (int64_t)i;
    return tally;
}

// Gives the nearest on one side.
static Tally tally_outside(const TracedBuffer *traced, bool below) {
    Tally tally = {0};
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

typedef struct {
    unsigned marks;
    int64_t reader, writer;
} MapCell;

// A map tells blocks apart; where there is only one, its warps; and where there is only one of those, its threads.
static uint32_t threads_per_group(const TracedBuffer *traced) {
    uint32_t highest = 0;
    for (const Element *element = traced->elements; element < traced->elements + traced->traced; element++)
        highest |= element->reader | element->writer;
    return highest >= MAX_BLOCK_THREADS ? MAX_BLOCK_THREADS : highest >= WARP_SIZE ? WARP_SIZE : 1;
}

static void add_group(int64_t *group, int64_t own) {
    *group = *group == NOBODY || *group == own ? own : SEVERAL;
}

static void record_cell(Record *record, MapCell cell) {
    record_open(record, NULL, '[');
    record_number(record, NULL, cell.marks);
    record_signed(record, NULL, cell.reader);
    record_signed(record, NULL, cell.writer);
    record_close(record, ']');
}

static void record_map(Record *record, const TracedBuffer *traced) {
    size_t columns = row_length(traced) ?: traced->traced, rows = columns ? traced->traced / columns : 0;
    size_t across = step_for(columns, MAP_COLUMNS), down = step_for(rows, MAP_ROWS);
    uint32_t group = threads_per_group(traced);
    record_string(record, "by", group == 1 ? "thread" : group == WARP_SIZE ? "warp" : "block");
    record_number(record, "columns", row_length(traced));
    record_number(record, "across", across);
    record_number(record, "down", down);
    record_open(record, "map", '[');
    for (size_t top = 0; top < rows; top += down) {
        MapCell cells[MAP_COLUMNS];
        for (size_t i = 0; i < MAP_COLUMNS; i++) cells[i] = (MapCell){0, NOBODY, NOBODY};
        for (size_t i = top * columns; i < (top + down) * columns && i < traced->traced; i++) {
            const Element *element = &traced->elements[i];
            MapCell *cell = &cells[i % columns / across];
            cell->marks |= element->marks;
            if (element->marks & MARK_READ) add_group(&cell->reader, element->reader / group);
            if (element->marks & (MARK_WRITTEN | MARK_ATOMIC)) add_group(&cell->writer, element->writer / group);
        }
        record_open(record, NULL, '[');
        for (size_t i = 0; i * across < columns; i++) record_cell(record, cells[i]);
        record_close(record, ']');
    }
    record_close(record, ']');
}

static void record_close_up(Record *record, const TracedBuffer *traced, int64_t focus) {
    record_signed(record, "focus", focus);
    record_open(record, "close_up", '[');
    for (int64_t index = focus - CLOSE_UP_REACH; index < focus + CLOSE_UP_REACH; index++) {
        const MapValue *outside = map_find(&traced->outside, (uint64_t)index);
        if (!outside && (uint64_t)index >= traced->traced) continue;
        const Element *element = outside ? outside->pointer : &traced->elements[index];
        const int64_t fields[] = {index,
                                  element->marks,
                                  element->reader / MAX_BLOCK_THREADS,
                                  element->reader % MAX_BLOCK_THREADS,
                                  element->writer / MAX_BLOCK_THREADS,
                                  element->writer % MAX_BLOCK_THREADS};
        record_open(record, NULL, '[');
        for (size_t i = 0; i < COUNT_OF(fields); i++) record_signed(record, NULL, fields[i]);
        record_close(record, ']');
    }
    record_close(record, ']');
}

void elements_record(Record *record, TracedBuffer *traced) {
    mark_missed(traced);
    // The close-up is of the first of these that there is any of.
    const struct {
        const char *key;
        Tally tally;
    } totals[] = {{"beyond", tally_outside(traced, false)},
                  {"before", tally_outside(traced, true)},
                  {"doubled", tally_inside(traced, MARK_DOUBLED)},
                  {"missed", tally_inside(traced, MARK_MISSED)},
                  {"written", tally_inside(traced, MARK_WRITTEN | MARK_ATOMIC)},
                  {"read", tally_inside(traced, MARK_READ)}};
    record_open(record, NULL, '{');
    trace_record_buffer(record, &traced->buffer);
    record_size(record, "grid", traced->task->launch.grid);
    record_size(record, "block", traced->task->launch.block);
    record_bool(record, "by_child", traced->task->parent != NULL);
    record_number(record, "elements", traced->count);
    record_number(record, "traced", traced->traced);
    const Tally *focus = NULL;
    for (size_t i = 0; i < COUNT_OF(totals); i++) {
        record_number(record, totals[i].key, totals[i].tally.count);
        if (!focus && totals[i].tally.count) focus = &totals[i].tally;
    }
    record_number(record, "beyond_marks", totals[0].tally.marks);
    record_number(record, "before_marks", totals[1].tally.marks);
    record_map(record, traced);
    record_close_up(record, traced, focus ? focus->first : 0);
    record_close(record, '}');
}
