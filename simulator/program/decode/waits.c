// Finds the loops that may be waits, the reads that poll or steer, and the loads that a compare-and-swap checks.
//
// A loop's state is the registers that one pass hands to the next and that can steer it or reach memory. If a pass
// leaves them and all memory as they were, so will every later pass: the loop waits for another thread, or the clock.
#include "simulator/program/decode/decoder.h"

// Stands in the set for all of local memory, where unoptimised code keeps its structs.
enum { LOCAL_MEMORY = -1 };

static void add_reads(Slice *slice, Instruction *instruction) {
    EACH_READ(read, instruction) slice_add(slice, *read);
}

static uint64_t fixed_address(const Decoder *decoder, const Instruction *access) {
    return access->sources[0] < 0 ? constant_bits(decoder, access->sources[0]) + (uint64_t)access->memory.offset : 0;
}

static bool is_local(const Slice *slice, const Instruction *instruction, Opcode opcode) {
    return instruction->opcode == opcode && address_is_local(fixed_address(slice->decoder, instruction));
}

static bool feeds(const Slice *slice, Instruction *instruction) {
    EACH_RESULT(result, instruction)
        if (slice_has(slice, *result)) return true;
    return is_local(slice, instruction, OP_STORE) && slice_has(slice, LOCAL_MEMORY);
}

// Adds all that the set's registers are computed from.
static void close_backward(Slice *slice) {
    for (size_t before = SIZE_MAX; before != slice->set.count;) {
        before = slice->set.count;
        for (size_t at = slice->end; at-- > slice->first;) {
            const BasicBlock *block = block_in_order(slice->decoder, at);
            for (size_t i = block->code.count; i-- > 0;) {
                Instruction *instruction = &block->code.items[i];
                if (!feeds(slice, instruction)) continue;
                add_reads(slice, instruction);
                if (is_local(slice, instruction, OP_LOAD)) map_at(&slice->set, (uint64_t)LOCAL_MEMORY);
            }
        }
    }
}

static void slice_branches(Slice *slice) {
    EACH_IN_SLICE(instruction, slice) slice_add(slice, instruction->guard);
    close_backward(slice);
}

static bool is_clock(const Decoder *decoder, const Instruction *instruction) {
    (void)decoder;
    return instruction->opcode == OP_SPECIAL && instruction->special.which == SPECIAL_CLOCK;
}

// The registers that the results of such instructions flow into.
static Slice slice_forward(const Slice *code, bool (*is_source)(const Decoder *, const Instruction *)) {
    Slice reached = {code->decoder, code->first, code->end, {0}};
    for (size_t before = SIZE_MAX; before != reached.set.count;) {
        before = reached.set.count;
        EACH_IN_SLICE(instruction, code) {
            bool is_reached = is_source(code->decoder, instruction);
            EACH_READ(read, instruction) is_reached |= slice_has(&reached, *read);
            if (is_reached)
                EACH_RESULT(result, instruction) slice_add(&reached, *result);
        }
    }
    return reached;
}

static void describe_branches(const Slice *slice, Loop *loop) {
    EACH_IN_SLICE(instruction, slice) {
        if (!loop->place && instruction->opcode == OP_BRANCH) loop->place = instruction->place;
        loop->sleeps |= instruction->opcode == OP_SLEEP;
        if (!feeds(slice, instruction)) continue;
        loop->reads_clock |= is_clock(slice->decoder, instruction);
        if (!instruction_has(instruction, READS_MEMORY) || loop->polls || is_local(slice, instruction, OP_LOAD))
            continue;
        if (address_in(WINDOW_PARAMETERS, fixed_address(slice->decoder, instruction))) continue;
        loop->reads_memory = true;
        loop->poll_place = instruction->place;
        loop->polls = instruction->memory.strength != STRENGTH_PLAIN;
    }
}

