// The common instructions again, as loops over all 32 lanes that the compiler vectorises. Each must give exactly what
// its form gives a lane at a time, and must not trap on what inactive lanes hold.
#include <float.h>
#include <math.h>

#include "simulator/alu/real.h"

typedef uint32_t U32;
typedef int32_t S32;
typedef uint64_t U64;
typedef int64_t S64;

// A table, because not every processor can shift each lane by its own count.
#define FOUR_BITS(first) LANE_BIT(first), LANE_BIT(first + 1), LANE_BIT(first + 2), LANE_BIT(first + 3)
static const LaneMask LANE_BITS[WARP_SIZE] = {FOUR_BITS(0),  FOUR_BITS(4),  FOUR_BITS(8),  FOUR_BITS(12),
                                              FOUR_BITS(16), FOUR_BITS(20), FOUR_BITS(24), FOUR_BITS(28)};

#define RUN(name) static void name(__attribute__((unused)) const AluOp *op, const AluOperands *operands)

// The expressions below name a lane's sources a, b and c. Sources that one does not name are never read.
#define SOURCES(A, B, C) \
    __attribute__((unused)) const A *as = operands->sources[0]; \
    __attribute__((unused)) const B *bs = operands->sources[1]; \
    __attribute__((unused)) const C *cs = operands->sources[2]
#define a as[lane]
#define b bs[lane]
#define c cs[lane]

#define MIXED(name, Result, A, B, C, expression) \
    VECTORISED RUN(name) { \
        SOURCES(A, B, C); \
        Result *results = operands->results[0]; \
        ALL_LANES(lane) results[lane] = (Result)(expression); \
    }
#define CONVERT(name, Result, Source, expression) MIXED(name, Result, Source, Source, Source, expression)
#define MAP(name, Type, expression) CONVERT(name, Type, Type, expression)

#define TEST(name, Type, condition) \
    VECTORISED RUN(name) { \
        SOURCES(Type, Type, Type); \
        LaneMask holds = 0; \
        ALL_LANES(lane) holds |= LANE_BITS[lane] & -(LaneMask)(condition); \
        *(LaneMask *)operands->results[0] = holds; \
    }

#define LOGIC(name, expression) \
    RUN(name) { \
        SOURCES(LaneMask, LaneMask, LaneMask); \
        const unsigned lane = 0; \
        *(LaneMask *)operands->results[0] = (expression); \
    }

#define SELECT(name, Type, kept) \
    VECTORISED RUN(name) { \
        SOURCES(Type, Type, LaneMask); \
        Type *results = operands->results[0]; \
        LaneMask chosen = *cs; \
        ALL_LANES(lane) results[lane] = (b ^ ((a ^ b) & -(Type)((chosen & LANE_BITS[lane]) != 0))) & (kept); \
    }

// No processor divides integers by the vector, so only the active lanes are worth the time.
#define DIVIDE(name, Type, expression) \
    RUN(name) { \
        SOURCES(Type, Type, Type); \
        Type *results = operands->results[0]; \
        EACH_LANE(lane, operands->lanes) results[lane] = b ? (Type)(expression) : (Type)-1; \
    }

#define INLINE static inline __attribute__((always_inline))

INLINE U32 single_bits(float value) {
    U32 bits;
    memcpy(&bits, &value, sizeof bits);
    return value != value ? F32_NAN : bits;
}

#define is_finite(value) ((value) - (value) == 0)

INLINE bool is_tiny(float value) {
    return (value != 0) & (fabsf(value) <= FLT_MIN);
}

// When an active lane meets a case that is rare and too intricate for a vector, the warp starts again by lanes.
#define USUALLY(name, Type, Source, expression, is_rare) \
    VECTORISED RUN(name) { \
        SOURCES(Source, Source, Source); \
        Type values[WARP_SIZE], *results = operands->results[0]; \
        LaneMask rare = 0; \
        ALL_LANES(lane) values[lane] = (expression); \
        ALL_LANES(lane) rare |= LANE_BITS[lane] & -(LaneMask)((!is_finite(values[lane])) | (is_rare)); \
        if (rare & operands->lanes) \
            alu_run_lanes(op, operands); \
        else \
            ALL_LANES(lane) results[lane] = values[lane]; \
    }
