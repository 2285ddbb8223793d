// Arithmetic in single and double precision.
#include "simulator/alu/vector/loops.h"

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

// An operation with ftz, on sources of which `is_rare` picks out the tiny ones.
#define FLUSHING(name, expression, is_rare) USUALLY(name, float, float, expression, is_tiny(values[lane]) | (is_rare))

// Rounds an exact product plus an addend as rz, rm or rp says: to the nearest, and then one step if that went the
// wrong way. `up` and `down` say whether a positive and a negative number are rounded away from zero.
INLINED float round_directed(double product, double addend, bool up, bool down) {
    double sum = product + addend;
    float nearest = (float)sum;
    double missing = (sum - nearest) + sum_error(product, addend, sum);
    double outward = sum < 0 ? -missing : missing;
    double goes_out = sum < 0 ? down : up;
    S32 step = (S32)(outward > 0 ? goes_out : outward < 0 ? goes_out - 1 : 0);
    bool is_rare = (!is_finite(nearest)) | ((fabsf(nearest) <= FLT_MIN) & (down | (sum != 0)));
    return is_rare ? NAN : single_of(bits_of(nearest) + (U32)step);
}

// clang-format off
// Tiny sources are rare here with or without ftz, so one loop serves both.
#define DIRECTED_OPERATIONS(suffix, up, down) \
    FLUSHING(add_##suffix, round_directed(a, b, up, down), is_tiny(a) | is_tiny(b)) \
    FLUSHING(mul_##suffix, round_directed((double)a * b, -0.0, up, down), is_tiny(a) | is_tiny(b)) \
    FLUSHING(fma_##suffix, round_directed((double)a * b, c, up, down), is_tiny(a) | is_tiny(b) | is_tiny(c))

#define FLOAT_OPERATIONS(suffix, Type, ARITHMETIC, fused, root) \
    ARITHMETIC(add_##suffix, a + b) \
    ARITHMETIC(sub_##suffix, a - b) \
    ARITHMETIC(mul_##suffix, a * b) \
    ARITHMETIC(fma_##suffix, fused(a, b, c)) \
    ARITHMETIC(div_##suffix, a / b) \
    ARITHMETIC(rcp_##suffix, 1 / a) \
    ARITHMETIC(sqrt_##suffix, root(a)) \
    ARITHMETIC(neg_##suffix, -a) \
    REAL_TESTS(suffix, Type, a, b)

FLOAT_OPERATIONS(f32, float, ARITHMETIC_SINGLE, fmaf, sqrtf)
FLOAT_OPERATIONS(f64, double, DOUBLE, fma, sqrt)
USUALLY(returned_f32, float, float, a, false)
DOUBLE(returned_f64, a)
SINGLE(abs_f32, fabsf(a))
DOUBLE(abs_f64, fabs(a))
SINGLE(min_f32, LEAST_OF(a, b, single_is_negative))
SINGLE(max_f32, GREATEST_OF(a, b, single_is_negative))
DOUBLE(min_f64, LEAST_OF(a, b, double_is_negative))
DOUBLE(max_f64, GREATEST_OF(a, b, double_is_negative))
MAP(copysign_f32, U32, (a & 0x80000000) | (b & 0x7fffffff))
MAP(copysign_f64, U64, (a & ~(U64)INT64_MAX) | (b & INT64_MAX))
DIRECTED_OPERATIONS(rz, false, false)
DIRECTED_OPERATIONS(rm, false, true)
DIRECTED_OPERATIONS(rp, true, false)

// What --use_fast_math turns most arithmetic into.
FLUSHING(add_ftz, a + b, is_tiny(a) | is_tiny(b))
FLUSHING(sub_ftz, a - b, is_tiny(a) | is_tiny(b))
FLUSHING(mul_ftz, a * b, is_tiny(a) | is_tiny(b))
FLUSHING(fma_ftz, fmaf(a, b, c), is_tiny(a) | is_tiny(b) | is_tiny(c))
FLUSHING(div_ftz, a / b, is_tiny(a) | is_tiny(b) | (fabsf(b) > 0x1p126F))
FLUSHING(rcp_ftz, 1 / a, is_tiny(a))
FLUSHING(sqrt_ftz, sqrtf(a), is_tiny(a))
SINGLE(neg_ftz, -flushed(a))
SINGLE(abs_ftz, fabsf(flushed(a)))
SINGLE(min_ftz, flushed(LEAST_OF(a, b, single_is_negative)))
SINGLE(max_ftz, flushed(GREATEST_OF(a, b, single_is_negative)))
REAL_TESTS(ftz, float, flushed(a), flushed(b))

#define FLOAT_ROWS(suffix, types) \
    {"add", 0, {types}, .run = add_##suffix}, {"sub", 0, {types}, .run = sub_##suffix}, {"mul", 0, {types}, .run = mul_##suffix}, \
    {"fma", 0, {types}, .run = fma_##suffix}, {"mad", 0, {types}, .run = fma_##suffix}, {"div", 0, {types}, .run = div_##suffix}, \
    {"rcp", 0, {types}, .run = rcp_##suffix}, {"sqrt", 0, {types}, .run = sqrt_##suffix}, \
    {"returned", 0, {types}, .run = returned_##suffix}, {"neg", 0, {types}, .run = neg_##suffix}, {"abs", 0, {types}, .run = abs_##suffix}, \
    {"min", 0, {types}, .run = min_##suffix}, {"max", 0, {types}, .run = max_##suffix}, {"copysign", 0, {types}, .run = copysign_##suffix}, \
    REAL_TEST_ROWS(suffix, 0, types)

#define DIRECTED_ROWS(suffix, rounding) \
    {"add", rounding, {TYPE(F32)}, add_##suffix, MOD(FTZ)}, {"mul", rounding, {TYPE(F32)}, mul_##suffix, MOD(FTZ)}, \
    {"fma", rounding, {TYPE(F32)}, fma_##suffix, MOD(FTZ)}

const VectorLoop alu_float_loops[] = {
    FLOAT_ROWS(f32, TYPE(F32)), FLOAT_ROWS(f64, TYPE(F64)),
    DIRECTED_ROWS(rz, MOD(RZ)), DIRECTED_ROWS(rm, MOD(RM)), DIRECTED_ROWS(rp, MOD(RP)),
    {"add", MOD(FTZ), {TYPE(F32)}, .run = add_ftz}, {"sub", MOD(FTZ), {TYPE(F32)}, .run = sub_ftz},
    {"mul", MOD(FTZ), {TYPE(F32)}, .run = mul_ftz}, {"fma", MOD(FTZ), {TYPE(F32)}, .run = fma_ftz},
    {"neg", MOD(FTZ), {TYPE(F32)}, .run = neg_ftz}, {"abs", MOD(FTZ), {TYPE(F32)}, .run = abs_ftz},
    {"min", MOD(FTZ), {TYPE(F32)}, .run = min_ftz}, {"max", MOD(FTZ), {TYPE(F32)}, .run = max_ftz},
    {"div", 0, {TYPE(F32)}, div_ftz, MOD(FTZ) | MOD(APPROX) | MOD(FULL)},
    {"rcp", 0, {TYPE(F32)}, rcp_ftz, MOD(FTZ) | MOD(APPROX)}, {"sqrt", 0, {TYPE(F32)}, sqrt_ftz, MOD(FTZ) | MOD(APPROX)},
    REAL_TEST_ROWS(ftz, MOD(FTZ), TYPE(F32)),
    {0},
};
// clang-format on
