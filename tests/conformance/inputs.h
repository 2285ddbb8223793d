// The inputs on which every form is tried. They follow from a form's source kinds and a case's number alone, so a
// recording holds only results. Changing anything here calls for a new recording. Shared by C and CUDA.
//
//   integers   h 16 bits   w 32 bits   x 64 bits   n a count of bits   p a predicate   k a small signed number
//   reals      H f16   B bf16   F f32   D f64   G f16x2   C bf16x2   A an f32 between -pi and pi
//   t          the case's number, which is a thread's
#pragma once

#include <stdint.h>
#include <string.h>

enum { MAX_BUILTIN_ARGUMENTS = 4, MAX_CASES = 256 };

static inline unsigned case_count(const char *sources) {
    return strlen(sources) == 1 ? MAX_CASES / 2 : MAX_CASES;
}

static inline uint64_t scramble(uint64_t value) {
    for (int round = 0; round < 3; round++) value = (value ^ value >> 29) * 0x9e3779b97f4a7c15U + 1;
    return value ^ value >> 32;
}

// Each list of edges begins with those that are worth trying in every combination. Past its end come random values.
enum { INTEGER_EDGES = 40, REAL_EDGES = 96 };

static inline uint64_t integer_input(unsigned bits, unsigned edge, uint64_t random) {
    uint64_t all = UINT64_MAX >> (64 - bits), top = all / 2 + 1, middle = (uint64_t)1 << bits / 2;
    const uint64_t edges[INTEGER_EDGES] = {0,
                                           all,
                                           top,
                                           top - 1,
                                           1,
                                           2,
                                           all - 1,
                                           top + 1,
                                           middle,
                                           middle - 1,
                                           7,
                                           0x807f01ff80fe7f00U >> (64 - bits),
                                           3,
                                           127,
                                           128,
                                           255,
                                           256,
                                           all - 127,
                                           all - 128,
                                           2049,
                                           2051,
                                           0x7fff,
                                           0x8000,
                                           65519,
                                           65520,
                                           0x7fffff,
                                           0x800000,
                                           0x1000001,
                                           0x1000003,
                                           all - 0x1000000,
                                           0x7fffffff,
                                           0x80000000,
                                           0xffffffff,
                                           0x20000000000001,
                                           0x20000000000003,
                                           0x8000008000000001U,
                                           0x1010001,
                                           all / 3,
                                           all - 0x8000,
                                           all - 6};
    return (edge < INTEGER_EDGES ? edges[edge] : random >> (random % 3 ? 0 : random % 61)) & all;
}

// The double's top bits, so any number that the narrower format holds as a normal one stays the same.
static inline uint64_t real_near(double value, int exponent_bits, int fraction_bits) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    int bias = (1 << (exponent_bits - 1)) - 1, field = (int)(bits >> 52 & 0x7ff) - 1023 + bias;
    field = field < 0 ? 0 : field > 2 * bias ? 2 * bias : field;
    return (bits >> 63 << exponent_bits | (uint64_t)field) << fraction_bits | bits << 12 >> (64 - fraction_bits);
}