#define DOUBLE(name, expression) USUALLY(name, double, double, expression, false)
#define FLUSHING(name, expression, third) \
    USUALLY(name, float, float, expression, is_tiny(values[lane]) | is_tiny(a) | is_tiny(b) | is_tiny(third))
#define SINGLE(name, expression) CONVERT(name, U32, float, single_bits(expression))

// Programs that stand an infinity for "far" or "masked" pass it on at every step, so that alone is not rare.
VECTORISED static void finish_infinite(const AluOp *op, const AluOperands *operands, const float *values) {
    const float *as = operands->sources[0], *bs = operands->sources[op->source_count > 1];
    const float *cs = operands->sources[op->source_count - 1];
    U32 *results = operands->results[0];
    LaneMask overflowed = 0;
    ALL_LANES(lane)
        overflowed |=
            LANE_BITS[lane] & -(LaneMask)(is_finite(a) & is_finite(b) & is_finite(c) & !is_finite(values[lane]));
    if (op->watch && overflowed & operands->lanes)
        alu_run_lanes(op, operands);
    else
        ALL_LANES(lane) results[lane] = single_bits(values[lane]);
}

#define ARITHMETIC_SINGLE(name, expression) \
    VECTORISED RUN(name) { \
        SOURCES(float, float, float); \
        float values[WARP_SIZE], *results = operands->results[0]; \
        U32 any_infinite = 0; \
        ALL_LANES(lane) values[lane] = (expression); \
        ALL_LANES(lane) any_infinite |= -(U32)!is_finite(values[lane]); \
        if (any_infinite) \
            finish_infinite(op, operands, values); \
        else \
            ALL_LANES(lane) results[lane] = values[lane]; \
    }

