// A call takes stack on a card only if the optimiser has neither inlined it nor turned it into a loop. The optimised
// PTX of the same source shows which calls are left, by their line and their callee.
#include "base/map.h"
#include "base/text.h"
#include "simulator/ptx/module.h"

// 0 for any instruction but a call with a line.
static uint64_t key_of(const PtxModule *module, const PtxInstruction *ptx) {
    if (!string_starts_with(ptx->mnemonic, "call") || !ptx->location || !ptx->operand_count) return 0;
    const PtxOperand *callee = &ptx->operands[ptx->operands[0].kind == OPERAND_LIST && ptx->operand_count > 1];
    const char *file = ptx_module_file(module, ptx->location->file);
    return hash_mix(hash_mix(file ? hash_string(file) : 0, ptx->location->line),
                    callee->kind == OPERAND_NAME ? hash_string(callee->name) : 0);
}

static Map count_calls(const PtxFunction *function) {
    Map counts = {0};
    VEC_EACH(ptx, &function->instructions) {
        uint64_t key = key_of(function->module, ptx);
        if (key) map_at(&counts, key)->number++;
    }
    return counts;
}

static bool has_loop(const PtxFunction *function) {
    for (size_t at = 0; at < function->instructions.count; at++) {
        const PtxInstruction *ptx = &function->instructions.items[at];
        if (ptx->operand_count && ptx->operands[0].kind == OPERAND_LABEL && ptx->operands[0].index <= at) return true;
    }
    return false;
}

// For each call that is left, the fewest that its line is sure to have: a loop's may be unrolled copies of one.
// A kernel's own calls are never nested, and so hardly count.
static Map find_calls_left(const PtxModule *optimised) {
    Map left = {0};
    VEC_EACH(item, &optimised->functions) {
        const PtxFunction *function = *item;
        if (function->is_kernel) continue;
        SCOPED(map_free) Map counts = count_calls(function);
        bool loops = has_loop(function);
        VEC_EACH(ptx, &function->instructions) {
            uint64_t key = key_of(optimised, ptx);
            if (!key) continue;
            uint64_t count = loops ? 1 : map_find(&counts, key)->number;
            MapValue *fewest = map_at(&left, key);
            if (!fewest->number || count < fewest->number) fewest->number = count;
        }
    }
    return left;
}

void ptx_mark_kept_calls(PtxModule *module, const PtxModule *optimised) {
    SCOPED(map_free) Map left = find_calls_left(optimised);
    for (size_t i = 0; left.count && i < module->functions.count; i++) {
        PtxFunction *function = module->functions.items[i];
        SCOPED(map_free) Map counts = count_calls(function);
        VEC_EACH(ptx, &function->instructions) {
            uint64_t key = key_of(module, ptx);
            const MapValue *kept = key ? map_find(&left, key) : NULL;
            if (kept) ptx->fate = kept->number >= map_find(&counts, key)->number ? CALL_KEPT : CALL_PERHAPS_KEPT;
        }
    }
}
