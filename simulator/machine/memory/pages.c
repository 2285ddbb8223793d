#include "simulator/machine/memory/pages.h"

#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

#include "simulator/machine/internal.h"

// PAGE_POISON is 0, so that a new table costs nothing either. A memset's page is PAGE_BYTE plus its byte.
typedef uint16_t PageState;
enum { PAGE_POISON, PAGE_REAL, PAGE_BEING_FILLED, PAGE_BYTE };

enum {
    PAGES_IN_HUGE = HUGE_PAGE / BUFFER_PAGE,
    LEAST_MAPPED = 2 * HUGE_PAGE, // smaller buffers come from malloc, which reuses their memory
    MOST_WASTE = 8,               // huge pages may take this many times the memory of the real pages in them
};

struct PageTable {
    void *mapping;          // that holds `data`, or NULL
    atomic_bool *is_opened; // for each huge page of a mapping: whether it holds a real page
    atomic_size_t opened;
    atomic_bool wants_huge;
    _Atomic PageState states[];
};

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static size_t page_count(const Buffer *buffer) {
    return (buffer->size + BUFFER_PAGE - 1) / BUFFER_PAGE;
}

static size_t mapping_size(const Buffer *buffer) {
    return round_up(buffer->size, HUGE_PAGE) + HUGE_PAGE;
}

static void map_data(Buffer *buffer) {
    PageTable *table = buffer->pages;
    size_t size = mapping_size(buffer);
    table->mapping = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (table->mapping == MAP_FAILED) alloc_exhausted();
    madvise(table->mapping, size, MADV_NOHUGEPAGE);
    table->is_opened = xcalloc(size / HUGE_PAGE, sizeof *table->is_opened);
    buffer->data = (uint8_t *)table->mapping + -(uintptr_t)table->mapping % HUGE_PAGE;
}

void pages_allocate(Buffer *buffer) {
    if (buffer->kind != BUFFER_DEVICE || buffer->size <= BUFFER_PAGE) {
        buffer->data = large_zeroed(buffer->size);
        poison_fill(buffer->data, buffer->size);
        return;
    }
    buffer->blank_pages = page_count(buffer);
    buffer->pages = xcalloc(1, sizeof(PageTable) + page_count(buffer) * sizeof(PageState));
    if (buffer->size >= LEAST_MAPPED)
        map_data(buffer);
    else
        buffer->data = xmalloc(buffer->size);
}

void pages_free(Buffer *buffer) {
    PageTable *table = buffer->pages;
    if (table && table->mapping)
        munmap(table->mapping, mapping_size(buffer));
    else
        free(buffer->data);
    if (table) free(table->is_opened);
    free(table);
    buffer->pages = NULL;
    buffer->blank_pages = 0;
}