// clang-format off
#define INTEGER_OPERATIONS(n) \
    MAP(mov_##n, U##n, a) \
    MAP(add_##n, U##n, a + b) \
    MAP(sub_##n, U##n, a - b) \
    MAP(mul_##n, U##n, a * b) \
    MAP(mad_##n, U##n, a * b + c) \
    MAP(neg_##n, U##n, -a) \
    MAP(abs_##n, U##n, (S##n)a < 0 ? -a : a) \
    MAP(min_u##n, U##n, a < b ? a : b) \
    MAP(min_s##n, S##n, a < b ? a : b) \
    MAP(max_u##n, U##n, a > b ? a : b) \
    MAP(max_s##n, S##n, a > b ? a : b) \
    MAP(and_##n, U##n, a & b) \
    MAP(or_##n, U##n, a | b) \
    MAP(xor_##n, U##n, a ^ b) \
    MAP(not_##n, U##n, ~a) \
    MIXED(shl_##n, U##n, U##n, U32, U32, a << (U##n)b % n & -(U##n)((U##n)b < n)) \
    MIXED(shr_u##n, U##n, U##n, U32, U32, a >> (U##n)b % n & -(U##n)((U##n)b < n)) \
    MIXED(shr_s##n, S##n, S##n, U32, U32, a >> (b < n - 1 ? b : n - 1)) \
    SELECT(selp_##n, U##n, UINT##n##_MAX) \
    DIVIDE(div_u##n, U##n, a / b) \
    DIVIDE(rem_u##n, U##n, a % b) \
    DIVIDE(div_s##n, S##n, b == -1 ? (S##n)-(U##n)a : a / b) \
    DIVIDE(rem_s##n, S##n, b == -1 ? 0 : a % b) \
    TEST(eq_##n, U##n, a == b) \
    TEST(ne_##n, U##n, a != b) \
    ORDER_TESTS(u##n, U##n) \
    ORDER_TESTS(s##n, S##n)

#define ORDER_TESTS(suffix, Type) \
    TEST(lt_##suffix, Type, a < b) \
    TEST(le_##suffix, Type, a <= b) \
    TEST(gt_##suffix, Type, a > b) \
    TEST(ge_##suffix, Type, a >= b)

#define FLOAT_OPERATIONS(suffix, Type, ARITHMETIC, fused, root) \
    ARITHMETIC(add_##suffix, a + b) \
    ARITHMETIC(sub_##suffix, a - b) \
    ARITHMETIC(mul_##suffix, a * b) \
    ARITHMETIC(fma_##suffix, fused(a, b, c)) \
    ARITHMETIC(div_##suffix, a / b) \
    ARITHMETIC(rcp_##suffix, 1 / a) \
    ARITHMETIC(sqrt_##suffix, root(a)) \
    ARITHMETIC(neg_##suffix, -a) \
    ORDER_TESTS(suffix, Type) \
    TEST(eq_##suffix, Type, a == b) \
    TEST(neu_##suffix, Type, a != b) \
    TEST(ltu_##suffix, Type, !(a >= b)) \
    TEST(leu_##suffix, Type, !(a > b)) \
    TEST(gtu_##suffix, Type, !(a <= b)) \
    TEST(geu_##suffix, Type, !(a < b))

INTEGER_OPERATIONS(32)
INTEGER_OPERATIONS(64)
FLOAT_OPERATIONS(f32, float, ARITHMETIC_SINGLE, fmaf, sqrtf)
FLOAT_OPERATIONS(f64, double, DOUBLE, fma, sqrt)
USUALLY(returned_f32, float, float, a, false)
DOUBLE(returned_f64, a)
SINGLE(abs_f32, fabsf(a))
DOUBLE(abs_f64, fabs(a))
SINGLE(min_f32, (b != b) | (a < b) | ((a == b) & (single_bits(a) >> 31)) ? a : b)
SINGLE(max_f32, (b != b) | (a > b) | ((a == b) & (single_bits(b) >> 31)) ? a : b)
MAP(copysign_f32, U32, (a & 0x80000000) | (b & 0x7fffffff))
SINGLE(saturate_f32, a > 1 ? 1 : a > 0 ? a : 0)

// What --use_fast_math turns most arithmetic into.
FLUSHING(add_ftz, a + b, 0)
FLUSHING(sub_ftz, a - b, 0)
FLUSHING(mul_ftz, a * b, 0)
FLUSHING(fma_ftz, fmaf(a, b, c), c)

LOGIC(mov_pred, a)
LOGIC(and_pred, a & b)
LOGIC(or_pred, a | b)
LOGIC(xor_pred, a ^ b)
LOGIC(not_pred, ~a)

// nvcc keeps each bool and char in 16 bits.
MAP(add_s16, U32, (S32)((a + b) << 16) >> 16)
MAP(or_16, U32, (uint16_t)(a | b))
SELECT(selp_16, U32, 0xffff)
MAP(and_16, U32, (uint16_t)(a & b))
TEST(eq_16, U32, (uint16_t)(a ^ b) == 0)
TEST(ne_16, U32, (uint16_t)(a ^ b) != 0)

CONVERT(mul_wide_u32, U64, U32, (U64)a * b)
CONVERT(mul_wide_s32, S64, S32, (S64)a * b)
MIXED(mad_wide_u32, U64, U32, U32, U64, (U64)a * b + c)
MIXED(mad_wide_s32, U64, S32, S32, U64, (U64)((S64)a * b) + c)
CONVERT(mul_hi_u32, U32, U32, (U64)a * b >> 32)
CONVERT(mul_hi_s32, S32, S32, (S64)a * b >> 32)
CONVERT(mul_hi_u64, U64, U64, (unsigned __int128)a * b >> 64)
CONVERT(mul_hi_s64, S64, S64, (__int128)a * b >> 64)
CONVERT(mul_wide_u16, U32, U32, (a & 0xffff) * (b & 0xffff))
CONVERT(pack_64, U64, U32, (U64)b << 32 | a)

CONVERT(widen_u32, U64, U32, a)
CONVERT(widen_s32, S64, S32, a)
CONVERT(narrow_64, U32, U64, a)
MAP(extend_u16, U32, (uint16_t)a)
MAP(extend_s16, U32, (S32)(a << 16) >> 16)
MAP(extend_u8, U32, (uint8_t)a)
MAP(extend_s8, U32, (S32)(a << 24) >> 24)
CONVERT(s32_to_f32, float, S32, a)
CONVERT(u32_to_f32, float, U32, a)
CONVERT(s32_to_f64, double, S32, a)
CONVERT(u32_to_f64, double, U32, a)
CONVERT(f32_to_f64, double, float, a)
USUALLY(f64_to_f32, float, double, (float)a, false)
CONVERT(f32_to_s32, S32, float, a >= 0x1p31F ? INT32_MAX : a > -0x1p31F ? (S32)a : a < 0 ? INT32_MIN : 0)

#define INTEGER_ROWS(n, Moved) \
    {"mov", 0, {Moved}, mov_##n}, {"selp", 0, {Moved}, selp_##n}, {"cvt", 0, {INT##n, INT##n}, mov_##n}, \
    {"add", 0, {INT##n}, add_##n}, {"sub", 0, {INT##n}, sub_##n}, \
    {"mul", MOD(LO), {INT##n}, mul_##n}, {"mad", MOD(LO), {INT##n}, mad_##n}, \
    {"neg", 0, {INT##n}, neg_##n}, {"abs", 0, {INT##n}, abs_##n}, \
    {"and", 0, {TYPE(B##n)}, and_##n}, {"or", 0, {TYPE(B##n)}, or_##n}, {"xor", 0, {TYPE(B##n)}, xor_##n}, \
    {"not", 0, {TYPE(B##n)}, not_##n}, {"shl", 0, {TYPE(B##n)}, shl_##n}, \
    {"setp", MOD(EQ), {TYPE(B##n) | INT##n}, eq_##n}, {"setp", MOD(NE), {TYPE(B##n) | INT##n}, ne_##n}, \
    SIGN_ROWS(u##n, TYPE(U##n) | TYPE(B##n)), SIGN_ROWS(s##n, TYPE(S##n))

#define SIGN_ROWS(suffix, types) \
    {"min", 0, {types}, min_##suffix}, {"max", 0, {types}, max_##suffix}, {"shr", 0, {types}, shr_##suffix}, \
    {"div", 0, {types}, div_##suffix}, {"rem", 0, {types}, rem_##suffix}, ORDER_ROWS(suffix, types)

#define ORDER_ROWS(suffix, types) \
    {"setp", MOD(LT), {types}, lt_##suffix}, {"setp", MOD(LE), {types}, le_##suffix}, \
    {"setp", MOD(GT), {types}, gt_##suffix}, {"setp", MOD(GE), {types}, ge_##suffix}

#define FLOAT_ROWS(suffix, types) \
    {"add", 0, {types}, add_##suffix}, {"sub", 0, {types}, sub_##suffix}, {"mul", 0, {types}, mul_##suffix}, \
    {"fma", 0, {types}, fma_##suffix}, {"mad", 0, {types}, fma_##suffix}, {"div", 0, {types}, div_##suffix}, \
    {"rcp", 0, {types}, rcp_##suffix}, {"sqrt", 0, {types}, sqrt_##suffix}, \
    {"returned", 0, {types}, returned_##suffix}, {"neg", 0, {types}, neg_##suffix}, {"abs", 0, {types}, abs_##suffix}, \
    {"setp", MOD(EQ), {types}, eq_##suffix}, {"setp", MOD(NEU), {types}, neu_##suffix}, \
    {"setp", MOD(LTU), {types}, ltu_##suffix}, {"setp", MOD(LEU), {types}, leu_##suffix}, \
    {"setp", MOD(GTU), {types}, gtu_##suffix}, {"setp", MOD(GEU), {types}, geu_##suffix}, ORDER_ROWS(suffix, types)

enum { SHORT = TYPE(B16) | TYPE(U16) | TYPE(S16), UP_TO_32 = SHORT | INT32 };

static const struct {
    const char *name;
    Modifiers modifiers; // apart from rn, which is what the host does
    TypeSet types[2];
    void (*run)(const AluOp *op, const AluOperands *operands);
} LOOPS[] = {
    INTEGER_ROWS(32, WORD), INTEGER_ROWS(64, DOUBLE_WORD), FLOAT_ROWS(f32, TYPE(F32)), FLOAT_ROWS(f64, TYPE(F64)),
    {"min", 0, {TYPE(F32)}, min_f32}, {"max", 0, {TYPE(F32)}, max_f32}, {"copysign", 0, {TYPE(F32)}, copysign_f32},
    {"cvt", MOD(SAT), {TYPE(F32), TYPE(F32)}, saturate_f32},
    {"add", MOD(FTZ), {TYPE(F32)}, add_ftz}, {"sub", MOD(FTZ), {TYPE(F32)}, sub_ftz},
    {"mul", MOD(FTZ), {TYPE(F32)}, mul_ftz}, {"fma", MOD(FTZ), {TYPE(F32)}, fma_ftz},
    {"mov", 0, {TYPE(PRED)}, mov_pred}, {"and", 0, {TYPE(PRED)}, and_pred}, {"or", 0, {TYPE(PRED)}, or_pred},
    {"xor", 0, {TYPE(PRED)}, xor_pred}, {"not", 0, {TYPE(PRED)}, not_pred},
    {"mov", 0, {TYPE(B16) | TYPE(U16)}, extend_u16}, {"and", 0, {TYPE(B16)}, and_16},
    {"or", 0, {TYPE(B16)}, or_16}, {"add", 0, {TYPE(S16)}, add_s16}, {"selp", 0, {TYPE(B16) | TYPE(U16)}, selp_16},
    {"setp", MOD(EQ), {SHORT}, eq_16}, {"setp", MOD(NE), {SHORT}, ne_16},
    {"mul", MOD(WIDE), {TYPE(U32)}, mul_wide_u32}, {"mul", MOD(WIDE), {TYPE(S32)}, mul_wide_s32},
    {"mad", MOD(WIDE), {TYPE(U32)}, mad_wide_u32}, {"mad", MOD(WIDE), {TYPE(S32)}, mad_wide_s32},
    {"mul", MOD(HI), {TYPE(U32)}, mul_hi_u32}, {"mul", MOD(HI), {TYPE(S32)}, mul_hi_s32},
    {"mul", MOD(HI), {TYPE(U64)}, mul_hi_u64}, {"mul", MOD(HI), {TYPE(S64)}, mul_hi_s64},
    {"mul", MOD(WIDE), {TYPE(U16)}, mul_wide_u16}, {"pack", 0, {TYPE(B64)}, pack_64},
    {"cvt", 0, {INT64, TYPE(U32)}, widen_u32}, {"cvt", 0, {INT64, TYPE(S32)}, widen_s32},
    {"cvt", 0, {INT32, INT64}, narrow_64},
    {"cvt", 0, {INT32, TYPE(U16)}, extend_u16}, {"cvt", 0, {TYPE(U16), UP_TO_32}, extend_u16},
    {"cvt", 0, {INT32, TYPE(S16)}, extend_s16}, {"cvt", 0, {TYPE(S16), UP_TO_32}, extend_s16},
    {"cvt", 0, {UP_TO_32, TYPE(U8)}, extend_u8}, {"cvt", 0, {TYPE(U8), UP_TO_32}, extend_u8},
    {"cvt", 0, {INT32 | TYPE(S16), TYPE(S8)}, extend_s8}, {"cvt", 0, {TYPE(S8), UP_TO_32}, extend_s8},
    {"cvt", 0, {TYPE(F32), TYPE(S32)}, s32_to_f32}, {"cvt", 0, {TYPE(F32), TYPE(U32)}, u32_to_f32},
    {"cvt", 0, {TYPE(F64), TYPE(S32)}, s32_to_f64}, {"cvt", 0, {TYPE(F64), TYPE(U32)}, u32_to_f64},
    {"cvt", 0, {TYPE(F64), TYPE(F32)}, f32_to_f64}, {"cvt", 0, {TYPE(F32), TYPE(F64)}, f64_to_f32},
    {"cvt", MOD(RZI), {TYPE(S32), TYPE(F32)}, f32_to_s32},
};
// clang-format on

void alu_vectorise(const PtxMnemonic *mnemonic, AluOp *op) {
    if (op->result_count != 1) return;
    for (size_t i = 0; i < COUNT_OF(LOOPS); i++) {
        if (LOOPS[i].modifiers != (op->modifiers & ~MOD(RN)) || !(LOOPS[i].types[0] >> mnemonic->types[0] & 1))
            continue;
        if (mnemonic->type_count > 1 && !(LOOPS[i].types[1] >> mnemonic->types[1] & 1)) continue;
        if (strcmp(LOOPS[i].name, mnemonic->name) != 0) continue;
        op->run = LOOPS[i].run;
        return;
    }
}
