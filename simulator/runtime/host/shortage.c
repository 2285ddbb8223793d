#include "simulator/runtime/host/shortage.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "simulator/runtime/runtime.h"

enum { STACK_BYTES = 16 << 20 };

static void on_exhaustion(void) {
    shortage_stop(&default_runtime);
}

void shortage_watch(void) {
    alloc_on_exhaustion(on_exhaustion);
}

void shortage_stop(Runtime *runtime) {
    run_record_write_out_of_memory((int)runtime->session.settings.descriptor);
    _Exit(SESSION_STOPPED_STATUS);
}

void shortage_stop_if_tight(Runtime *runtime) {
    void *room = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED) shortage_stop(runtime);
    munmap(room, STACK_BYTES);
}

// A program that asks for more than it was promised, at once or in all, is left to handle the refusal.
static void note_refusal(Runtime *runtime, size_t count, size_t size) {
    struct mallinfo2 heap = mallinfo2();
    size_t promised = runtime->session.settings.host_memory;
    size_t held = heap.uordblks + heap.hblkhd;
    if (count && size && held < promised && count <= (promised - held) / size) shortage_stop(runtime);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,bugprone-reserved-identifier): libc's names
// dlsym allocates, so it cannot be asked for these three.
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);

EXPORT void *malloc(size_t size) {
    void *memory = __libc_malloc(size);
    if (!memory) note_refusal(&default_runtime, 1, size);
    return memory;
}

EXPORT void *calloc(size_t count, size_t size) {
    void *memory = __libc_calloc(count, size);
    if (!memory) note_refusal(&default_runtime, count, size);
    return memory;
}

EXPORT void *realloc(void *old, size_t size) {
    void *memory = __libc_realloc(old, size);
    if (!memory) note_refusal(&default_runtime, 1, size);
    return memory;
}

EXPORT void *aligned_alloc(size_t alignment, size_t size) {
    void *memory = LIBC(&default_runtime, aligned_alloc)(alignment, size);
    if (!memory && errno == ENOMEM) note_refusal(&default_runtime, 1, size);
    return memory;
}

EXPORT int posix_memalign(void **memory, size_t alignment, size_t size) {
    int failure = LIBC(&default_runtime, posix_memalign)(memory, alignment, size);
    if (failure == ENOMEM) note_refusal(&default_runtime, 1, size);
    return failure;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name,bugprone-reserved-identifier)
