#include "simulator/runtime/host/shortage.h"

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

void shortage_note_refusal(Runtime *runtime, size_t count, size_t size) {
    struct mallinfo2 heap = mallinfo2();
    size_t promised = runtime->session.settings.host_memory;
    size_t held = heap.uordblks + heap.hblkhd;
    if (count && size && held < promised && count <= (promised - held) / size) shortage_stop(runtime);
}