// A NaN's payload tells which source it came from.
static inline uint64_t real_input(int exponent_bits, int fraction_bits, unsigned source, unsigned edge,
                                  uint64_t random) {
    static const double NUMBERS[] = {// Ties and limits for conversions to integers,
                                     0.5, -0.5, 1.5, 2.5, -1.5, -2.5, 0.75, 127.5, -128.5, 255.5, 256, 32767.5,
                                     -32768.5, 65535.5, 0x1p31, -0x1p31, 0x1.fffffffcp30, -0x1.00000002p31, 0x1p32,
                                     0x1p63, -0x1p63, 0x1p64,
                                     // for conversions to narrower reals,
                                     65504, 65520, -65519, 0x1.002p0, 0x1.006p0, 0x1.01p0, -0x1.03p0, 0x1.000001p0,
                                     0x1.000003p0, 0x1.0020000001p0, 0x1p-24, 0x1p-25, -0x1.8p-24, 0x1.ffcp-15,
                                     0x1p-149, 0x1p-150, 0x1.fffffep-127, -0x1.ffffffp-127, 0x1.ffffffp127,
                                     // and ordinary numbers.
                                     2, -2, 10, 0.1, -0.3, 0.001, 3.141592653589793, 1.5707963267948966, 88.5, -87.5,
                                     -103, -140, 709, 1e10, -1e20, 1e-10, 0x1.8p126, 100000};
    uint64_t unit = (uint64_t)1 << fraction_bits, sign = unit << exponent_bits, infinity = sign - unit;
    uint64_t one = (sign / 2) - unit, payload = (uint64_t)(source + 1) << (fraction_bits - 4) | 1;
    const uint64_t specials[] = {infinity | unit / 2 | payload,
                                 sign,
                                 infinity,
                                 sign | infinity | payload,
                                 one,
                                 0,
                                 sign | infinity,
                                 1,
                                 sign | (unit - 1),
                                 unit,
                                 infinity - 1,
                                 one - 1,
                                 sign | one,
                                 one + 1,
                                 sign | (infinity - 1),
                                 sign | 1,
                                 unit + 1,
                                 sign | unit,
                                 unit / 2,
                                 one - (fraction_bits + 1) * unit,
                                 sign | (one - (fraction_bits + 2) * unit),
                                 sign | infinity | unit / 2,
                                 infinity | 1};
    const unsigned special_count = sizeof specials / sizeof *specials;
    if (edge < special_count) return specials[edge];
    if (edge - special_count < sizeof NUMBERS / sizeof *NUMBERS)
        return real_near(NUMBERS[edge - special_count], exponent_bits, fraction_bits);
    return (random & (sign | (unit - 1))) | (one - 4 * unit + scramble(random) % 9 * unit);
}

static inline uint64_t input_of_kind(char kind, unsigned source, unsigned edge, uint64_t random) {
    static const uint32_t COUNTS[] = {0, 1, 31, 32, 64, 33, 63, 15, 16, 255, 256, UINT32_MAX};
    switch (kind) {
    case 'h': return integer_input(16, edge, random);
    case 'w': return integer_input(32, edge, random);
    case 'x': return integer_input(64, edge, random);
    case 'n': return edge < sizeof COUNTS / sizeof *COUNTS ? COUNTS[edge] : random % 40;
    case 'k': return (uint32_t)((int)(edge % 19) - 4);
    case 'p': return edge & 1;
    case 'H': return real_input(5, 10, source, edge, random);
    case 'B': return real_input(8, 7, source, edge, random);
    case 'F': return real_input(8, 23, source, edge, random);
    case 'D': return real_input(11, 52, source, edge, random);
    case 'A':
        return edge < 10 ? real_input(8, 23, source, edge, random)
                         : real_near(((int)(random % 6283) - 3141) / 1000.0, 8, 23);
    default: {
        char half = kind == 'G' ? 'H' : 'B';
        return input_of_kind(half, source, edge, random) | input_of_kind(half, source, (edge + 4) % 23, random) << 16;
    }
    }
}

static inline uint64_t input_value(const char *sources, unsigned source, unsigned number) {
    char kind = sources[source];
    if (kind == 't') return number;
    unsigned count = (unsigned)strlen(sources), crossed = count == 2 ? 12 : 5, place = 1;
    for (unsigned i = 0; i < source % 3; i++) place *= crossed;
    uint64_t random = scramble(number * MAX_BUILTIN_ARGUMENTS + source);
    unsigned edge = scramble(random) % (kind >= 'a' ? INTEGER_EDGES * 3 / 2 : REAL_EDGES);
    if (count == 1)
        edge = number;
    else if (number < (count == 2 ? 12 * 12 : 5 * 5 * 5))
        edge = (number / place + source / 3 * number / 5) % crossed;
    return input_of_kind(kind, source, edge, random);
}
