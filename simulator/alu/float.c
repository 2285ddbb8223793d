// Floating-point arithmetic of every width.
//
// Narrow types are computed as doubles and then rounded. Their products are exact there, and a quotient or a root lies
// too far from any narrow number for the first rounding to matter; only sums need care. Doubles use the host's own
// rounding modes. The approximate instructions are computed accurately, which is within each of NVIDIA's bounds.
#include <fenv.h>
#include <math.h>

#include "simulator/alu/real.h"

typedef enum { FUSED, QUOTIENT, ROOT } Operation;

static double source(const AluLane *lane, uint64_t bits) {
    return real_read(lane->type, bits, lane->modifiers);
}

static uint64_t result(const AluLane *lane, double value) {
    if (lane->type == PTX_F64 && isnan(value)) return f64_nan_from(lane->b, lane->c, lane->a);
    return real_write(lane->type, value, lane->modifiers);
}

static double operate(Operation operation, double a, double b, double c) {
    return operation == FUSED ? fma(a, b, c) : operation == QUOTIENT ? a / b : sqrt(a);
}

static double calculate(const AluLane *lane, Operation operation, double a, double b, double c) {
    if (lane->type != PTX_F64 || !(lane->modifiers & ROUNDINGS & ~MOD(RN))) return operate(operation, a, b, c);
    // Volatile keeps the compiler from moving the arithmetic out from between the two calls.
    volatile double sources[] = {a, b, c};
    fesetround(HAS(lane, RZ) ? FE_TOWARDZERO : HAS(lane, RM) ? FE_DOWNWARD : FE_UPWARD);
    volatile double value = operate(operation, sources[0], sources[1], sources[2]);
    fesetround(FE_TONEAREST);
    return value;
}

// An inexact sum is moved to its odd neighbour, which no narrower rounding can mistake for a tie or an exact value.
static double sum_for_rounding(const AluLane *lane, double a, double b) {
    double sum = a + b;
    if (sum == 0 && HAS(lane, RM)) return signbit(a) || signbit(b) ? -0.0 : 0.0;
    double from_b = sum - a, error = (a - (sum - from_b)) + (b - from_b);
    uint64_t bits = double_to_bits(sum);
    if (!isfinite(sum) || error == 0 || bits & 1) return sum;
    return double_from_bits((error > 0) == (sum > 0) ? bits + 1 : bits - 1);
}

static uint64_t fuse(const AluLane *lane, double a, double b, double c) {
    return result(lane, lane->type == PTX_F64 ? calculate(lane, FUSED, a, b, c) : sum_for_rounding(lane, a * b, c));
}

static uint64_t add(AluLane *lane) {
    return fuse(lane, source(lane, lane->a), 1, source(lane, lane->b));
}

static uint64_t subtract(AluLane *lane) {
    return fuse(lane, source(lane, lane->a), 1, -source(lane, lane->b));
}

// Adds the zero that leaves the sign of a zero product alone.
static uint64_t multiply(AluLane *lane) {
    return fuse(lane, source(lane, lane->a), source(lane, lane->b), HAS(lane, RM) ? 0.0 : -0.0);
}

static uint64_t multiply_add(AluLane *lane) {
    return fuse(lane, source(lane, lane->a), source(lane, lane->b), source(lane, lane->c));
}

static uint64_t divide(AluLane *lane) {
    double a = source(lane, lane->a), b = source(lane, lane->b);
    // div.approx multiplies by a reciprocal, which for so large a divisor is flushed to zero.
    if (HAS(lane, APPROX) && fabs(b) > 0x1p126) return result(lane, a * copysign(0, b));
    double quotient = calculate(lane, QUOTIENT, a, b, 0);
    return lane->type == PTX_F64 && isnan(quotient) ? f64_nan_from(lane->a, lane->b, 0) : result(lane, quotient);
}

static uint64_t reciprocal(AluLane *lane) {
    return result(lane, calculate(lane, QUOTIENT, 1, source(lane, lane->a), 0));
}

static uint64_t square_root(AluLane *lane) {
    return result(lane, calculate(lane, ROOT, source(lane, lane->a), 0, 0));
}

static uint64_t reciprocal_root(AluLane *lane) {
    return result(lane, 1 / sqrt(source(lane, lane->a)));
}

// The coarse forms for doubles read and write only the upper word.
#define UPPER_WORD 0xffffffff00000000U

static uint64_t coarse_result(const AluLane *lane, double value) {
    return (isnan(value) ? (uint64_t)INT64_MAX : result(lane, value)) & UPPER_WORD;
}

static uint64_t coarse_reciprocal(AluLane *lane) {
    return coarse_result(lane, 1 / source(lane, lane->a & UPPER_WORD));
}

static uint64_t coarse_reciprocal_root(AluLane *lane) {
    return coarse_result(lane, 1 / sqrt(source(lane, lane->a & UPPER_WORD)));
}

// Even without ftz, the hardware's sine takes a subnormal number for zero.
static uint64_t sine(AluLane *lane) {
    return result(lane, sin(real_read(lane->type, lane->a, MOD(FTZ))));
}

static uint64_t cosine(AluLane *lane) {
    return result(lane, cos(source(lane, lane->a)));
}

static uint64_t logarithm(AluLane *lane) {
    return result(lane, log2(source(lane, lane->a)));
}

static uint64_t power_of_two(AluLane *lane) {
    return result(lane, exp2(source(lane, lane->a)));
}

static uint64_t hyperbolic_tangent(AluLane *lane) {
    return result(lane, tanh(source(lane, lane->a)));
}

