// Buffers whose pages are filled only when touched, against plain arrays that are filled at once.
#include <pthread.h>
#include <string.h>

#include "base/map.h"
#include "simulator/machine/memory/pages.h"
#include "tests/unit/support/unit.h"

enum { SEEDS = 300, OPERATIONS = 24, MOST_PAGES = 12, THREADS = 4 };

typedef struct {
    Buffer buffer;
    uint8_t *plain;
} Pair;

static uint64_t random_state;

static size_t below(size_t limit) {
    return hash_mix(++random_state, 1) % limit;
}

// Up to `most`, and often at or beside the edge of a page.
static size_t awkward(size_t most) {
    size_t value = below(most + 1);
    if (below(2)) value = value / BUFFER_PAGE * BUFFER_PAGE + below(3) - 1;
    return value > most || !below(8) ? most : value;
}

static Pair pair_new(size_t size) {
    Pair pair = {{.kind = BUFFER_DEVICE, .size = size}, xmalloc(size)};
    pages_allocate(&pair.buffer);
    for (size_t i = 0; i < size; i++) pair.plain[i] = (uint8_t)(POISON_WORD >> i % 4 * 8);
    return pair;
}

static void pair_free(Pair *pair) {
    pages_free(&pair->buffer);
    free(pair->plain);
}

static void assert_reads_alike(const Pair *pair, size_t offset, size_t bytes) {
    SCOPED_FREE uint8_t *read = xmalloc(bytes);
    size_t blank = pair->buffer.blank_pages;
    pages_read(&pair->buffer, offset, bytes, read);
    assert_true(memcmp(read, pair->plain + offset, bytes) == 0);
    assert_int_equal(pair->buffer.blank_pages, blank);
}

static void operate(Pair *to, Pair *from) {
    size_t offset = awkward(to->buffer.size), bytes = awkward(to->buffer.size - offset);
    if (below(2)) bytes %= BUFFER_PAGE;
    switch (below(5)) {
    case 0:
        memset(to->plain + offset, (int)below(256), bytes);
        if (bytes) pages_fill(&to->buffer, offset, bytes, to->plain[offset]);
        break;
    case 1:
        for (size_t i = 0; i < bytes; i++) to->plain[offset + i] = (uint8_t)below(256);
        pages_write(&to->buffer, offset, bytes, to->plain + offset);
        break;
    case 2:
        buffer_touch(&to->buffer, offset, bytes);
        assert_true(memcmp(to->buffer.data + offset, to->plain + offset, bytes) == 0);
        break;
    case 3: assert_reads_alike(to, offset, bytes); break;
    default:
        if (bytes > from->buffer.size) bytes = from->buffer.size;
        size_t from_offset = awkward(from->buffer.size - bytes);
        memmove(to->plain + offset, from->plain + from_offset, bytes);
        pages_copy(&to->buffer, offset, &from->buffer, from_offset, bytes);
    }
}

static void lazy_fills_equal_eager_ones(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        random_state = seed << 32;
        Pair pairs[2];
        for (int i = 0; i < 2; i++) pairs[i] = pair_new(1 + awkward((size_t)MOST_PAGES * BUFFER_PAGE));
        for (int i = 0; i < OPERATIONS; i++) {
            Pair *to = &pairs[below(2)];
            operate(to, &pairs[below(2)]);
            assert_reads_alike(to, 0, to->buffer.size);
        }
        for (Pair *pair = pairs; pair < pairs + 2; pair++) {
            buffer_touch(&pair->buffer, 0, pair->buffer.size);
            assert_false(buffer_has_blank_pages(&pair->buffer));
            assert_true(memcmp(pair->buffer.data, pair->plain, pair->buffer.size) == 0);
            pair_free(pair);
        }
    }
}

static void fills_and_their_copies_leave_whole_pages_blank(void **state) {
    (void)state;
    enum { PAGES = 8, SIZE = PAGES * BUFFER_PAGE - 5 };
    Pair one = pair_new(SIZE), other = pair_new(SIZE);
    pages_fill(&one.buffer, 0, SIZE, 7);
    pages_copy(&other.buffer, 0, &one.buffer, 0, SIZE);
    assert_int_equal(one.buffer.blank_pages, PAGES);
    assert_int_equal(other.buffer.blank_pages, PAGES);
    pages_fill(&one.buffer, 1, (size_t)4 * BUFFER_PAGE, 9);
    assert_int_equal(one.buffer.blank_pages, PAGES - 2);
    pair_free(&one);
    pair_free(&other);
}

typedef struct {
    Buffer *buffer;
    size_t byte; // of each page, which is this thread's own
    pthread_t thread;
} Worker;

static void *add_one_in_each_page(void *context) {
    const Worker *worker = context;
    for (size_t at = worker->byte; at < worker->buffer->size; at += BUFFER_PAGE) {
        if (buffer_has_blank_pages(worker->buffer)) buffer_touch(worker->buffer, at, 1);
        worker->buffer->data[at]++;
    }
    return NULL;
}

// A page that was filled twice, or used before it was full, would lose a thread's sum.
static void threads_may_touch_at_once(void **state) {
    (void)state;
    for (int round = 0; round < 8; round++) {
        Buffer buffer = {.kind = BUFFER_DEVICE, .size = 32 << 20};
        pages_allocate(&buffer);
        pages_fill(&buffer, 0, buffer.size, 7);
        Worker workers[THREADS];
        for (size_t i = 0; i < THREADS; i++) {
            workers[i] = (Worker){&buffer, .byte = BUFFER_PAGE - 1 - i};
            assert_int_equal(pthread_create(&workers[i].thread, NULL, add_one_in_each_page, &workers[i]), 0);
        }
        for (size_t i = 0; i < THREADS; i++) pthread_join(workers[i].thread, NULL);
        assert_false(buffer_has_blank_pages(&buffer));
        for (size_t end = BUFFER_PAGE; end <= buffer.size; end += BUFFER_PAGE)
            assert_memory_equal(buffer.data + end - THREADS - 1, "\7\10\10\10\10", THREADS + 1);
        pages_free(&buffer);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(lazy_fills_equal_eager_ones),
                                       cmocka_unit_test(fills_and_their_copies_leave_whole_pages_blank),
                                       cmocka_unit_test(threads_may_touch_at_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
