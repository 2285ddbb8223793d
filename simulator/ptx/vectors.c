// Unoptimised PTX splits some accesses to a float2 or an int4 into their elements, which hides the alignment that the
// real program needs. The optimised PTX of the same source still has them whole.
#include <string.h>

#include "base/map.h"
#include "base/text.h"
#include "simulator/ptx/module.h"

// A load or store of [register+offset], and the bytes of one element.
static const PtxOperand *address_of(const PtxInstruction *ptx, unsigned *element_size) {
    bool stores = string_starts_with(ptx->mnemonic, "st.");
    if ((!stores && !string_starts_with(ptx->mnemonic, "ld.")) || ptx->operand_count != 2 || !ptx->location)
        return NULL;
    const PtxOperand *address = &ptx->operands[!stores];
    *element_size = ptx_type_size(ptx_type_named(strrchr(ptx->mnemonic, '.') + 1));
    bool is_simple =
        address->kind == OPERAND_ADDRESS && address->item_count == 1 && address->items->kind == OPERAND_REGISTER;
    return is_simple ? address : NULL;
}

static uint64_t key_of(const PtxModule *module, const PtxInstruction *ptx, uint64_t bytes) {
    const char *file = ptx_module_file(module, ptx->location->file);
    return hash_mix(hash_mix(hash_mix(file ? hash_string(file) : 0, ptx->location->line), bytes),
                    ptx->mnemonic[0] == 's');
}

static void find_vectors(const PtxModule *optimised, Map *vectors) {
    VEC_EACH(function, &optimised->functions) {
        VEC_EACH(ptx, &(*function)->instructions) {
            unsigned size;
            if (!strstr(ptx->mnemonic, ".global") || !address_of(ptx, &size)) continue;
            const PtxOperand *values = &ptx->operands[ptx->mnemonic[0] == 's'];
            if (values->kind == OPERAND_VECTOR)
                map_at(vectors, key_of(optimised, ptx, (uint64_t)size * values->item_count));
        }
    }
}

// Marks the run of like accesses through one register that starts here, and returns where the next may start.
static PtxInstruction *mark_run(const PtxModule *module, const Map *vectors, PtxInstruction *first,
                                const PtxInstruction *end) {
    unsigned size, other_size;
    const PtxOperand *start = address_of(first, &size), *other;
    if (!start) return first + 1;
    PtxInstruction *lowest = first, *next = first + 1;
    int64_t low = start->offset, high = low;
    for (; next < end && (other = address_of(next, &other_size)); next++) {
        if (next->mnemonic[0] != first->mnemonic[0] || other_size != size || other->items->index != start->items->index)
            break;
        if (other->offset < low) lowest = next;
        if (other->offset < low) low = other->offset;
        if (other->offset > high) high = other->offset;
    }
    uint64_t bytes = (uint64_t)(next - first) * size;
    if (bytes > size && (uint64_t)high - (uint64_t)low + size == bytes &&
        map_find(vectors, key_of(module, first, bytes)))
        lowest->vector_bytes = (uint8_t)bytes;
    return next;
}

void ptx_mark_split_vectors(PtxModule *module, const PtxModule *optimised) {
    SCOPED(map_free) Map vectors = {0};
    find_vectors(optimised, &vectors);
    VEC_EACH(function, &module->functions) {
        PtxInstruction *ptx = (*function)->instructions.items;
        const PtxInstruction *end = ptx ? ptx + (*function)->instructions.count : NULL;
        while (vectors.count && ptx != end) ptx = mark_run(module, &vectors, ptx, end);
    }
}
