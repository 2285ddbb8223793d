// The table of instructions as data.
#include "simulator/program/decode/decoder.h"

static const InstructionForm FORMS[] = {
#define SPELLING(code, spelling, shape, ...) {.name = spelling, .operands = shape, .opcode = OP_##code, __VA_ARGS__},
#define INSTRUCTION(code, spelling, shape, issue_pipe, handler, ...) SPELLING(code, spelling, shape, __VA_ARGS__)
#define REWRITE(spelling, lowering) {.name = spelling, .lower = lowering},
#include "simulator/program/instructions.def"
    {0}};

static const InstructionForm OPCODES[] = {
#define INSTRUCTION(code, spelling, shape, issue_pipe, handler, ...) \
    {.name = spelling, .pipe = issue_pipe, __VA_ARGS__},
#include "simulator/program/instructions.def"
};

const InstructionForm *find_form(const PtxMnemonic *mnemonic) {
    return form_find(FORMS, mnemonic) ?: alu_find_form(mnemonic);
}

const InstructionForm *instruction_form(const Instruction *instruction) {
    return instruction->opcode == OP_ALU ? instruction->alu.form : &OPCODES[instruction->opcode];
}

bool instruction_has(const Instruction *instruction, Trait traits) {
    return (OPCODES[instruction->opcode].traits & traits) == traits;
}

Pipe instruction_pipe(const Instruction *instruction) {
    Pipe pipe = instruction_form(instruction)->pipe;
    return pipe == PIPE_FLOAT && instruction->source_widths[0] == WIDTH_64 ? PIPE_DOUBLE : pipe;
}
