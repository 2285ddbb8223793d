#include "simulator/machine/schedule/alone.h"

#include <string.h>

#include "simulator/machine/internal.h"

Machine *worker_machine_new(const Machine *main, Interceptor interceptor) {
    Machine *worker = xaligned(sizeof *worker);
    worker->interceptor = interceptor;
    worker->max_steps = UINT64_MAX;
    worker_machine_refresh(worker, main);
    return worker;
}

void worker_machine_refresh(Machine *worker, const Machine *main) {
    worker->gpu = main->gpu;
    worker->executable = main->executable;
    worker->memory = main->memory;
}

void worker_machine_free(Machine *worker) {
    worker->executable = (Executable){0};
    worker->memory = (Memory){0};
    machine_free(worker);
}

// Stores never count as progress here, so a loop that only they can end is taken for a wait.
static bool take_turns(Block *block, bool (*goes_on)(void *context), void *context) {
    enum { TURN = 4096, IDLE_ROUNDS = 32 };
    Machine *machine = block->warps->machine;
    const Program *program = block->grid->program;
    uint8_t order[MAX_BLOCK_WARPS];
    for (uint32_t i = 0; i < block->warp_count; i++) order[i] = (uint8_t)i;
    // Without a race, only atomics can show the order.
    if (program->has_atomics) block_shuffle_warps(machine, block, order);
    for (uint32_t idle_rounds = 0; block->live_threads; idle_rounds = machine->progressed ? 0 : idle_rounds + 1) {
        if (idle_rounds > IDLE_ROUNDS + program->max_turns_without_looping) return false;
        machine->progressed = false;
        for (uint32_t i = 0; i < block->warp_count; i++) {
            Warp *warp = &block->warps[order[i]];
            if (!warp->active && !warp->parked) continue;
            warp_take_turn(warp, TURN);
            if (machine->fault) return false;
        }
        if (!goes_on(context)) return false;
    }
    return true;
}

bool block_run_alone(Block *block, uint64_t number, uint64_t seed, bool (*goes_on)(void *context), void *context) {
    Machine *machine = block->warps->machine;
    machine->random = seed;
    machine->steps = 0;
    machine->fault = CUDA_OK;
    machine->halted = false;
    block_begin(block, number);
    // Even a register that is read unset must not show which block this thread ran before.
    memset(block->warps->registers, 0, (size_t)block->grid->program->register_bytes * block->warp_count);
    EMIT(machine, block_started, block);
    bool is_done = take_turns(block, goes_on, context);
    EMIT(machine, block_finished, block);
    return is_done;
}