static uint64_t negate(AluLane *lane) {
    return result(lane, -source(lane, lane->a));
}

static uint64_t absolute(AluLane *lane) {
    return result(lane, fabs(source(lane, lane->a)));
}

static uint64_t copy_sign(AluLane *lane) {
    uint64_t sign = real_sign_bit(lane->type);
    return (lane->a & sign) | (lane->b & ~sign);
}

static uint64_t extreme(const AluLane *lane, bool wants_least) {
    double a = source(lane, lane->a), b = source(lane, lane->b);
    if (HAS(lane, KEEP_NAN) && (isnan(a) || isnan(b))) return real_nan(lane->type);
    if (HAS(lane, ABS)) a = fabs(a), b = fabs(b);
    bool a_is_less = a < b || (a == b && signbit(a));
    double value = isnan(b) || (!isnan(a) && a_is_less == wants_least) ? a : b;
    if (HAS(lane, XORSIGN) && (lane->a ^ lane->b) & real_sign_bit(lane->type)) value = -value;
    return result(lane, value);
}

static uint64_t minimum(AluLane *lane) {
    return extreme(lane, true);
}

static uint64_t maximum(AluLane *lane) {
    return extreme(lane, false);
}

#define CLAMPS (MOD(FTZ) | MOD(SAT))
#define EXTREMES (MOD(FTZ) | MOD(KEEP_NAN) | MOD(XORSIGN) | MOD(ABS))
enum { SHORT = HALVES | PAIRS, NARROW = SHORT | TYPE(F32) };

const AluForm alu_float_forms[] = {
    {"add", {NARROW}, "0=00", add, .optional = ROUNDINGS | CLAMPS},
    {"add", {TYPE(F64)}, "0=00", add, .optional = ROUNDINGS},
    {"sub", {NARROW}, "0=00", subtract, .optional = ROUNDINGS | CLAMPS},
    {"sub", {TYPE(F64)}, "0=00", subtract, .optional = ROUNDINGS},
    {"mul", {NARROW}, "0=00", multiply, .optional = ROUNDINGS | CLAMPS},
    {"mul", {TYPE(F64)}, "0=00", multiply, .optional = ROUNDINGS},
    {"fma", {TYPE(F32)}, "0=000", multiply_add, ROUNDINGS, .optional = CLAMPS},
    {"fma", {TYPE(F64)}, "0=000", multiply_add, .one_of = ROUNDINGS},
    {"fma", {SHORT}, "0=000", multiply_add, MOD(RN), .optional = CLAMPS | MOD(RELU)},
    {"mad", {TYPE(F32)}, "0=000", multiply_add, ROUNDINGS, .optional = CLAMPS},
    {"mad", {TYPE(F64)}, "0=000", multiply_add, .one_of = ROUNDINGS},
    {"div", {TYPE(F32)}, "0=00", divide, ROUNDINGS | MOD(APPROX) | MOD(FULL), .optional = MOD(FTZ)},
    {"div", {TYPE(F64)}, "0=00", divide, .one_of = ROUNDINGS},
    {"rcp", {TYPE(F32)}, "0=0", reciprocal, ROUNDINGS | MOD(APPROX), .optional = MOD(FTZ)},
    {"rcp", {TYPE(F64)}, "0=0", reciprocal, .one_of = ROUNDINGS},
    {"rcp", {TYPE(F64)}, "0=0", coarse_reciprocal, MOD(APPROX), .optional = MOD(FTZ)},
    {"sqrt", {TYPE(F32)}, "0=0", square_root, ROUNDINGS | MOD(APPROX), .optional = MOD(FTZ)},
    {"sqrt", {TYPE(F64)}, "0=0", square_root, .one_of = ROUNDINGS},
    {"rsqrt", {TYPE(F32)}, "0=0", reciprocal_root, MOD(APPROX), .optional = MOD(FTZ)},
    {"rsqrt", {TYPE(F64)}, "0=0", reciprocal_root, .one_of = MOD(APPROX)},
    {"rsqrt", {TYPE(F64)}, "0=0", coarse_reciprocal_root, MOD(APPROX), .optional = MOD(FTZ)},
    {"sin", {TYPE(F32)}, "0=0", sine, MOD(APPROX), .optional = MOD(FTZ)},
    {"cos", {TYPE(F32)}, "0=0", cosine, MOD(APPROX), .optional = MOD(FTZ)},
    {"lg2", {TYPE(F32)}, "0=0", logarithm, MOD(APPROX), .optional = MOD(FTZ)},
    {"ex2", {NARROW}, "0=0", power_of_two, MOD(APPROX), .optional = MOD(FTZ)},
    {"tanh", {NARROW}, "0=0", hyperbolic_tangent, .one_of = MOD(APPROX)},
    {"neg", {NARROW}, "0=0", negate, .optional = MOD(FTZ)},
    {"neg", {TYPE(F64)}, "0=0", .compute = negate},
    {"abs", {NARROW}, "0=0", absolute, .optional = MOD(FTZ)},
    {"abs", {TYPE(F64)}, "0=0", .compute = absolute},
    {"copysign", {FLOATS}, "0=00", copy_sign, .flow = FLOW_MOVE, .moved_sources = 3},
    {"min", {NARROW}, "0=00", minimum, .optional = EXTREMES},
    {"min", {TYPE(F64)}, "0=00", .compute = minimum},
    {"max", {NARROW}, "0=00", maximum, .optional = EXTREMES},
    {"max", {TYPE(F64)}, "0=00", .compute = maximum},
    {0},
};
