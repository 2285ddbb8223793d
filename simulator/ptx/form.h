// A row of the table of instructions: how one form of a PTX instruction is spelled, and what carries it out.
// The rows are in program/instructions.def and, for arithmetic, at the end of each file in alu/.
#pragma once

#include "simulator/ptx/type.h"

// X(constant, spelling)
// clang-format off
#define PTX_MODIFIERS(X) \
    X(RN, "rn") X(RZ, "rz") X(RM, "rm") X(RP, "rp") X(RNA, "rna") \
    X(RNI, "rni") X(RZI, "rzi") X(RMI, "rmi") X(RPI, "rpi") \
    X(APPROX, "approx") X(FULL, "full") X(FTZ, "ftz") X(SAT, "sat") X(SATFINITE, "satfinite") X(RELU, "relu") \
    X(KEEP_NAN, "NaN") X(XORSIGN, "xorsign") X(ABS, "abs") \
    X(HI, "hi") X(LO, "lo") X(WIDE, "wide") X(CC, "cc") X(PACK, "pack") \
    X(SHIFTAMT, "shiftamt") X(LEFT, "l") X(RIGHT, "r") X(WRAP, "wrap") X(CLAMP, "clamp") \
    X(F4E, "f4e") X(B4E, "b4e") X(RC8, "rc8") X(ECL, "ecl") X(ECR, "ecr") X(RC16, "rc16") \
    X(EQ, "eq") X(NE, "ne") X(LT, "lt") X(LE, "le") X(GT, "gt") X(GE, "ge") X(LS, "ls") X(HS, "hs") \
    X(EQU, "equ") X(NEU, "neu") X(LTU, "ltu") X(LEU, "leu") X(GTU, "gtu") X(GEU, "geu") \
    X(ORDERED, "num") X(UNORDERED, "nan") X(AND, "and") X(OR, "or") X(XOR, "xor") \
    X(FINITE, "finite") X(INFINITE, "infinite") X(NUMBER, "number") X(NOT_A_NUMBER, "notanumber") \
    X(NORMAL, "normal") X(SUBNORMAL, "subnormal") X(ADD, "add") X(MIN, "min") X(MAX, "max")
// clang-format on

enum {
#define X(constant, spelling) MODIFIER_##constant,
    PTX_MODIFIERS(X)
#undef X
        MODIFIER_COUNT
};

typedef uint64_t Modifiers;
_Static_assert(MODIFIER_COUNT <= 64, "each modifier needs a bit");
#define MOD(constant) ((Modifiers)1 << MODIFIER_##constant)
#define ROUNDINGS (MOD(RN) | MOD(RZ) | MOD(RM) | MOD(RP))
#define WHOLE_ROUNDINGS (MOD(RNI) | MOD(RZI) | MOD(RMI) | MOD(RPI))
#define ANY_ROUNDING (ROUNDINGS | WHOLE_ROUNDINGS)

typedef uint32_t TypeSet;
#define TYPE(name) ((TypeSet)1 << PTX_##name)

// The part of an SM to which an instruction is issued, and so its cost class.
typedef enum __attribute__((packed)) {
    PIPE_INTEGER,
    PIPE_FLOAT, // on f64 sources, such a row goes to PIPE_DOUBLE
    PIPE_DOUBLE,
    PIPE_SFU, // the special function unit
    PIPE_CONVERSION,
    PIPE_LOAD_STORE,
    PIPE_CONTROL,
    PIPE_TENSOR,
} Pipe;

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
struct Decoder;
struct Statement;

typedef struct {
    // With any modifiers that must be there, as in "bar.warp". A final ".*" allows all other modifiers and any types.
    const char *name;
    TypeSet types[PTX_MAX_TYPES];
    // Results, '=', sources. A digit is that type of the mnemonic; w(ide) and h(alf) are the first type at twice and
    // half its size; u is u32; p is a predicate; a is an address; c is the carry, which PTX does not spell.
    // u{8} is a fragment of eight, u{} is one or a vector, and |p is an optional second result.
    const char *operands;
    Pipe pipe;
    uint64_t (*compute)(struct AluLane *lane); // the handler of an ALU row
    Modifiers one_of, optional;
    AluFlow flow;
    uint8_t moved_sources; // a bit for each source
    uint8_t variant;       // tells apart the rows that share a function
    // The rest is for the rows of instructions.def, which explains it.
    uint8_t opcode, traits, steering_sources;
    void (*lower)(struct Decoder *decoder, const struct Statement *statement);
} InstructionForm;

typedef struct {
    char letter;
    PtxType type;
    bool is_optional;
    unsigned length; // 1 for a scalar, and 0 for a group of any length
} FormOperand;

// The first row that fits the mnemonic, or NULL. The rows end with one that has no name.
const InstructionForm *form_find(const InstructionForm *rows, const PtxMnemonic *mnemonic);
// Reads one of a row's operands and moves past it. False at the end of the results, or of the sources.
bool form_next_operand(const char **at, const PtxMnemonic *mnemonic, FormOperand *operand);
// 0 for a modifier that is not in the list above.
Modifiers modifier_named(const char *name);
