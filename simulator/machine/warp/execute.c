// The interpreter's loop.
#include <stdalign.h>

#include "simulator/machine/device_runtime/builtin.h"
#include "simulator/machine/internal.h"
#include "simulator/program/address.h"

VECTORISED static void blend(void *restrict to, const void *restrict from, Width width, LaneMask lanes) {
    if (width == WIDTH_PREDICATE) {
        *(LaneMask *)to = (*(LaneMask *)to & ~lanes) | (*(const LaneMask *)from & lanes);
    } else if (width == WIDTH_32) {
        uint32_t *old = to;
        const uint32_t *new = from;
        ALL_LANES(lane) old[lane] ^= (old[lane] ^ new[lane]) & -(lanes >> lane & 1);
    } else {
        uint64_t *old = to;
        const uint64_t *new = from;
        for (uint64_t lane = 0; lane < WARP_SIZE; lane++)
            old[lane] ^= (old[lane] ^ new[lane]) & -((uint64_t)lanes >> lane & 1);
    }
}

static inline void run_alu(Warp *warp, const Instruction *instruction) {
    AluOperands operands;
    operands.lanes = warp->active;
    // Unused operands are slot 0, which is harmless to point at and cheaper than counting.
    for (unsigned i = 0; i < ALU_MAX_SOURCES; i++) operands.sources[i] = warp_source(warp, instruction->sources[i]);
    if (warp->active == warp->live) {
        for (unsigned i = 0; i < ALU_MAX_RESULTS; i++) operands.results[i] = warp->registers + instruction->results[i];
        instruction->alu.run(&instruction->alu, &operands);
        return;
    }
    alignas(64) uint64_t results[ALU_MAX_RESULTS][WARP_SIZE];
    for (unsigned i = 0; i < ALU_MAX_RESULTS; i++) operands.results[i] = results[i];
    instruction->alu.run(&instruction->alu, &operands);
    for (unsigned i = 0; i < instruction->result_count; i++)
        blend(warp->registers + instruction->results[i], results[i], instruction->result_widths[i], warp->active);
}

static inline void run_branch(Warp *warp, const Instruction *instruction) {
    LaneMask taken = warp->active;
    if (instruction->guard != NO_SLOT) {
        LaneMask guard = *(const LaneMask *)(warp->registers + instruction->guard);
        taken &= instruction->guard_negated ? ~guard : guard;
        EMIT(warp->machine, branch, &(Branch){{warp, instruction, warp->active}, taken});
    }
    if (!taken) {
        warp->pc++;
        return;
    }
    if (taken != warp->active) {
        warp_park(warp, warp->active & ~taken, warp->pc + 1);
        if (warp->pc + 1 < warp->rejoin_pc) warp->rejoin_pc = warp->pc + 1;
    }
    warp->pc = instruction->branch.target;
    if (instruction->branch.loop != NO_LOOP && wait_note_pass(warp, instruction->branch.loop)) {
        warp->yielding |= taken;
        warp_park(warp, taken, warp->pc);
    }
}

static void read_frame(const Step *step) {
    const Instruction *instruction = step->instruction;
    EACH_LANE(lane, step->lanes) {
        uint32_t start = step->warp->frame_base[lane] + instruction->frame.offset;
        if (start + warp_program(step->warp)->frames.items[instruction->frame.index].size >= MAX_STACK_BYTES) {
            access_fail(&(BadAccess){step->warp, instruction, lane, .problem = BAD_STACK_OVERFLOW},
                        CUDA_ILLEGAL_ADDRESS);
            return;
        }
        warp_write(step->warp, instruction, 0, lane, local_address(start, instruction->frame.index));
    }
}

// Lanes that stay active go on to the next instruction.
static void run_other(const Step *step) {
    switch (step->instruction->opcode) {
    case OP_LOAD:
    case OP_STORE:
    case OP_ATOMIC: access_run(step); break;
    case OP_SPECIAL: special_read(step); break;
    case OP_FRAME: read_frame(step); break;
    case OP_FENCE: EMIT(step->warp->machine, fence, step); break;
    case OP_BARRIER: barrier_arrive(step); break;
    case OP_EXCHANGE: exchange_arrive(step); break;
    case OP_SLEEP: wait_sleep(step); break;
    case OP_CALL: warp_call(step); break;
    case OP_RETURN: warp_return(step->warp); break;
    case OP_BUILTIN: builtin_run(step); break;
    case OP_EXIT: warp_exit(step->warp); break;
    case OP_TRAP:
        EMIT(step->warp->machine, assertion, &(Assertion){*step, NULL});
        machine_raise(step->warp, CUDA_LAUNCH_FAILURE);
        break;
    default:
        machine_halt(step->warp->machine, HALT_UNSUPPORTED, step, step->instruction->unsupported);
        machine_raise(step->warp, CUDA_LAUNCH_FAILURE);
    }
}

void warp_take_turn(Warp *warp, uint32_t steps) {
    const Instruction *code = warp_program(warp)->code.items;
    Machine *machine = warp->machine;
    for (; steps; steps--) {
        if ((!warp->active || warp->pc >= warp->rejoin_pc) && !warp_regroup(warp)) return;
        const Instruction *instruction = &code[warp->pc];
        machine->steps++;
        if (warp->step_watchers) EMIT(machine, step, &(Step){warp, instruction, warp->active});
        if (instruction->opcode == OP_BRANCH) {
            run_branch(warp, instruction);
            continue;
        }
        if (instruction->opcode == OP_ALU)
            run_alu(warp, instruction);
        else
            run_other(&(Step){warp, instruction, warp->active});
        warp->pc++;
    }
}
