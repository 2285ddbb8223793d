#include "simulator/runtime/host/loads.h"

#include <errno.h>
#include <string.h>

#include "simulator/include/warpbook_sim_host.h"
#include "simulator/runtime/runtime.h"

enum { WORD = sizeof(uint32_t) };

void loads_note_transfer(Runtime *runtime, const Transfer *transfer) {
    if (runtime->host_reads && host_read_note_transfer(runtime->host_reads, transfer))
        heap_clear_when_freed(runtime, transfer->to ? transfer->to->address : (uintptr_t)transfer->host_to);
}

static bool may_be_unwritten(Runtime *runtime, uintptr_t address) {
    if (!runtime->host_reads || this_thread.lock_depth) return false;
    return guard_may_cover(&runtime->guard, address) || host_read_has_downloads(runtime->host_reads);
}

// Where the C++ library loads an element only to store it elsewhere, as when a vector grows.
static bool is_mover(const char *function) {
    static const char *const MOVERS[] = {"construct",    "construct_at", "_Construct", "__copy_m", "__copy_move_b",
                                         "__assign_one", "operator=",    "pair",       "swap"};
    size_t length = strcspn(function, "<");
    for (size_t i = 0; i < COUNT_OF(MOVERS); i++)
        if (strlen(MOVERS[i]) == length && strncmp(function, MOVERS[i], length) == 0) return true;
    return false;
}

static bool only_moves(Runtime *runtime, uintptr_t code) {
    const MapValue *known = map_find(&runtime->host_movers, code);
    if (known) return known->number;
    const char *function = debug_info_function(&runtime->debug_info, code);
    bool moves = function && is_mover(function);
    map_at(&runtime->host_movers, code)->number = moves;
    return moves;
}

static Place find_place(void *runtime) {
    return host_line_here(runtime);
}

// `caller` is NULL when the bytes are being written to a file.
static void judge(Runtime *runtime, uintptr_t address, unsigned size, void *caller) {
    int saved_errno = errno;
    runtime_lock(runtime);
    Buffer *buffer = allocation_holding(runtime, (void *)address);
    HostUse use = !caller ? HOST_USE_FILE : only_moves(runtime, (uintptr_t)caller - 1) ? HOST_USE_MOVE : HOST_USE_VALUE;
    host_read_judge(runtime->host_reads, &(HostRead){address, size, buffer, use, find_place, runtime});
    runtime_unlock(runtime);
    errno = saved_errno;
}

void loads_note_output(Runtime *runtime, const void *pointer, size_t bytes) {
    uintptr_t start = (uintptr_t)pointer;
    if (!may_be_unwritten(runtime, start) || !start) return;
    for (uintptr_t word = round_up(start, WORD); word + WORD <= start + bytes; word += WORD) {
        if (*(const uint32_t *)word != POISON_WORD) continue;
        judge(runtime, word, WORD, NULL);
        return;
    }
}

void loads_watch_end(const Buffer *buffer, bool watch) {
    uintptr_t end = buffer->address + buffer->size;
    if (!warpbook_sim_ends || end % WARPBOOK_SIM_PAGE == 0) return;
    uintptr_t *slot = warpbook_sim_end_slot(end);
    if (watch || *slot == end) *slot = watch ? end : 0;
}

void warpbook_sim_passed_end(uintptr_t address, int writes) {
    Runtime *runtime = &default_runtime;
    int saved_errno = errno;
    runtime_lock(runtime);
    const Buffer *buffer = buffer_near(runtime->machine, address);
    loads_watch_end(buffer, false); // The first overrun stands for the rest.
    HostFault fault = {.address = address, .writes = writes, .call.place = host_line_here(runtime)};
    if (fault.call.place) small_overrun_report(runtime->findings, &fault, buffer);
    runtime_unlock(runtime);
    errno = saved_errno;
}

void warpbook_sim_loaded_poison(uintptr_t address, unsigned size, void *caller) {
    Runtime *runtime = &default_runtime;
    if (!may_be_unwritten(runtime, address) || host_read_is_settled(runtime->host_reads, address)) return;
    // In guarded memory, a look at the rest of the word would count as the program's own touch.
    if (guard_may_cover(&runtime->guard, address) || *(const uint32_t *)(address - address % WORD) == POISON_WORD)
        judge(runtime, address, size, caller);
}
