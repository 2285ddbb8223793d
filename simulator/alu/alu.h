// The instructions that compute registers from registers alone, a warp at a time.
//
// An operand is an array of 32 lanes: uint64_t for 64-bit types and uint32_t for the rest. A predicate is one LaneMask.
// A source narrower than 32 bits ignores its upper bits; such a result is extended, with its sign if its type has one.
// Operands are aligned to 32 bytes (predicates to 4), and a result may be the same array as a source of its width.
// Operations must run in the default floating-point environment, whatever the host's program has chosen for itself.
#pragma once

#include "simulator/alu/lanes.h"
#include "simulator/ptx/type.h"

enum { ALU_MAX_RESULTS = 2, ALU_MAX_SOURCES = 4 };

typedef struct {
    void *results[ALU_MAX_RESULTS];
    const void *sources[ALU_MAX_SOURCES];
    LaneMask lanes; // the other lanes hold anything, and may be given anything
} AluOperands;

// How the bits of the sources reach the result. The check for unwritten values follows them by this.
typedef enum __attribute__((packed)) {
    FLOW_MIX,      // any source bit may change any result bit
    FLOW_MOVE,     // bits of the `moved_sources` are copied, dropped or sign-extended, as the other sources steer
    FLOW_AND,      // and
    FLOW_OR,       // or
    FLOW_BITWISE,  // not, xor: each result bit depends on that bit of each source
    FLOW_MULTIPLY, // mul of integers: a zero decides the result
} AluFlow;

struct AluLane;
typedef struct AluOp AluOp;
struct AluOp {
    void (*run)(const AluOp *op, const AluOperands *operands);
    uint64_t (*compute)(struct AluLane *lane); // this and the next two are for `run` alone
    uint64_t modifiers;
    PtxType named_type; // the mnemonic's first
    uint8_t result_count, source_count;
    PtxType result_types[ALU_MAX_RESULTS], source_types[ALU_MAX_SOURCES];
    AluFlow flow;
    uint8_t moved_sources;          // a bit for each source
    bool reads_carry, writes_carry; // the carry is then the last source or result: a predicate that PTX does not spell
};

// Finds the operation for a mnemonic; false when it is no such instruction, or has a modifier that we do not know.
// `two_results` asks for the `p|q` form of setp. Besides PTX's own, these serve mov's vector forms:
//   pack.b32, pack.b64      two halves, low first, into one
//   unpack.b32, unpack.b64  the reverse, with two results
bool alu_select(const PtxMnemonic *mnemonic, bool two_results, AluOp *op);

// What an atom or red instruction leaves in memory that held `old`. Only cas uses `c`.
typedef uint64_t (*AtomicUpdate)(uint64_t old, uint64_t b, uint64_t c, bool in_shared_memory);

// Goes by the operation and the type, and ignores space, scope and order. NULL when there is no such atomic.
AtomicUpdate alu_select_atomic(const PtxMnemonic *mnemonic);
