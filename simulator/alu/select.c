// Finds an instruction's row in the ALU's parts of the table, and makes an operation of it.
#include "simulator/alu/compute.h"

const InstructionForm *alu_find_form(const PtxMnemonic *mnemonic) {
    static const InstructionForm *const PARTS[] = {alu_integer_forms, alu_bit_forms,     alu_compare_forms,
                                                   alu_float_forms,   alu_convert_forms, alu_video_forms};
    const InstructionForm *form = NULL;
    for (size_t i = 0; !form && i < COUNT_OF(PARTS); i++) form = form_find(PARTS[i], mnemonic);
    return form;
}

AluOp alu_operation(const InstructionForm *form, const PtxMnemonic *mnemonic, bool with_optional_result) {
    AluOp op = {.run = alu_run_lanes, .form = form, .named_type = mnemonic->types[0]};
    for (unsigned i = 0; i < mnemonic->modifier_count; i++) op.modifiers |= modifier_named(mnemonic->modifiers[i]);
    const char *at = form->operands;
    FormOperand operand;
    while (form_next_operand(&at, mnemonic, &operand))
        for (unsigned i = 0; i < operand.length && (with_optional_result || !operand.is_optional); i++)
            op.result_types[op.result_count++] = operand.type;
    while (form_next_operand(&at, mnemonic, &operand)) op.source_types[op.source_count++] = operand.type;
    alu_vectorise(mnemonic, &op);
    return op;
}
