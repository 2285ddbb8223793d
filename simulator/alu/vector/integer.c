// Integers, bits and predicates.
#include "simulator/alu/vector/loops.h"

// No processor divides integers by the vector. But a quotient of 32-bit numbers that is not whole lies too far from
// one that is for a double's rounding to reach it. Neither function minds a divisor of zero.
INLINED U32 unsigned_quotient(U32 dividend, U32 divisor) {
    return (U32)((double)dividend / (double)(divisor | (divisor == 0)));
}

INLINED U32 signed_quotient(S32 dividend, S32 divisor) {
    S32 quotient = (S32)((double)dividend / (double)((U32)divisor + 1 <= 1 ? 1 : divisor));
    return divisor == -1 ? -(U32)quotient : (U32)quotient;
}

// Most 64-bit division is of sizes and indices, which are small. Otherwise only the active lanes are worth the time.
#define DIVIDE_64(name, Type, of_small, expression) \
    VECTORISED RUN(name) { \
        SOURCES(Type, Type, Type); \
        Type *results = operands->results[0]; \
        LaneMask large = 0; \
        ALL_LANES(lane) large |= LANE_BITS[lane] & -(LaneMask)((U64)(a | b) >> 31 != 0); \
        if (large & operands->lanes) \
            EACH_LANE(lane, operands->lanes) results[lane] = b ? (Type)(expression) : (Type)-1; \
        else \
            ALL_LANES(lane) results[lane] = (Type)(S32)((of_small) | -(U32)((U32)b == 0)); \
    }
#define SMALL_QUOTIENT signed_quotient((S32)a, (S32)b)
#define SMALL_REMAINDER ((U32)a - SMALL_QUOTIENT * (U32)b)

#define ELEMENT(name, Index, Offset) \
    VECTORISED RUN(name) { \
        SOURCES(U32, U32, Index); \
        const U64 *bases = operands->sources[3]; \
        U64 *results = operands->results[0]; \
        ALL_LANES(lane) results[lane] = bases[lane] + (U64)((Offset)(Index)(a + b) * c); \
    }

#define UNPACK(name, Whole, low, high) \
    VECTORISED RUN(name) { \
        SOURCES(Whole, Whole, Whole); \
        U32 *lows = operands->results[0], *highs = operands->results[1]; \
        ALL_LANES(lane) { \
            Whole whole = a; \
            lows[lane] = (U32)(low); \
            highs[lane] = (U32)(high); \
        } \
    }