static void find_state(Slice *slice, const BasicBlock *header, Loop *loop) {
    Slice defined = {slice->decoder, slice->first, slice->end, {0}};
    EACH_IN_SLICE(instruction, slice) {
        EACH_RESULT(result, instruction) slice_add(&defined, *result);
        if (instruction_has(instruction, HAS_EFFECT)) add_reads(slice, instruction);
    }
    close_backward(slice);
    Slice timed = slice_forward(slice, is_clock);
    VEC_EACH(slot, &header->live_in) {
        if (slice_has(slice, *slot) && slice_has(&defined, *slot) && !(loop->reads_clock && slice_has(&timed, *slot)))
            VEC_PUSH(&loop->state, (Register){*slot, slot_width(slice->decoder, *slot)});
    }
    VEC_EACH(state, &loop->state)
        if (loop->polls && try_counter(&defined, *state, &loop->counter)) break;
    map_free(&timed.set);
    map_free(&defined.set);
}

static void study_loop(const Decoder *decoder, size_t first) {
    Program *program = decoder->program;
    const BasicBlock *header = block_in_order(decoder, first);
    Loop *loop = &program->loops.items[header->loop];
    Slice slice = {decoder, first, loop_end(decoder, first), {0}};
    slice_branches(&slice);
    describe_branches(&slice, loop);
    if (!loop->place) loop->place = header->place;
    find_state(&slice, header, loop);
    if (loop->polls || loop->reads_clock || loop->sleeps || !loop->state.count)
        loop->watch = (int32_t)program->watch_count++;
    map_free(&slice.set);
}

static uint64_t shared_scalar(const Slice *slice, const Instruction *instruction, Opcode opcode) {
    uint64_t address = instruction->opcode == opcode ? fixed_address(slice->decoder, instruction) : 0;
    return address_in(WINDOW_SHARED, address) ? address : 0;
}

// One thread often reads a flag for its block, and stores the answer in a shared scalar.
static void close_through_shared(Slice *slice) {
    SCOPED(map_free) Map scalars = {0};
    for (size_t before = SIZE_MAX; before != slice->set.count;) {
        before = slice->set.count;
        EACH_IN_SLICE(instruction, slice) {
            uint64_t address = shared_scalar(slice, instruction, OP_LOAD);
            if (address && feeds(slice, instruction)) map_at(&scalars, address);
        }
        EACH_IN_SLICE(instruction, slice) {
            uint64_t address = shared_scalar(slice, instruction, OP_STORE);
            if (address && map_find(&scalars, address)) slice_add(slice, instruction->sources[1]);
        }
        close_backward(slice);
    }
}

static bool may_poll(const Instruction *instruction) {
    bool reads = instruction_has(instruction, READS_MEMORY);
    return reads && instruction->result_count && instruction->memory.strength != STRENGTH_PLAIN;
}

static bool is_fed_through_pointer(const Slice *slice) {
    EACH_IN_SLICE(instruction, slice) {
        if (instruction->opcode == OP_LOAD && instruction->sources[0] >= 0 && feeds(slice, instruction)) return true;
    }
    return false;
}

// An atomic's result may reach a branch through any memory, such as the end of dynamic shared memory, or a local
// variable that cuda::atomic fills in through a pointer.
static void close_through_memory(Slice *slice) {
    bool branches_on_memory = is_fed_through_pointer(slice) || slice_has(slice, LOCAL_MEMORY);
    EACH_IN_SLICE(instruction, slice) {
        if (branches_on_memory && instruction->opcode == OP_STORE) slice_add(slice, instruction->sources[1]);
    }
    close_backward(slice);
}

static void mark_polls(const Slice *slice, Opcode opcode) {
    Program *program = slice->decoder->program;
    EACH_IN_SLICE(instruction, slice) {
        if (instruction->opcode != opcode || !may_poll(instruction) || !feeds(slice, instruction)) continue;
        instruction->memory.polls = program->polls = true;
        program->polls_volatile |= instruction->memory.strength == STRENGTH_VOLATILE;
    }
}

