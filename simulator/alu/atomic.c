// What each atomic operation leaves in memory. Bits above the type's size are ignored, in sources and result alike.
#include <math.h>

#include "simulator/alu/real.h"

#define UPDATE(name, Type, expression) \
    static uint64_t name(uint64_t old_bits, uint64_t b_bits, uint64_t c_bits, bool in_shared_memory) { \
        __attribute__((unused)) Type old = (Type)old_bits, b = (Type)b_bits, c = (Type)c_bits; \
        (void)in_shared_memory; \
        return (Type)(expression); \
    }

static uint64_t add_reals(PtxType type, uint64_t a, uint64_t b, Modifiers modifiers) {
    return real_write(type, real_read(type, a, modifiers) + real_read(type, b, modifiers), modifiers);
}

static uint64_t add_pairs(PtxType type, uint32_t a, uint32_t b) {
    return add_reals(type, (uint16_t)a, (uint16_t)b, 0) | add_reals(type, a >> 16, b >> 16, 0) << 16;
}

// The adder in front of global memory passes a NaN on as it is, signalling or not.
static uint64_t add_doubles(uint64_t old, uint64_t b, bool in_shared_memory) {
    double sum = double_from_bits(old) + double_from_bits(b);
    if (!isnan(sum)) return double_to_bits(sum);
    if (in_shared_memory) return f64_nan_from(old, b, 0);
    return isnan(double_from_bits(b)) ? b : isnan(double_from_bits(old)) ? old : F64_NAN;
}

UPDATE(bitwise_and, uint64_t, old &b)
UPDATE(bitwise_or, uint64_t, old | b)
UPDATE(bitwise_xor, uint64_t, old ^ b)
UPDATE(exchange, uint64_t, b)
UPDATE(swap_16, uint16_t, old == b ? c : old)
UPDATE(swap_32, uint32_t, old == b ? c : old)
UPDATE(swap_64, uint64_t, old == b ? c : old)
UPDATE(add_32, uint32_t, old + b)
UPDATE(add_64, uint64_t, old + b)
UPDATE(increment, uint32_t, old >= b ? 0 : old + 1)
UPDATE(decrement, uint32_t, old == 0 || old > b ? b : old - 1)
UPDATE(min_u32, uint32_t, old < b ? old : b)
UPDATE(min_s32, uint32_t, (int32_t)old < (int32_t)b ? old : b)
UPDATE(min_u64, uint64_t, old < b ? old : b)
UPDATE(min_s64, uint64_t, (int64_t)old < (int64_t)b ? old : b)
UPDATE(max_u32, uint32_t, old > b ? old : b)
UPDATE(max_s32, uint32_t, (int32_t)old > (int32_t)b ? old : b)
UPDATE(max_u64, uint64_t, old > b ? old : b)
UPDATE(max_s64, uint64_t, (int64_t)old > (int64_t)b ? old : b)
UPDATE(add_f16, uint16_t, add_reals(PTX_F16, old, b, 0))
UPDATE(add_bf16, uint16_t, add_reals(PTX_BF16, old, b, 0))
UPDATE(add_f16x2, uint32_t, add_pairs(PTX_F16, old, b))
UPDATE(add_bf16x2, uint32_t, add_pairs(PTX_BF16, old, b))
// The adder in front of global memory flushes subnormal numbers; shared memory is updated by an ordinary addition.
UPDATE(add_f32, uint32_t, add_reals(PTX_F32, old, b, in_shared_memory ? 0 : MOD(FTZ)))
UPDATE(add_f64, uint64_t, add_doubles(old, b, in_shared_memory))

static const struct {
    const char *operation;
    TypeSet types;
    AtomicUpdate update;
} ATOMICS[] = {
    {"and", WORDS, bitwise_and},     {"or", WORDS, bitwise_or},         {"xor", WORDS, bitwise_xor},
    {"exch", WORDS, exchange},       {"cas", TYPE(B16), swap_16},       {"cas", TYPE(B32), swap_32},
    {"cas", TYPE(B64), swap_64},     {"inc", TYPE(U32), increment},     {"dec", TYPE(U32), decrement},
    {"min", TYPE(U32), min_u32},     {"min", TYPE(S32), min_s32},       {"min", TYPE(U64), min_u64},
    {"min", TYPE(S64), min_s64},     {"max", TYPE(U32), max_u32},       {"max", TYPE(S32), max_s32},
    {"max", TYPE(U64), max_u64},     {"max", TYPE(S64), max_s64},       {"add", INT32, add_32},
    {"add", INT64, add_64},          {"add", TYPE(F16), add_f16},       {"add", TYPE(BF16), add_bf16},
    {"add", TYPE(F16X2), add_f16x2}, {"add", TYPE(BF16X2), add_bf16x2}, {"add", TYPE(F32), add_f32},
    {"add", TYPE(F64), add_f64},
};

AtomicUpdate alu_select_atomic(const PtxMnemonic *mnemonic) {
    if (mnemonic->type_count != 1) return NULL;
    for (size_t i = 0; i < COUNT_OF(ATOMICS); i++)
        if (ATOMICS[i].types >> mnemonic->types[0] & 1 && ptx_mnemonic_has(mnemonic, ATOMICS[i].operation))
            return ATOMICS[i].update;
    return NULL;
}
