// The video instructions, which work on two halves or four bytes at once. Operands have their default selectors.
#include <string.h>

#include "simulator/alu/compute.h"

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
static uint64_t compute_parts(AluLane *lane) {
    VideoOperation operation = lane->op->form->variant;
    unsigned bits = strchr(lane->op->form->name, '2') ? 16 : 8;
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

#define VIDEO_ROW(name, operation) \
    { name, {INT32, INT32, INT32}, "0=12u", PIPE_INTEGER, compute_parts, 0, MOD(SAT) | MOD(ADD), .variant = operation }
#define ARITHMETIC(stem, operation) VIDEO_ROW(stem "2", operation), VIDEO_ROW(stem "4", operation)

const InstructionForm alu_video_forms[] = {
    ARITHMETIC("vadd", VIDEO_ADD),
    ARITHMETIC("vsub", VIDEO_SUB),
    ARITHMETIC("vavrg", VIDEO_AVRG),
    ARITHMETIC("vabsdiff", VIDEO_ABSDIFF),
    ARITHMETIC("vmin", VIDEO_MIN),
    ARITHMETIC("vmax", VIDEO_MAX),
    {"vset2", {INT32, INT32}, "u=01u", PIPE_INTEGER, compute_parts, ORDERINGS, MOD(ADD), .variant = VIDEO_SET},
    {"vset4", {INT32, INT32}, "u=01u", PIPE_INTEGER, compute_parts, ORDERINGS, MOD(ADD), .variant = VIDEO_SET},
    {0},
};
