// Finds an instruction's form in the tables, and works out its operands.
#include <string.h>

#include "simulator/alu/form.h"

static const AluForm *const TABLES[] = {alu_integer_forms, alu_bit_forms,     alu_compare_forms,
                                        alu_float_forms,   alu_convert_forms, alu_video_forms};

static Modifiers modifier_named(const char *name) {
    static const char *const SPELLINGS[] = {
#define X(constant, spelling) spelling,
        ALU_MODIFIERS(X)
#undef X
    };
    for (size_t i = 0; i < COUNT_OF(SPELLINGS); i++)
        if (strcmp(SPELLINGS[i], name) == 0) return (Modifiers)1 << i;
    return 0;
}

static bool read_modifiers(const PtxMnemonic *mnemonic, Modifiers *modifiers) {
    for (unsigned i = 0; i < mnemonic->modifier_count; i++) {
        Modifiers modifier = modifier_named(mnemonic->modifiers[i]);
        if (!modifier) return false;
        *modifiers |= modifier;
    }
    return __builtin_popcountll(*modifiers & (ROUNDINGS | WHOLE_ROUNDINGS)) <= 1;
}

static bool form_fits(const AluForm *form, const PtxMnemonic *mnemonic, Modifiers modifiers) {
    if (form->name[0] != mnemonic->name[0] || strcmp(form->name, mnemonic->name) != 0) return false;
    for (unsigned i = 0; i < PTX_MAX_TYPES; i++)
        if (i < mnemonic->type_count ? !(form->types[i] >> mnemonic->types[i] & 1) : form->types[i] != 0) return false;
    if (form->one_of && __builtin_popcountll(modifiers & form->one_of) != 1) return false;
    return !(modifiers & ~(form->one_of | form->optional));
}

static PtxType operand_type(char letter, const PtxMnemonic *mnemonic) {
    static const PtxType WIDE[] = {[PTX_U16] = PTX_U32, [PTX_U32] = PTX_U64, [PTX_S16] = PTX_S32, [PTX_S32] = PTX_S64};
    static const PtxType HALF[] = {[PTX_B16] = PTX_B8, [PTX_B32] = PTX_B16, [PTX_B64] = PTX_B32};
    switch (letter) {
    case 'w': return WIDE[mnemonic->types[0]];
    case 'h': return HALF[mnemonic->types[0]];
    case 'u': return PTX_U32;
    case 'p':
    case 'c': return PTX_PRED;
    default: return mnemonic->types[letter - '0'];
    }
}

static void read_shape(const char *shape, const PtxMnemonic *mnemonic, AluOp *op) {
    for (; *shape != '='; shape++) {
        op->writes_carry = *shape == 'c';
        op->result_types[op->result_count++] = operand_type(*shape, mnemonic);
    }
    for (shape++; *shape; shape++) {
        op->reads_carry = *shape == 'c';
        op->source_types[op->source_count++] = operand_type(*shape, mnemonic);
    }
}

static const AluForm *find_form(const PtxMnemonic *mnemonic, Modifiers modifiers) {
    for (size_t i = 0; i < COUNT_OF(TABLES); i++)
        for (const AluForm *form = TABLES[i]; form->name; form++)
            if (form_fits(form, mnemonic, modifiers)) return form;
    return NULL;
}

bool alu_select(const PtxMnemonic *mnemonic, bool two_results, AluOp *op) {
    memset(op, 0, sizeof *op);
    if (!read_modifiers(mnemonic, &op->modifiers)) return false;
    const AluForm *form = find_form(mnemonic, op->modifiers);
    if (!form) return false;
    op->run = alu_run_lanes;
    op->compute = form->compute;
    op->named_type = mnemonic->types[0];
    op->flow = form->flow;
    op->moved_sources = form->moved_sources;
    read_shape(form->shape, mnemonic, op);
    if (two_results && strcmp(form->name, "setp") == 0) op->result_types[op->result_count++] = PTX_PRED;
    if (two_results && (op->result_count != 2 || op->writes_carry)) return false;
    alu_vectorise(mnemonic, op);
    return true;
}