static void find_polls(const Decoder *decoder) {
    Slice slice = {decoder, 0, decoder->order.count, {0}};
    bool any = false;
    EACH_IN_SLICE(instruction, &slice) any |= may_poll(instruction);
    if (!any) return;
    slice_branches(&slice);
    close_through_shared(&slice);
    mark_polls(&slice, OP_LOAD);
    close_through_memory(&slice);
    mark_polls(&slice, OP_ATOMIC);
    map_free(&slice.set);
}

static bool passes_bits_on(const Slice *slice, const Instruction *instruction) {
    if (instruction->opcode == OP_ALU)
        return instruction->alu.form->flow != FLOW_MIX && instruction->alu.form->flow != FLOW_MULTIPLY;
    return instruction->opcode == OP_COPY || is_local(slice, instruction, OP_STORE);
}

// A compare-and-swap loop begins with an ordinary load. That is no race, since a stale value only costs one more pass.
static void find_guesses(const Decoder *decoder) {
    Slice slice = {decoder, 0, decoder->order.count, {0}};
    EACH_IN_SLICE(instruction, &slice) {
        if (instruction->opcode == OP_ATOMIC && instruction->source_count == 3)
            slice_add(&slice, instruction->sources[1]);
    }
    for (size_t before = 0; before != slice.set.count;) {
        before = slice.set.count;
        EACH_IN_SLICE(instruction, &slice) {
            if (!feeds(&slice, instruction)) continue;
            if (is_local(&slice, instruction, OP_LOAD))
                map_at(&slice.set, (uint64_t)LOCAL_MEMORY);
            else if (instruction->opcode == OP_LOAD)
                instruction->memory.checked_by_cas = true;
            else if (passes_bits_on(&slice, instruction))
                add_reads(&slice, instruction);
        }
    }
    map_free(&slice.set);
}

static bool reads_data(const Decoder *decoder, const Instruction *instruction) {
    return instruction_has(instruction, READS_MEMORY) &&
           !address_in(WINDOW_PARAMETERS, fixed_address(decoder, instruction));
}

static void mark_indirect_accesses(const Slice *code) {
    Slice loaded = slice_forward(code, reads_data);
    EACH_IN_SLICE(instruction, code) {
        if (instruction_is_access(instruction))
            instruction->memory.is_indirect = slice_has(&loaded, instruction->sources[0]);
    }
    map_free(&loaded.set);
}

// Whether the order in which threads take a lock matters depends on what they do with what they read.
static void find_steering_reads(const Decoder *decoder) {
    Program *program = decoder->program;
    Slice slice = {decoder, 0, decoder->order.count, {0}};
    bool has_fence = false, has_swap = false;
    EACH_IN_SLICE(instruction, &slice) {
        has_fence |= instruction->opcode == OP_FENCE;
        has_swap |= instruction->opcode == OP_ATOMIC && atomic_may_take_lock(instruction);
    }
    program->may_lock = has_fence && has_swap && !program->allocates;
    if (!program->may_lock) return;
    mark_indirect_accesses(&slice);
    slice_branches(&slice);
    EACH_IN_SLICE(instruction, &slice) {
        program->branches_on_data |= reads_data(decoder, instruction) && !instruction->memory.polls &&
                                     !is_local(&slice, instruction, OP_LOAD) && feeds(&slice, instruction);
    }
    EACH_IN_SLICE(instruction, &slice) {
        if (instruction_has(instruction, HAS_ADDRESS)) slice_add(&slice, instruction->sources[0]);
    }
    close_backward(&slice);
    if (is_fed_through_pointer(&slice)) map_at(&slice.set, (uint64_t)LOCAL_MEMORY);
    close_backward(&slice);
    EACH_IN_SLICE(instruction, &slice) {
        if (instruction_has(instruction, READS_MEMORY))
            instruction->memory.steers = instruction->memory.polls || feeds(&slice, instruction);
    }
    map_free(&slice.set);
}

void find_waits(Decoder *decoder) {
    for (size_t at = 0; at < decoder->order.count; at++)
        if (starts_loop(decoder, at)) study_loop(decoder, at);
    find_polls(decoder);
    find_guesses(decoder);
    find_steering_reads(decoder);
}
