#include "simulator/runtime/shortage.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "base/alloc.h"
#include "simulator/checks/record.h"
#include "simulator/runtime/call.h"
#include "simulator/runtime/session.h"
#include "simulator/runtime/threads.h"

enum { STACK_BYTES = 16 << 20 };

static size_t promised_bytes;

void shortage_watch(size_t host_bytes) {
    promised_bytes = host_bytes;
    alloc_on_exhaustion(shortage_stop);
}

void shortage_stop(void) {
    records_write_out_of_memory();
    _Exit(SESSION_STOPPED_STATUS);
}

void shortage_stop_if_tight(void) {
    void *room = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED) shortage_stop();
    munmap(room, STACK_BYTES);
}

// A program that asks for more than it was promised, at once or in all, is left to handle the refusal.
static void note_refusal(size_t count, size_t size) {
    struct mallinfo2 heap = mallinfo2();
    size_t held = heap.uordblks + heap.hblkhd;
    if (count && size && held < promised_bytes && count <= (promised_bytes - held) / size) shortage_stop();
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,bugprone-reserved-identifier): libc's names
// dlsym allocates, so it cannot be asked for these three.
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);

EXPORT void *malloc(size_t size) {
    void *memory = __libc_malloc(size);
    if (!memory) note_refusal(1, size);
    return memory;
}

EXPORT void *calloc(size_t count, size_t size) {
    void *memory = __libc_calloc(count, size);
    if (!memory) note_refusal(count, size);
    return memory;
}

EXPORT void *realloc(void *old, size_t size) {
    void *memory = __libc_realloc(old, size);
    if (!memory) note_refusal(1, size);
    return memory;
}

EXPORT void *aligned_alloc(size_t alignment, size_t size) {
    static __typeof__(aligned_alloc) *_Atomic next;
    if (!next) next = NEXT_DEFINITION(aligned_alloc);
    void *memory = next(alignment, size);
    if (!memory && errno == ENOMEM) note_refusal(1, size);
    return memory;
}

EXPORT int posix_memalign(void **memory, size_t alignment, size_t size) {
    int failure = NEXT_DEFINITION(posix_memalign)(memory, alignment, size);
    if (failure == ENOMEM) note_refusal(1, size);
    return failure;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name,bugprone-reserved-identifier)
