#include "simulator/program/decode/overflow.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"

// The maths library has no lines. It overflows on the way to many right answers, so only what it returns counts.
static bool is_in_source(const Decoder *decoder) {
    const Expansion *expansion = decoder->expansion;
    return expansion->function->instructions.items[expansion->at].location;
}

void watch_real_result(const Decoder *decoder, AluOp *op) {
    if (ptx_type_kind(op->result_types[0]) == 'f' && is_in_source(decoder)) op->watch = WATCH_REAL;
}

// Whether the name is that of a function that can give an infinity or a NaN, such as exp, expf or __expf.
static bool can_leave_the_finite(const char *name) {
    static const char *const STEMS[] = {
        "exp",   "log",   "pow",    "sinh",    "cosh",    "tan",    "sqrt",   "rsqrt",  "asin",   "acos",     "atanh",
        "fmod",  "hypot", "ldexp",  "scalb",   "fdivide", "erfinv", "tgamma", "lgamma", "fma",    "fadd_",    "fmul_",
        "fdiv_", "frcp_", "fsqrt_", "frsqrt_", "dadd_",   "dmul_",  "ddiv_",  "drcp_",  "dsqrt_", "remainder"};
    name += strspn(name, "_");
    for (size_t i = 0; i < COUNT_OF(STEMS); i++)
        if (string_starts_with(name, STEMS[i])) return true;
    return false;
}

void watch_maths_call(Decoder *decoder, const PtxFunction *function, const VariableStorage *words) {
    if (!is_in_source(decoder) || function->result_count != 1 || !function->parameter_count ||
        !function->instructions.count || function->instructions.items[0].location ||
        !can_leave_the_finite(function->name))
        return;
    Slot result = words[0].first_word, arguments[ALU_MAX_SOURCES - 1];
    for (uint32_t i = 0; i < COUNT_OF(arguments); i++) {
        bool is_real = i < function->parameter_count && words[1 + i].word_width == words[0].word_width;
        if (words[0].word_count != 1 || (is_real && words[1 + i].word_count != 1)) return;
        arguments[i] = is_real ? words[1 + i].first_word : constant(decoder, words[0].word_width, 0);
    }
    Slot same = EMIT_ALU(decoder, words[0].word_width == WIDTH_64 ? "returned.f64" : "returned.f32", result,
                         arguments[0], arguments[1], arguments[2]);
    VEC_LAST(&block_at(decoder, decoder->block)->code).alu.watch = WATCH_CALL;
    emit_copy(decoder, result, same);
}

// How a register is used on its way to an address. PTX's products have no sign, so the use must tell it.
typedef enum { AS_ADDRESS = 1, AS_SIGNED = 2, AS_UNSIGNED = 4, AS_DIVIDEND = 8 } IndexUse;

static bool is_named(const AluOp *op, const char *names) {
    char spaced[32];
    return snprintf(spaced, sizeof spaced, " %s ", op->form->name) < (int)sizeof spaced && strstr(names, spaced);
}

// Masks and exclusive ors end the trail: they are how hashes, which wrap on purpose, become indices.
static IndexUse use_of_source(const Instruction *instruction, unsigned source, IndexUse of_result) {
    if (instruction->opcode == OP_COPY) return of_result;
    const AluOp *op = &instruction->alu;
    PtxType type = op->source_types[source];
    char kind = ptx_type_kind(type);
    if (kind == 'f' || type == PTX_PRED || !is_named(op, " add sub mul mad shl shr div rem min max selp cvt mov "))
        return 0;
    if (ptx_type_size(type) == 8) return is_named(op, " shr rem ") ? 0 : AS_ADDRESS;
    bool is_widened = instruction->result_widths[0] == WIDTH_64;
    if (!is_widened && !is_named(op, " shr div rem ")) return of_result;
    return kind == 's' ? AS_SIGNED : is_named(op, " shr rem ") ? AS_DIVIDEND : AS_UNSIGNED;
}

static bool spread_uses(const Instruction *instruction, uint8_t *uses) {
    bool has_spread = false, computes = instruction->opcode == OP_ALU || instruction->opcode == OP_COPY;
    for (unsigned i = 0; i < instruction->source_count && i < INLINE_SOURCES; i++) {
        Slot source = instruction->sources[i];
        IndexUse use = i == 0 && instruction_has(instruction, HAS_ADDRESS) ? AS_ADDRESS : 0;
        if (computes && uses[instruction->results[0]])
            use = use_of_source(instruction, i, uses[instruction->results[0]]);
        if (source < 0 || !(use & ~uses[source])) continue;
        uses[source] |= use;
        has_spread = true;
    }
    return has_spread;
}

static void watch_product(Instruction *instruction, IndexUse use) {
    AluOp *op = &instruction->alu;
    bool by_constant = instruction->sources[0] < 0 || instruction->sources[1] < 0;
    bool is_product =
        is_named(op, " shl ") ? instruction->sources[1] < 0 : is_named(op, " mul mad ") && op->modifiers == MOD(LO);
    if (!is_product || ptx_type_size(op->source_types[0]) != 4) return;
    // An unsigned product by a constant that is then reduced, as in `key * 2654435761u % size`, is a hash too.
    if (use & AS_SIGNED)
        alu_watch_product(op, WATCH_SIGNED_PRODUCT);
    else if (use & AS_UNSIGNED || (use & AS_DIVIDEND && !by_constant))
        alu_watch_product(op, WATCH_UNSIGNED_PRODUCT);
}

void watch_index_products(Decoder *decoder) {
    SCOPED_FREE uint8_t *uses = xcalloc(decoder->widths.count, sizeof *uses);
    for (bool has_spread = true; has_spread;) {
        has_spread = false;
        for (size_t at = decoder->order.count; at-- > 0;) {
            const BasicBlock *block = block_in_order(decoder, at);
            for (size_t i = block->code.count; i-- > 0;) has_spread |= spread_uses(&block->code.items[i], uses);
        }
    }
    EACH_INSTRUCTION(instruction, decoder) {
        if (instruction->opcode == OP_ALU && uses[instruction->results[0]])
            watch_product(instruction, uses[instruction->results[0]]);
    }
}