// Call before these pages are made real. Huge pages save faults where a buffer is used densely, and waste memory where
// it is not, so the use so far decides for each new one. It is only advice, so threads may race to give it.
static void choose_page_size(Buffer *buffer, size_t first, size_t end) {
    PageTable *table = buffer->pages;
    if (!table->mapping) return;
    size_t added = 0;
    for (size_t huge = first / PAGES_IN_HUGE; huge * PAGES_IN_HUGE < end; huge++)
        added += !table->is_opened[huge] && !atomic_exchange(&table->is_opened[huge], true);
    if (!added) return;
    size_t opened = atomic_fetch_add(&table->opened, added) + added;
    size_t real = page_count(buffer) - __atomic_load_n(&buffer->blank_pages, __ATOMIC_RELAXED) + (end - first);
    bool is_dense = real * MOST_WASTE >= opened * PAGES_IN_HUGE;
    if (atomic_exchange(&table->wants_huge, is_dense) != is_dense)
        madvise(table->mapping, mapping_size(buffer), is_dense ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

// Writes what a blank page holds from `offset` of its buffer on.
static void write_pattern(uint8_t *to, PageState pattern, size_t offset, size_t bytes) {
    if (pattern != PAGE_POISON) {
        memset(to, pattern - PAGE_BYTE, bytes);
        return;
    }
    const uint32_t word = POISON_WORD;
    size_t lead = smaller(-offset % sizeof word, bytes);
    memcpy(to, (const uint8_t *)&word + offset % sizeof word, lead);
    poison_fill(to + lead, bytes - lead);
}

// The thread that marks the page fills it, and any other waits for that.
static void make_real(Buffer *buffer, size_t page) {
    _Atomic PageState *state = &buffer->pages->states[page];
    for (PageState seen; (seen = atomic_load_explicit(state, memory_order_acquire)) != PAGE_REAL;) {
        if (seen == PAGE_BEING_FILLED) {
            sched_yield();
        } else if (atomic_compare_exchange_strong(state, &seen, PAGE_BEING_FILLED)) {
            size_t start = page * BUFFER_PAGE;
            choose_page_size(buffer, page, page + 1);
            write_pattern(buffer->data + start, seen, start, smaller(BUFFER_PAGE, buffer->size - start));
            atomic_store_explicit(state, PAGE_REAL, memory_order_release);
            __atomic_fetch_sub(&buffer->blank_pages, 1, __ATOMIC_RELEASE);
        }
    }
}

void buffer_touch(Buffer *buffer, size_t offset, size_t bytes) {
    if (!buffer_has_blank_pages(buffer) || !bytes) return;
    for (size_t page = offset / BUFFER_PAGE; page * BUFFER_PAGE < offset + bytes; page++)
        if (atomic_load_explicit(&buffer->pages->states[page], memory_order_acquire) != PAGE_REAL)
            make_real(buffer, page);
}

// The rest serves transfers, which have the buffer to themselves.
static PageState state_of(const Buffer *buffer, size_t page) {
    return atomic_load_explicit(&buffer->pages->states[page], memory_order_relaxed);
}

// The first bytes of a range, as far as their pages are alike.
typedef struct {
    PageState state;
    size_t bytes;
} Stretch;

static Stretch stretch_at(const Buffer *buffer, size_t offset, size_t bytes) {
    if (!buffer_has_blank_pages(buffer)) return (Stretch){PAGE_REAL, bytes};
    size_t page = offset / BUFFER_PAGE;
    PageState state = state_of(buffer, page);
    while (page * BUFFER_PAGE < offset + bytes && state_of(buffer, page) == state) page++;
    return (Stretch){state, smaller(page * BUFFER_PAGE - offset, bytes)};
}

// Gives this state to the blank pages that lie wholly in the range, and makes real those that lie partly in it.
static void cover(Buffer *buffer, size_t offset, size_t bytes, PageState state) {
    if (!buffer_has_blank_pages(buffer) || !bytes) return;
    size_t first = (offset + BUFFER_PAGE - 1) / BUFFER_PAGE;
    size_t end = offset + bytes == buffer->size ? page_count(buffer) : (offset + bytes) / BUFFER_PAGE;
    if (state == PAGE_REAL && first < end) choose_page_size(buffer, first, end);
    if (offset < first * BUFFER_PAGE) buffer_touch(buffer, offset, 1);
    if (offset + bytes > end * BUFFER_PAGE) buffer_touch(buffer, offset + bytes - 1, 1);
    for (size_t page = first; page < end; page++) {
        if (state_of(buffer, page) == PAGE_REAL) continue;
        atomic_store_explicit(&buffer->pages->states[page], state, memory_order_relaxed);
        buffer->blank_pages -= state == PAGE_REAL;
    }
}

static void fill(Buffer *buffer, size_t offset, size_t bytes, PageState pattern) {
    cover(buffer, offset, bytes, pattern);
    for (size_t at = offset, end = offset + bytes; at < end;) {
        Stretch stretch = stretch_at(buffer, at, end - at);
        if (stretch.state == PAGE_REAL) write_pattern(buffer->data + at, pattern, at, stretch.bytes);
        at += stretch.bytes;
    }
}

void pages_fill(Buffer *buffer, size_t offset, size_t bytes, uint8_t value) {
    fill(buffer, offset, bytes, PAGE_BYTE + value);
}

void pages_write(Buffer *buffer, size_t offset, size_t bytes, const void *from) {
    cover(buffer, offset, bytes, PAGE_REAL);
    memmove(buffer->data + offset, from, bytes);
}

void pages_read(const Buffer *buffer, size_t offset, size_t bytes, void *to) {
    for (size_t done = 0; done < bytes;) {
        Stretch stretch = stretch_at(buffer, offset + done, bytes - done);
        if (stretch.state == PAGE_REAL)
            memmove((uint8_t *)to + done, buffer->data + offset + done, stretch.bytes);
        else
            write_pattern((uint8_t *)to + done, stretch.state, offset + done, stretch.bytes);
        done += stretch.bytes;
    }
}

void pages_copy(Buffer *to, size_t to_offset, Buffer *from, size_t from_offset, size_t bytes) {
    // Ranges that overlap must move in one piece.
    if (to == from && to_offset < from_offset + bytes && from_offset < to_offset + bytes)
        buffer_touch(from, from_offset, bytes);
    bool keeps_words = (to_offset - from_offset) % sizeof(uint32_t) == 0;
    for (size_t done = 0; done < bytes;) {
        Stretch stretch = stretch_at(from, from_offset + done, bytes - done);
        if (stretch.state >= PAGE_BYTE || (stretch.state == PAGE_POISON && keeps_words)) {
            fill(to, to_offset + done, stretch.bytes, stretch.state);
        } else {
            cover(to, to_offset + done, stretch.bytes, PAGE_REAL);
            pages_read(from, from_offset + done, stretch.bytes, to->data + to_offset + done);
        }
        done += stretch.bytes;
    }
}
