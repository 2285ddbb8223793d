#include "simulator/ptx/form.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

Modifiers modifier_named(const char *name) {
    static const char *const SPELLINGS[] = {
#define X(constant, spelling) spelling,
        PTX_MODIFIERS(X)
#undef X
    };
    for (size_t i = 0; i < COUNT_OF(SPELLINGS); i++)
        if (strcmp(SPELLINGS[i], name) == 0) return (Modifiers)1 << i;
    return 0;
}

static bool form_fits(const InstructionForm *form, const PtxMnemonic *mnemonic) {
    size_t length = strlen(mnemonic->name);
    if (strncmp(form->name, mnemonic->name, length) != 0 || strcspn(form->name, ".") != length) return false;
    PtxMnemonic required;
    required.modifier_count = 0;
    if (form->name[length]) ptx_mnemonic_split(form->name, &required);
    for (unsigned i = 0; i < required.modifier_count; i++) {
        if (*required.modifiers[i] == '*') return true;
        if (!ptx_mnemonic_has(mnemonic, required.modifiers[i])) return false;
    }
    for (unsigned i = 0; i < PTX_MAX_TYPES; i++)
        if (i < mnemonic->type_count ? !(form->types[i] >> mnemonic->types[i] & 1) : form->types[i] != 0) return false;
    Modifiers others = 0;
    for (unsigned i = 0; i < mnemonic->modifier_count; i++) {
        if (ptx_mnemonic_has(&required, mnemonic->modifiers[i])) continue;
        Modifiers modifier = modifier_named(mnemonic->modifiers[i]);
        if (!(modifier & (form->one_of | form->optional))) return false;
        others |= modifier;
    }
    if (form->one_of && __builtin_popcountll(others & form->one_of) != 1) return false;
    return __builtin_popcountll(others & ANY_ROUNDING) <= 1;
}

const InstructionForm *form_find(const InstructionForm *rows, const PtxMnemonic *mnemonic) {
    for (const InstructionForm *form = rows; form->name; form++)
        if ((form->name[0] == mnemonic->name[0] || !mnemonic->name[0]) && form_fits(form, mnemonic)) return form;
    return NULL;
}

static PtxType operand_type(char letter, const PtxMnemonic *mnemonic) {
    static const PtxType WIDE[] = {[PTX_U16] = PTX_U32, [PTX_U32] = PTX_U64, [PTX_S16] = PTX_S32, [PTX_S32] = PTX_S64};
    static const PtxType HALF[] = {[PTX_B16] = PTX_B8, [PTX_B32] = PTX_B16, [PTX_B64] = PTX_B32};
    switch (letter) {
    case 'w': return WIDE[mnemonic->types[0]];
    case 'h': return HALF[mnemonic->types[0]];
    case 'a': return PTX_U64;
    case 'u': return PTX_U32;
    case 'p':
    case 'c': return PTX_PRED;
    default: return mnemonic->types[letter - '0'];
    }
}

bool form_next_operand(const char **at, const PtxMnemonic *mnemonic, FormOperand *operand) {
    bool is_optional = **at == '|';
    *at += is_optional;
    char letter = *(*at)++;
    if (!letter || letter == '=') return false;
    *operand = (FormOperand){letter, operand_type(letter, mnemonic), is_optional, 1};
    if (**at != '{') return true;
    operand->length = (unsigned)strtoul(*at + 1, NULL, 10);
    *at = strchr(*at, '}') + 1;
    return true;
}
