// The instructions that compute registers from registers alone, a warp at a time.
//
// An operand is an array of 32 lanes: uint64_t for 64-bit types and uint32_t for the rest. A predicate is one LaneMask.
// A source narrower than 32 bits ignores its upper bits; such a result is extended, with its sign if its type has one.
// Operands are aligned to 32 bytes (predicates to 4), and a result may be the same array as a source of its width.
// Operations must run in the default floating-point environment, whatever the host's program has chosen for itself.
#pragma once

#include "simulator/alu/lanes.h"
#include "simulator/ptx/form.h"

typedef enum __attribute__((packed)) { WIDTH_PREDICATE, WIDTH_32, WIDTH_64, WIDTH_COUNT } Width;

static inline uint64_t lane_get(const void *values, Width width, unsigned lane) {
    if (width == WIDTH_PREDICATE) return *(const LaneMask *)values >> lane & 1;
    return width == WIDTH_32 ? ((const uint32_t *)values)[lane] : ((const uint64_t *)values)[lane];
}

static inline void lane_set(void *values, Width width, unsigned lane, uint64_t value) {
    if (width == WIDTH_PREDICATE)
        *(LaneMask *)values = (*(LaneMask *)values & ~LANE_BIT(lane)) | (LaneMask)(value & 1) << lane;
    else if (width == WIDTH_32)
        ((uint32_t *)values)[lane] = (uint32_t)value;
    else
        ((uint64_t *)values)[lane] = value;
}

static inline Width width_of(PtxType type) {
    return type == PTX_PRED ? WIDTH_PREDICATE : ptx_type_size(type) > 4 ? WIDTH_64 : WIDTH_32;
}

enum { ALU_MAX_RESULTS = 2, ALU_MAX_SOURCES = 4 };

typedef enum __attribute__((packed)) {
    WATCH_NOTHING,
    WATCH_REAL, // for finite sources that give an infinity or a NaN
    WATCH_CALL, // likewise, but the first source is the result of a call, and the rest were its arguments
    WATCH_SIGNED_PRODUCT,
    WATCH_UNSIGNED_PRODUCT,
} OverflowWatch;

// The lanes in which a watched operation overflowed, and the values of the first.
typedef struct {
    LaneMask lanes;
    PtxType type;
    uint32_t factors[2]; // of an integer product
    uint64_t result;     // of any other operation
} AluOverflow;

typedef struct {
    void *results[ALU_MAX_RESULTS];
    const void *sources[ALU_MAX_SOURCES];
    LaneMask lanes;        // the other lanes hold anything, and may be given anything
    AluOverflow *overflow; // starts with no lanes; may be NULL
} AluOperands;

typedef struct AluOp AluOp;
struct AluOp {
    void (*run)(const AluOp *op, const AluOperands *operands);
    const InstructionForm *form;
    Modifiers modifiers;
    PtxType named_type; // the mnemonic's first
    OverflowWatch watch;
    uint8_t result_count, source_count;
    PtxType result_types[ALU_MAX_RESULTS], source_types[ALU_MAX_SOURCES];
};

// NULL when the mnemonic is not the ALU's. Besides PTX's own, these serve the decoder:
//   pack.b32, pack.b64      two halves, low first, into one
//   unpack.b32, unpack.b64  the reverse, with two results
//   element.u32, .s32       mad.wide, with the sum of two sources as its first factor
//   returned.f32, .f64      the first of four sources; see WATCH_CALL
const InstructionForm *alu_find_form(const PtxMnemonic *mnemonic);
AluOp alu_operation(const InstructionForm *form, const PtxMnemonic *mnemonic, bool with_optional_result);
// For a 32-bit mul.lo or mad.lo, or a shl by a constant.
void alu_watch_product(AluOp *op, OverflowWatch watch);

// What an atom or red instruction leaves in memory that held `old`. Only cas uses `c`.
typedef uint64_t (*AtomicUpdate)(uint64_t old, uint64_t b, uint64_t c, bool in_shared_memory);

// Goes by the operation and the type, and ignores space, scope and order. NULL when there is no such atomic.
AtomicUpdate alu_select_atomic(const PtxMnemonic *mnemonic);
