#include "simulator/runtime/host/heap.h"

#include <errno.h>
#include <string.h>

#include "simulator/runtime/runtime.h"

// A program with very many small blocks would spend its time and memory here, so the later ones go unlisted.
enum { MAX_BLOCKS = 1 << 12, SMALL_BYTES = 256 };

typedef struct {
    Range range; // with one byte more, which libc's own header keeps clear of the next block
    void *caller;
    bool must_clear;
} HeapBlock;

// False when the list itself allocates or frees, and in a signal handler that has interrupted it.
static bool enter(HostHeap *heap) {
    if (this_thread.in_heap) return false;
    this_thread.in_heap = true;
    pthread_mutex_lock(&heap->lock);
    return true;
}

static void leave(HostHeap *heap) {
    pthread_mutex_unlock(&heap->lock);
    this_thread.in_heap = false;
}

static void before_fork(void) {
    pthread_mutex_lock(&default_runtime.heap.lock);
}

static void after_fork(void) {
    pthread_mutex_unlock(&default_runtime.heap.lock);
}

void heap_start(void) {
    pthread_atfork(before_fork, after_fork, after_fork);
}

static HeapBlock *block_at(const HostHeap *heap, uintptr_t address) {
    return ranges_find(&heap->blocks, (Range){address, address + 1});
}

static size_t size_of(const HeapBlock *block) {
    return block->range.end - block->range.start - 1;
}

bool heap_find(Runtime *runtime, uintptr_t address, HostObject *object) {
    if (!enter(&runtime->heap)) return false;
    const HeapBlock *listed = block_at(&runtime->heap, address);
    HeapBlock block = listed ? *listed : (HeapBlock){0};
    leave(&runtime->heap);
    if (!listed) return false;
    *object = (HostObject){HOST_HEAP_BLOCK, block.range.start, size_of(&block),
                           .place = host_line_of_code(runtime, (uintptr_t)block.caller - 1)};
    return true;
}

void heap_clear_when_freed(Runtime *runtime, uintptr_t address) {
    if (!enter(&runtime->heap)) return;
    HeapBlock *block = block_at(&runtime->heap, address);
    if (block) block->must_clear = true;
    leave(&runtime->heap);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,bugprone-reserved-identifier): libc's names
// Whatever is allocated or freed under the runtime's lock is our own, and is not listed.
// dlsym allocates, so it cannot be asked for these four.
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);
void __libc_free(void *memory);

// Takes note of what libc gave, or failed to give, and returns it.
static void *note_new(void *memory, size_t count, size_t size, void *caller) {
    HostHeap *heap = &default_runtime.heap;
    if (!memory && errno == ENOMEM) shortage_note_refusal(&default_runtime, count, size);
    if (!memory || this_thread.lock_depth || !enter(heap)) return memory;
    HeapBlock *block = heap->count < MAX_BLOCKS || count * size > SMALL_BYTES ? __libc_malloc(sizeof *block) : NULL;
    if (block) {
        *block = (HeapBlock){{(uintptr_t)memory, (uintptr_t)memory + count * size + 1}, caller, false};
        ranges_add(&heap->blocks, &block->range);
        heap->count++;
    }
    leave(heap);
    return memory;
}

static void forget(void *memory, bool may_clear) {
    HostHeap *heap = &default_runtime.heap;
    if (!memory || this_thread.lock_depth || !enter(heap)) return;
    const HeapBlock *block = block_at(heap, (uintptr_t)memory);
    if (block && block->range.start == (uintptr_t)memory) {
        if (block->must_clear && may_clear) memset(memory, 0, size_of(block));
        ranges_remove(&heap->blocks, block->range);
        heap->count--;
    }
    leave(heap);
}

EXPORT void *malloc(size_t size) {
    return note_new(__libc_malloc(size), 1, size, __builtin_return_address(0));
}

EXPORT void *calloc(size_t count, size_t size) {
    return note_new(__libc_calloc(count, size), count, size, __builtin_return_address(0));
}

EXPORT void *realloc(void *old, size_t size) {
    forget(old, false);
    return note_new(__libc_realloc(old, size), 1, size, __builtin_return_address(0));
}

EXPORT void *aligned_alloc(size_t alignment, size_t size) {
    return note_new(LIBC(&default_runtime, aligned_alloc)(alignment, size), 1, size, __builtin_return_address(0));
}

EXPORT int posix_memalign(void **memory, size_t alignment, size_t size) {
    int failure = LIBC(&default_runtime, posix_memalign)(memory, alignment, size);
    if (failure == ENOMEM) shortage_note_refusal(&default_runtime, 1, size);
    if (!failure) note_new(*memory, 1, size, __builtin_return_address(0));
    return failure;
}

EXPORT void free(void *memory) {
    forget(memory, true);
    __libc_free(memory);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name,bugprone-reserved-identifier)
