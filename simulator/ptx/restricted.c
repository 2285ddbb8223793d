// Neither PTX nor a mangled name records __restrict__. But the optimiser reads a parameter's data through the
// read-only cache, with ld.global.nc, once __restrict__ has told it that nothing in the kernel writes that data.
#include <string.h>

#include "base/text.h"
#include "simulator/ptx/module.h"

// The parameters that an operand is computed from, given those of each register.
static ParameterSet bases_of(const PtxFunction *kernel, const ParameterSet *registers, const PtxOperand *operand) {
    if (operand->kind == OPERAND_ADDRESS && operand->item_count == 1) operand = operand->items;
    if (operand->kind == OPERAND_REGISTER) return registers[operand->index];
    bool is_parameter = operand->kind == OPERAND_VARIABLE && operand->variable->index < kernel->parameter_count;
    return is_parameter ? parameter_set_of(operand->variable->index) : 0;
}

// Returns whether its result gained a base. What is loaded from memory has none.
static bool pass_on(const PtxFunction *kernel, ParameterSet *registers, const PtxInstruction *ptx) {
    if (!ptx->operand_count || ptx->operands->kind != OPERAND_REGISTER) return false;
    uint32_t result = ptx->operands->index;
    if (ptx_type_size(kernel->registers.items[result]) != sizeof(uint64_t)) return false;
    ParameterSet before = registers[result];
    for (uint32_t i = 1; i < ptx->operand_count; i++) {
        if (ptx->operands[i].kind != OPERAND_ADDRESS || string_starts_with(ptx->mnemonic, "ld.param"))
            registers[result] |= bases_of(kernel, registers, &ptx->operands[i]);
    }
    return registers[result] != before;
}

static ParameterSet find_read_only(const PtxFunction *kernel) {
    SCOPED_FREE ParameterSet *registers = xcalloc(kernel->registers.count + 1, sizeof *registers);
    for (bool changed = true; changed;) {
        changed = false;
        VEC_EACH(ptx, &kernel->instructions) changed |= pass_on(kernel, registers, ptx);
    }
    ParameterSet cached = 0, others = 0;
    VEC_EACH(ptx, &kernel->instructions) {
        for (uint32_t i = 0; i < ptx->operand_count && !strstr(ptx->mnemonic, ".param"); i++) {
            if (ptx->operands[i].kind != OPERAND_ADDRESS) continue;
            *(strstr(ptx->mnemonic, ".nc.") ? &cached : &others) |= bases_of(kernel, registers, &ptx->operands[i]);
        }
    }
    return cached & ~others;
}

void ptx_mark_restricted(PtxModule *module, const PtxModule *optimised) {
    VEC_EACH(kernel, &optimised->functions) {
        ParameterSet read_only = (*kernel)->is_kernel ? find_read_only(*kernel) : 0;
        if (!read_only) continue;
        VEC_EACH(function, &module->functions) {
            if (strcmp((*function)->name, (*kernel)->name) == 0) (*function)->read_only_parameters = read_only;
        }
    }
}
