#include <assert.h>

#include "simulator/program/decode/decoder.h"

Width width_of(PtxType type) {
    return type == PTX_PRED ? WIDTH_PREDICATE : ptx_type_size(type) > 4 ? WIDTH_64 : WIDTH_32;
}

Slot new_register(Decoder *decoder, Width width) {
    VEC_PUSH(&decoder->widths, width);
    return (Slot)decoder->widths.count - 1;
}

Slot constant(Decoder *decoder, Width width, uint64_t bits) {
    bits = width == WIDTH_PREDICATE ? bits != 0 : width == WIDTH_32 ? (uint32_t)bits : bits;
    MapValue *number = map_at(&decoder->constant_slots[width], bits);
    if (!number->number) {
        VEC_PUSH(&decoder->constants, (Constant){bits, width});
        number->number = decoder->constants.count;
    }
    return -(Slot)number->number;
}

uint64_t constant_bits(const Decoder *decoder, Slot slot) {
    return decoder->constants.items[-slot - 1].bits;
}

Width slot_width(const Decoder *decoder, Slot slot) {
    return slot < 0 ? decoder->constants.items[-slot - 1].width : decoder->widths.items[slot];
}

int32_t new_block(Decoder *decoder) {
    VEC_PUSH(&decoder->blocks,
             (BasicBlock){.next = NO_BLOCK, .taken = NO_BLOCK, .routine = decoder->routine, .loop = NO_LOOP});
    return (int32_t)decoder->blocks.count - 1;
}

void add_source(const Decoder *decoder, Instruction *instruction, Slot slot) {
    assert(instruction->source_count < MAX_SOURCES);
    instruction->source_widths[instruction->source_count] = slot_width(decoder, slot);
    instruction->sources[instruction->source_count++] = slot;
}

void add_result(const Decoder *decoder, Instruction *instruction, Slot slot) {
    assert(instruction->result_count < MAX_RESULTS);
    instruction->result_widths[instruction->result_count] = slot_width(decoder, slot);
    instruction->results[instruction->result_count++] = slot;
}

unsigned instruction_reads(Instruction *instruction, Slot **slots) {
    unsigned count = 0;
    for (; count < instruction->source_count; count++) slots[count] = &instruction->sources[count];
    if (instruction->guard != NO_SLOT) slots[count++] = &instruction->guard;
    return count;
}

Instruction new_instruction(Opcode opcode) {
    static const Instruction BLANK;
    Instruction instruction = BLANK;
    instruction.opcode = opcode;
    instruction.guard = NO_SLOT;
    return instruction;
}

static Place current_place(const Decoder *decoder) {
    return decoder->site ? decoder->site->place : NO_PLACE;
}

void emit(Decoder *decoder, Instruction instruction) {
    if (decoder->refused) return;
    instruction.place = current_place(decoder);
    VEC_PUSH(&block_at(decoder, decoder->block)->code, instruction);
    decoder->emitted++;
}

void emit_copy(Decoder *decoder, Slot to, Slot from) {
    if (slot_width(decoder, to) != slot_width(decoder, from)) refuse(decoder);
    Instruction copy = new_instruction(OP_COPY);
    add_result(decoder, &copy, to);
    add_source(decoder, &copy, from);
    emit(decoder, copy);
}

AluOp alu_named(const char *mnemonic) {
    PtxMnemonic parts;
    AluOp op = {0};
    if (!ptx_mnemonic_split(mnemonic, &parts) || !alu_select(&parts, false, &op)) abort();
    return op;
}

bool instruction_is(const Instruction *instruction, const AluOp *op) {
    return instruction->opcode == OP_ALU && instruction->alu.run == op->run &&
           instruction->alu.compute == op->compute && instruction->alu.modifiers == op->modifiers &&
           instruction->alu.source_types[0] == op->source_types[0];
}

