// Shares grids between the machine and its Speculator.
#include "simulator/machine/internal.h"

static bool is_speculated(const Grid *grid) {
    return grid->observed_until < grid->block_count;
}

void grid_pass_blocks(Grid *grid, uint64_t count, uint64_t steps) {
    Machine *machine = grid->task->machine;
    grid->observed_until = grid->blocks_started += count;
    grid->blocks_finished += count;
    grid->blocks_passed += count;
    machine->steps += steps;
    machine->memory.version++;
}

void grid_repeat_blocks(Grid *grid, uint64_t steps) {
    grid_pass_blocks(grid, grid->block_count, 0);
    grid->task->machine->skipped_ns += steps / STEPS_PER_NS;
}

void grid_observe_blocks(Grid *grid, uint64_t count) {
    uint64_t left = grid->block_count - grid->blocks_started;
    grid->observed_until = grid->blocks_started + (count < left ? count : left);
    grid->task->machine->may_dispatch = true;
}

bool grids_observe_all(Machine *machine) {
    bool any = false;
    VEC_EACH(grid, &machine->grids) {
        any |= is_speculated(*grid);
        grid_observe_blocks(*grid, UINT64_MAX);
    }
    return any;
}

bool grids_speculate(Machine *machine) {
    bool has_observed = false, has_speculated = false, may_start = !machine->resident.count;
    VEC_EACH(grid, &machine->grids) {
        has_observed |= !(*grid)->is_accepted;
        has_speculated |= is_speculated(*grid);
        may_start &= (*grid)->blocks_started == (*grid)->observed_until;
    }
    if (!has_speculated) return false;
    // A grid that can only be observed may wait for the others, or time them. And a halt needs blocks to point at.
    if (has_observed || machine->interrupted || machine->steps > machine->max_steps) {
        grids_observe_all(machine);
        return false;
    }
    if (!may_start) return false;
    Grid *grid = machine->grids.items[machine_random(machine, (uint32_t)machine->grids.count)];
    machine->progressed = true;
    machine->speculator.run(machine->speculator.state, grid);
    return true;
}