INLINED S32 short_of(U32 bits) {
    return (S32)(bits << 16) >> 16;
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
    TEST(eq_##n, U##n, a == b) \
    TEST(ne_##n, U##n, a != b) \
    ORDER_TESTS(u##n, U##n, a, b) \
    ORDER_TESTS(s##n, S##n, a, b)

INTEGER_OPERATIONS(32)
INTEGER_OPERATIONS(64)

MAP(div_u32, U32, unsigned_quotient(a, b) | -(U32)(b == 0))
MAP(rem_u32, U32, (a - unsigned_quotient(a, b) * b) | -(U32)(b == 0))
MAP(div_s32, U32, signed_quotient((S32)a, (S32)b) | -(U32)(b == 0))
MAP(rem_s32, U32, (a - signed_quotient((S32)a, (S32)b) * b) | -(U32)(b == 0))
DIVIDE_64(div_u64, U64, SMALL_QUOTIENT, a / b)
DIVIDE_64(rem_u64, U64, SMALL_REMAINDER, a % b)
DIVIDE_64(div_s64, S64, SMALL_QUOTIENT, b == -1 ? (S64)-(U64)a : a / b)
DIVIDE_64(rem_s64, S64, SMALL_REMAINDER, b == -1 ? 0 : a % b)

LOGIC(mov_pred, a)
LOGIC(and_pred, a & b)
LOGIC(or_pred, a | b)
LOGIC(xor_pred, a ^ b)
LOGIC(not_pred, ~a)

// nvcc keeps each bool and char in 16 bits.
MAP(add_s16, U32, short_of(a + b))
MAP(sub_s16, U32, short_of(a - b))
MAP(mul_s16, U32, short_of(a * b))
MAP(and_16, U32, (uint16_t)(a & b))
MAP(or_16, U32, (uint16_t)(a | b))
MAP(xor_16, U32, (uint16_t)(a ^ b))
MAP(shl_16, U32, (uint16_t)(a << (b < 16 ? b : 16)))
MAP(shr_u16, U32, (a & 0xffff) >> (b < 16 ? b : 16))
SELECT(selp_16, U32, 0xffff)
TEST(eq_16, U32, (uint16_t)(a ^ b) == 0)
TEST(ne_16, U32, (uint16_t)(a ^ b) != 0)
ORDER_TESTS(u16, U32, a << 16, b << 16)
ORDER_TESTS(s16, U32, (S32)(a << 16), (S32)(b << 16))

CONVERT(mul_wide_u32, U64, U32, (U64)a * b)
CONVERT(mul_wide_s32, S64, S32, (S64)a * b)
MIXED(mad_wide_u32, U64, U32, U32, U64, (U64)a * b + c)
MIXED(mad_wide_s32, U64, S32, S32, U64, (U64)((S64)a * b) + c)
ELEMENT(element_u32, U32, U64)
ELEMENT(element_s32, S32, S64)
CONVERT(mul_hi_u32, U32, U32, (U64)a * b >> 32)
CONVERT(mul_hi_s32, S32, S32, (S64)a * b >> 32)
CONVERT(mul_hi_u64, U64, U64, (unsigned __int128)a * b >> 64)
CONVERT(mul_hi_s64, S64, S64, (__int128)a * b >> 64)
CONVERT(mul_wide_u16, U32, U32, (a & 0xffff) * (b & 0xffff))

MAP(pack_32, U32, b << 16 | (a & 0xffff))
CONVERT(pack_64, U64, U32, (U64)b << 32 | a)
UNPACK(unpack_32, U32, whole & 0xffff, whole >> 16)
UNPACK(unpack_64, U64, whole, whole >> 32)
MAP(funnel_left, U32, b << c % 32 | a >> 1 >> (31 - c % 32))
MAP(funnel_right, U32, a >> c % 32 | b << 1 << (31 - c % 32))
MAP(popc_32, U32, __builtin_popcount(a))
MAP(clz_32, U32, a ? __builtin_clz(a) : 32)

#define INTEGER_ROWS(n, Moved) \
    {"mov", 0, {Moved}, .run = mov_##n}, {"selp", 0, {Moved}, .run = selp_##n}, {"cvt", 0, {INT##n, INT##n}, .run = mov_##n}, \
    {"add", 0, {INT##n}, .run = add_##n}, {"sub", 0, {INT##n}, .run = sub_##n}, \
    {"mul", MOD(LO), {INT##n}, .run = mul_##n}, {"mad", MOD(LO), {INT##n}, .run = mad_##n}, \
    {"neg", 0, {INT##n}, .run = neg_##n}, {"abs", 0, {INT##n}, .run = abs_##n}, \
    {"and", 0, {TYPE(B##n)}, .run = and_##n}, {"or", 0, {TYPE(B##n)}, .run = or_##n}, {"xor", 0, {TYPE(B##n)}, .run = xor_##n}, \
    {"not", 0, {TYPE(B##n)}, .run = not_##n}, {"shl", 0, {TYPE(B##n)}, .run = shl_##n}, \
    {"setp", MOD(EQ), {TYPE(B##n) | INT##n}, .run = eq_##n}, {"setp", MOD(NE), {TYPE(B##n) | INT##n}, .run = ne_##n}, \
    SIGN_ROWS(u##n, TYPE(U##n) | TYPE(B##n)), SIGN_ROWS(s##n, TYPE(S##n))

#define SIGN_ROWS(suffix, types) \
    {"min", 0, {types}, .run = min_##suffix}, {"max", 0, {types}, .run = max_##suffix}, {"shr", 0, {types}, .run = shr_##suffix}, \
    {"div", 0, {types}, .run = div_##suffix}, {"rem", 0, {types}, .run = rem_##suffix}, ORDER_ROWS(suffix, 0, types)

const VectorLoop alu_integer_loops[] = {
    INTEGER_ROWS(32, WORD), INTEGER_ROWS(64, DOUBLE_WORD),
    {"mov", 0, {TYPE(PRED)}, .run = mov_pred}, {"and", 0, {TYPE(PRED)}, .run = and_pred}, {"or", 0, {TYPE(PRED)}, .run = or_pred},
    {"xor", 0, {TYPE(PRED)}, .run = xor_pred}, {"not", 0, {TYPE(PRED)}, .run = not_pred},
    {"add", 0, {TYPE(S16)}, .run = add_s16}, {"sub", 0, {TYPE(S16)}, .run = sub_s16}, {"mul", MOD(LO), {TYPE(S16)}, .run = mul_s16},
    {"and", 0, {TYPE(B16)}, .run = and_16}, {"or", 0, {TYPE(B16)}, .run = or_16}, {"xor", 0, {TYPE(B16)}, .run = xor_16},
    {"shl", 0, {TYPE(B16)}, .run = shl_16}, {"shr", 0, {TYPE(B16) | TYPE(U16)}, .run = shr_u16},
    {"selp", 0, {TYPE(B16) | TYPE(U16)}, .run = selp_16},
    {"setp", MOD(EQ), {SHORT}, .run = eq_16}, {"setp", MOD(NE), {SHORT}, .run = ne_16},
    ORDER_ROWS(u16, 0, TYPE(U16)), ORDER_ROWS(s16, 0, TYPE(S16)),
    {"mul", MOD(WIDE), {TYPE(U32)}, .run = mul_wide_u32}, {"mul", MOD(WIDE), {TYPE(S32)}, .run = mul_wide_s32},
    {"mad", MOD(WIDE), {TYPE(U32)}, .run = mad_wide_u32}, {"mad", MOD(WIDE), {TYPE(S32)}, .run = mad_wide_s32},
    {"element", 0, {TYPE(U32)}, .run = element_u32}, {"element", 0, {TYPE(S32)}, .run = element_s32},
    {"mul", MOD(HI), {TYPE(U32)}, .run = mul_hi_u32}, {"mul", MOD(HI), {TYPE(S32)}, .run = mul_hi_s32},
    {"mul", MOD(HI), {TYPE(U64)}, .run = mul_hi_u64}, {"mul", MOD(HI), {TYPE(S64)}, .run = mul_hi_s64},
    {"mul", MOD(WIDE), {TYPE(U16)}, .run = mul_wide_u16},
    {"pack", 0, {TYPE(B32)}, .run = pack_32}, {"pack", 0, {TYPE(B64)}, .run = pack_64},
    {"unpack", 0, {TYPE(B32)}, .run = unpack_32}, {"unpack", 0, {TYPE(B64)}, .run = unpack_64},
    {"shf", MOD(LEFT) | MOD(WRAP), {TYPE(B32)}, .run = funnel_left}, {"shf", MOD(RIGHT) | MOD(WRAP), {TYPE(B32)}, .run = funnel_right},
    {"popc", 0, {TYPE(B32)}, .run = popc_32}, {"clz", 0, {TYPE(B32)}, .run = clz_32},
    {0},
};
// clang-format on