Slot emit_alu(Decoder *decoder, const char *mnemonic, const Slot *sources) {
    Instruction instruction = new_instruction(OP_ALU);
    instruction.alu = alu_named(mnemonic);
    for (unsigned i = 0; i < instruction.alu.source_count; i++) {
        if (slot_width(decoder, sources[i]) != width_of(instruction.alu.source_types[i])) refuse(decoder);
        add_source(decoder, &instruction, sources[i]);
    }
    for (unsigned i = 0; i < instruction.alu.result_count; i++)
        add_result(decoder, &instruction, new_register(decoder, width_of(instruction.alu.result_types[i])));
    emit(decoder, instruction);
    return instruction.results[0];
}

void enter_block(Decoder *decoder, int32_t block) {
    block_at(decoder, decoder->block)->next = block;
    block_at(decoder, decoder->block)->place = current_place(decoder);
    decoder->block = block;
}

void emit_jump(Decoder *decoder, int32_t target) {
    if (decoder->refused) return;
    enter_block(decoder, target);
    decoder->block = new_block(decoder);
}

void emit_branch(Decoder *decoder, Slot condition, bool negated, int32_t target) {
    if (decoder->refused) return;
    Instruction branch = new_instruction(OP_BRANCH);
    branch.guard = condition;
    branch.guard_negated = negated;
    emit(decoder, branch);
    block_at(decoder, decoder->block)->taken = target;
    enter_block(decoder, new_block(decoder));
}

void emit_last(Decoder *decoder, Instruction instruction) {
    if (decoder->refused) return;
    emit(decoder, instruction);
    decoder->block = new_block(decoder);
}

void emit_unsupported(Decoder *decoder, char *feature) {
    VEC_PUSH(&decoder->program->unsupported, feature);
    Instruction instruction = new_instruction(OP_UNSUPPORTED);
    instruction.unsupported = feature;
    emit_last(decoder, instruction);
}

Slot emit_frame_address(Decoder *decoder, uint32_t frame, uint32_t offset) {
    if (decoder->routine == 0 && offset != CALL_AREA) return constant(decoder, WIDTH_64, local_address(offset, frame));
    Instruction instruction = new_instruction(OP_FRAME);
    instruction.frame.index = frame;
    instruction.frame.offset = offset;
    add_result(decoder, &instruction, new_register(decoder, WIDTH_64));
    emit(decoder, instruction);
    return instruction.results[0];
}

Slot emit_frame(Decoder *decoder, uint32_t offset, uint32_t size, const char *owner) {
    Program *program = decoder->program;
    if (program->frames.count == MAX_FRAMES || (offset != CALL_AREA && (uint64_t)offset + size > MAX_STACK_BYTES)) {
        refuse(decoder);
        return constant(decoder, WIDTH_64, 0);
    }
    VEC_PUSH(&program->frames, (LocalFrame){owner, size});
    Routine *routine = &decoder->routines.items[decoder->routine];
    if (offset != CALL_AREA && offset + size > routine->frame_bytes)
        routine->frame_bytes = (uint32_t)round_up(offset + size, LOCAL_ALIGNMENT);
    return emit_frame_address(decoder, (uint32_t)program->frames.count - 1, offset);
}

static Instruction word_access(Decoder *decoder, Opcode opcode, Slot address, uint32_t offset, Slot value) {
    Instruction access = new_instruction(opcode);
    PtxType type = slot_width(decoder, value) == WIDTH_64 ? PTX_B64 : PTX_B32;
    access.memory = (MemoryOp){.offset = offset, .type = type, .element_size = ptx_type_size(type), .element_count = 1};
    add_source(decoder, &access, address);
    return access;
}

void emit_load(Decoder *decoder, Slot to, Slot address, uint32_t offset) {
    Instruction load = word_access(decoder, OP_LOAD, address, offset, to);
    add_result(decoder, &load, to);
    emit(decoder, load);
}

void emit_store(Decoder *decoder, Slot address, uint32_t offset, Slot value) {
    Instruction store = word_access(decoder, OP_STORE, address, offset, value);
    add_source(decoder, &store, value);
    emit(decoder, store);
}
