// Integer arithmetic. Sources arrive extended to 64 bits, and results are cut to size afterwards.
#include "simulator/alu/form.h"

static uint64_t saturate_if_asked(const AluLane *lane, uint64_t value) {
    return HAS(lane, SAT) ? saturate((int64_t)value, 32, true) : value;
}

static uint64_t add(AluLane *lane) {
    return saturate_if_asked(lane, lane->a + lane->b);
}

static uint64_t subtract(AluLane *lane) {
    return saturate_if_asked(lane, lane->a - lane->b);
}

static uint64_t sum_with_carry(AluLane *lane, uint64_t a, uint64_t b, uint64_t carry) {
    uint64_t mask = low_bits(lane->bits);
    unsigned __int128 sum = (unsigned __int128)(a & mask) + (b & mask) + carry;
    lane->second = (uint64_t)(sum >> lane->bits);
    return (uint64_t)sum;
}

static uint64_t add_carrying(AluLane *lane) {
    return sum_with_carry(lane, lane->a, lane->b, lane->c);
}

// The hardware adds the complement, so after a subtraction the flag is set when nothing was borrowed.
static uint64_t subtract_carrying(AluLane *lane) {
    return sum_with_carry(lane, lane->a, ~lane->b, lane->op->reads_carry ? lane->c : 1);
}

static uint64_t multiply(AluLane *lane) {
    if (!HAS(lane, HI)) return lane->a * lane->b;
    unsigned __int128 a = lane_integer(lane, lane->a), b = lane_integer(lane, lane->b);
    return (uint64_t)(a * b >> lane->bits);
}

static uint64_t multiply_add(AluLane *lane) {
    return saturate_if_asked(lane, multiply(lane) + lane->c);
}

static uint64_t multiply_add_carrying(AluLane *lane) {
    return sum_with_carry(lane, multiply(lane), lane->c, lane->d);
}

static uint64_t multiply_add_24(AluLane *lane) {
    uint64_t product = extend(lane->a, 24, lane->is_signed) * extend(lane->b, 24, lane->is_signed);
    return saturate_if_asked(lane, extend(HAS(lane, HI) ? product >> 16 : product, 32, lane->is_signed) + lane->c);
}

// PTX leaves division by zero to the machine; the hardware gives all ones.
static uint64_t divide(AluLane *lane) {
    return lane->b ? (uint64_t)(lane_integer(lane, lane->a) / lane_integer(lane, lane->b)) : UINT64_MAX;
}

static uint64_t take_remainder(AluLane *lane) {
    return lane->b ? (uint64_t)(lane_integer(lane, lane->a) % lane_integer(lane, lane->b)) : UINT64_MAX;
}

static uint64_t negate(AluLane *lane) {
    return -lane->a;
}

static uint64_t absolute(AluLane *lane) {
    return (int64_t)lane->a < 0 ? -lane->a : lane->a;
}

static bool first_is_less(const AluLane *lane) {
    return lane_integer(lane, lane->a) < lane_integer(lane, lane->b);
}

static uint64_t rectify_if_asked(const AluLane *lane, uint64_t value) {
    return HAS(lane, RELU) && (int64_t)value < 0 ? 0 : value;
}

static uint64_t minimum(AluLane *lane) {
    return rectify_if_asked(lane, first_is_less(lane) ? lane->a : lane->b);
}

static uint64_t maximum(AluLane *lane) {
    return rectify_if_asked(lane, first_is_less(lane) ? lane->b : lane->a);
}

static uint64_t add_difference(AluLane *lane) {
    return lane->c + (first_is_less(lane) ? lane->b - lane->a : lane->a - lane->b);
}

// The parts of a, of `bits` bits each, times as many bytes of b.
static uint64_t dot_product(const AluLane *lane, unsigned bits, uint64_t b) {
    bool b_is_signed = type_is_signed(lane->op->source_types[1]);
    uint64_t sum = lane->c;
    for (unsigned i = 0; i < 32 / bits; i++)
        sum += extend(lane->a >> i * bits, bits, lane->is_signed) * extend(b >> i * 8, 8, b_is_signed);
    return sum;
}

static uint64_t dot_product_4(AluLane *lane) {
    return dot_product(lane, 8, lane->b);
}

static uint64_t dot_product_2(AluLane *lane) {
    return dot_product(lane, 16, HAS(lane, HI) ? lane->b >> 16 : lane->b);
}

#define HALF (MOD(HI) | MOD(LO))
enum { CARRIED = INT32 | INT64, WIDENED = INTEGERS & ~INT64 };

const AluForm alu_integer_forms[] = {
    {"add", {INTEGERS}, "0=00", .compute = add},
    {"add", {TYPE(S32)}, "0=00", add, .one_of = MOD(SAT)},
    {"add", {CARRIED}, "0c=00", add_carrying, .one_of = MOD(CC)},
    {"addc", {CARRIED}, "0=00c", .compute = add_carrying},
    {"addc", {CARRIED}, "0c=00c", add_carrying, .one_of = MOD(CC)},
    {"sub", {INTEGERS}, "0=00", .compute = subtract},
    {"sub", {TYPE(S32)}, "0=00", subtract, .one_of = MOD(SAT)},
    {"sub", {CARRIED}, "0c=00", subtract_carrying, .one_of = MOD(CC)},
    {"subc", {CARRIED}, "0=00c", .compute = subtract_carrying},
    {"subc", {CARRIED}, "0c=00c", subtract_carrying, .one_of = MOD(CC)},
    {"mul", {INTEGERS}, "0=00", multiply, HALF, .flow = FLOW_MULTIPLY},
    {"mul", {WIDENED}, "w=00", multiply, MOD(WIDE), .flow = FLOW_MULTIPLY},
    {"mad", {INTEGERS}, "0=000", multiply_add, .one_of = HALF},
    {"mad", {WIDENED}, "w=00w", multiply_add, .one_of = MOD(WIDE)},
    {"mad", {TYPE(S32)}, "0=000", multiply_add, MOD(HI), .optional = MOD(SAT)},
    {"mad", {CARRIED}, "0c=000", multiply_add_carrying, HALF, .optional = MOD(CC)},
    {"madc", {CARRIED}, "0=000c", multiply_add_carrying, .one_of = HALF},
    {"madc", {CARRIED}, "0c=000c", multiply_add_carrying, HALF, .optional = MOD(CC)},
    {"mul24", {INT32}, "0=00", multiply_add_24, HALF, .flow = FLOW_MULTIPLY},
    {"mad24", {INT32}, "0=000", multiply_add_24, .one_of = HALF},
    {"mad24", {TYPE(S32)}, "0=000", multiply_add_24, MOD(HI), .optional = MOD(SAT)},
    {"div", {INTEGERS}, "0=00", .compute = divide},
    {"rem", {INTEGERS}, "0=00", .compute = take_remainder},
    {"neg", {SIGNED}, "0=0", .compute = negate},
    {"abs", {SIGNED}, "0=0", .compute = absolute},
    {"min", {INTEGERS}, "0=00", .compute = minimum},
    {"min", {TYPE(S32)}, "0=00", minimum, .one_of = MOD(RELU)},
    {"max", {INTEGERS}, "0=00", .compute = maximum},
    {"max", {TYPE(S32)}, "0=00", maximum, .one_of = MOD(RELU)},
    {"sad", {INTEGERS}, "0=000", .compute = add_difference},
    {"dp4a", {INT32, INT32}, "u=01u", .compute = dot_product_4},
    {"dp2a", {INT32, INT32}, "u=01u", dot_product_2, .one_of = HALF},
    {0},
};
