// The video instructions, which work on two halves or four bytes at once. Operands have their default selectors.
#include "simulator/alu/form.h"

typedef enum { VIDEO_ADD, VIDEO_SUB, VIDEO_AVRG, VIDEO_ABSDIFF, VIDEO_MIN, VIDEO_MAX, VIDEO_SET } VideoOperation;

static int64_t compute_part(const AluLane *lane, VideoOperation operation, int64_t a, int64_t b) {
    switch (operation) {
    case VIDEO_ADD: return a + b;
    case VIDEO_SUB: return a - b;
    case VIDEO_AVRG: return (a + b + (a + b >= 0)) >> 1;
    case VIDEO_ABSDIFF: return a < b ? b - a : a - b;
    case VIDEO_MIN: return a < b ? a : b;
    case VIDEO_MAX: return a < b ? b : a;
    default: return alu_comparison_holds(lane, relate_integers(a, b));
    }
}

// With `add`, the parts are summed onto c; otherwise they are packed.
static uint64_t compute_parts(const AluLane *lane, VideoOperation operation, unsigned bits) {
    bool b_is_signed = type_is_signed(lane->op->source_types[1]);
    uint64_t result = HAS(lane, ADD) ? lane->c : 0;
    for (unsigned shift = 0; shift < 32; shift += bits) {
        int64_t part = compute_part(lane, operation, extend(lane->a >> shift, bits, lane->is_signed),
                                    extend(lane->b >> shift, bits, b_is_signed));
        if (HAS(lane, SAT)) part = saturate(part, bits, type_is_signed(lane->result));
        result += HAS(lane, ADD) ? (uint64_t)part : (part & low_bits(bits)) << shift;
    }
    return result;
}

#define VIDEO_FUNCTIONS(name, operation) \
    static uint64_t name##2(AluLane * lane) { \
        return compute_parts(lane, operation, 16); \
    } \
    static uint64_t name##4(AluLane * lane) { \
        return compute_parts(lane, operation, 8); \
    }

VIDEO_FUNCTIONS(vadd, VIDEO_ADD)
VIDEO_FUNCTIONS(vsub, VIDEO_SUB)
VIDEO_FUNCTIONS(vavrg, VIDEO_AVRG)
VIDEO_FUNCTIONS(vabsdiff, VIDEO_ABSDIFF)
VIDEO_FUNCTIONS(vmin, VIDEO_MIN)
VIDEO_FUNCTIONS(vmax, VIDEO_MAX)
VIDEO_FUNCTIONS(vset, VIDEO_SET)

#define ARITHMETIC(name) \
    { #name, {INT32, INT32, INT32 }, "0=12u", name, .optional = MOD(SAT) | MOD(ADD) }

const AluForm alu_video_forms[] = {
    ARITHMETIC(vadd2),
    ARITHMETIC(vadd4),
    ARITHMETIC(vsub2),
    ARITHMETIC(vsub4),
    ARITHMETIC(vavrg2),
    ARITHMETIC(vavrg4),
    ARITHMETIC(vabsdiff2),
    ARITHMETIC(vabsdiff4),
    ARITHMETIC(vmin2),
    ARITHMETIC(vmin4),
    ARITHMETIC(vmax2),
    ARITHMETIC(vmax4),
    {"vset2", {INT32, INT32}, "u=01u", vset2, ORDERINGS, .optional = MOD(ADD)},
    {"vset4", {INT32, INT32}, "u=01u", vset4, ORDERINGS, .optional = MOD(ADD)},
    {0},
};
