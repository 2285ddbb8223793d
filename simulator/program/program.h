// A kernel in decoded form: calls inlined, copies removed, registers packed, and loops laid out so that the lanes
// with the lowest program counter are always the ones to run. Accesses to shared and global memory stay as written.
#pragma once

#include "base/arena.h"
#include "simulator/alu/alu.h"
#include "simulator/program/executable.h"

// A byte offset into a warp's registers or, when negative, back from the program's `constants`.
// While decoding, it numbers a virtual register or a constant instead.
typedef int32_t Slot;
#define NO_SLOT INT32_MAX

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

typedef enum __attribute__((packed)) {
    OP_ALU,
    OP_COPY,        // only while decoding
    OP_SPECIAL,     // result = a special register
    OP_FRAME,       // result = the address of a local frame of this call
    OP_LOAD,        // results = [source 0 + offset]
    OP_STORE,       // [source 0 + offset] = the other sources
    OP_ATOMIC,      // result, if used = [source 0 + offset], which is updated with the other sources
    OP_FENCE,       //
    OP_BARRIER,     // sources: the barrier, its thread count or 0, and for a reduction the predicate
    OP_EXCHANGE,    // among the lanes in source 0; the other sources are PTX's
    OP_SLEEP,       // for source 0 nanoseconds
    OP_BRANCH,      // the guard decides
    OP_CALL,        // source 0 is the function's address
    OP_RETURN,      //
    OP_BUILTIN,     // a function of the device runtime; the sources are its arguments
    OP_EXIT,        //
    OP_TRAP,        //
    OP_UNSUPPORTED, // matters only if it is reached
} Opcode;

// How an access takes part in synchronisation.
typedef enum __attribute__((packed)) {
    STRENGTH_PLAIN,
    STRENGTH_VOLATILE,
    STRENGTH_ATOMIC, // atom and red, and relaxed, acquiring or releasing loads and stores
} Strength;

typedef enum __attribute__((packed)) { SCOPE_DEVICE, SCOPE_BLOCK } Scope;

typedef struct {
    int64_t offset;
    AtomicUpdate update;
    PtxType type;
    uint8_t element_size, element_count;
    uint8_t vector_bytes; // in global memory, the alignment that the optimised program needs here; or 0
    Strength strength;
    Scope scope;
    bool replaces; // an atomic that stores its operand whatever was there
    bool polls;    // a volatile or atomic read whose value may decide a branch, as a flag's does
    bool guesses;  // a load whose value a compare-and-swap goes on to check
} MemoryOp;

// What a register holds after a load of this type read these bits.
static inline uint64_t extend_loaded(uint64_t bits, PtxType type) {
    return type == PTX_S8 ? (uint64_t)(int8_t)bits : type == PTX_S16 ? (uint64_t)(int16_t)bits : bits;
}

typedef enum __attribute__((packed)) {
    BARRIER_SYNC,
    BARRIER_ARRIVE,
    BARRIER_COUNT,
    BARRIER_ALL,
    BARRIER_ANY
} BarrierKind;

typedef enum __attribute__((packed)) {
    EXCHANGE_SYNC,
    EXCHANGE_SHUFFLE_UP,
    EXCHANGE_SHUFFLE_DOWN,
    EXCHANGE_SHUFFLE_XOR,
    EXCHANGE_SHUFFLE_INDEX,
    EXCHANGE_VOTE_ALL,
    EXCHANGE_VOTE_ANY,
    EXCHANGE_VOTE_UNIFORM,
    EXCHANGE_BALLOT,
    EXCHANGE_MATCH_ANY,
    EXCHANGE_MATCH_ALL,
    EXCHANGE_REDUCE,
} ExchangeKind;

static inline bool exchange_is_shuffle(ExchangeKind kind) {
    return kind >= EXCHANGE_SHUFFLE_UP && kind <= EXCHANGE_SHUFFLE_INDEX;
}

typedef enum __attribute__((packed)) {
    SPECIAL_THREAD,
    SPECIAL_BLOCK_SIZE,
    SPECIAL_BLOCK,
    SPECIAL_GRID_SIZE,
    SPECIAL_LANE,
    SPECIAL_WARP,
    SPECIAL_SM,
    SPECIAL_SM_COUNT,
    SPECIAL_WARPS_PER_SM,
    SPECIAL_GRID_ID,
    SPECIAL_LANES_EQUAL,
    SPECIAL_LANES_BELOW,
    SPECIAL_LANES_UP_TO,
    SPECIAL_LANES_ABOVE,
    SPECIAL_LANES_FROM,
    SPECIAL_ACTIVE_LANES,
    SPECIAL_DYNAMIC_SHARED,
    SPECIAL_TOTAL_SHARED,
    SPECIAL_WORKSPACE, // where a cooperative grid keeps its barrier
    SPECIAL_CLOCK,
} Special;

// One argument that a printf call passes, as its stores show it.
typedef struct {
    uint16_t offset;
    uint8_t size;
    char kind; // 'f' for floating point, 'i' for an integer or a pointer, '?' for a constant, which may be either
} PrintfArgument;

typedef struct {
    const struct Builtin *function;
    const PrintfArgument *arguments;
    int argument_count; // -1 when they could not be made out
} BuiltinCall;

enum { MAX_RESULTS = 4, MAX_SOURCES = 8, NO_LOOP = -1 };

typedef struct {
    Opcode opcode;
    uint8_t result_count, source_count;
    bool guard_negated;
    Slot guard; // of a branch: a predicate, or NO_SLOT
    Slot results[MAX_RESULTS], sources[MAX_SOURCES];
    Width result_widths[MAX_RESULTS], source_widths[MAX_SOURCES];
    Place place;
    union {
        AluOp alu;
        MemoryOp memory;
        Scope fence;
        BuiltinCall builtin;
        const char *unsupported; // names the feature
        struct {
            Special which;
            uint8_t axis, shift;
        } special;
        struct {
            uint32_t index, offset;
        } frame;
        struct {
            BarrierKind kind;
            const Site *site;
        } barrier;
        struct {
            ExchangeKind kind;
            AtomicUpdate reduce;
        } exchange;
        struct {
            uint32_t target;
            int32_t loop; // that this branch repeats, or NO_LOOP
        } branch;
        struct {
            uint32_t frame_bytes; // the callee's frame starts this far into the caller's
        } call;
    };
} Instruction;

typedef struct {
    Slot slot;
    Width width;
} Register;

// The tries of a wait that gives up.
typedef struct {
    int step; // 1 or -1; 0 when the loop has no counter
    Register count;
    VEC(Register) bounds; // that it is compared with
    VEC(Register) others; // all else that one pass hands to the next
} Counter;

typedef struct {
    int32_t outer;     // or NO_LOOP
    int32_t watch;     // index into a warp's `watches` when the loop may be a wait, or -1
    bool reads_memory; // and a branch depends on what it reads
    bool reads_clock;  // likewise
    bool polls;        // that read is volatile or atomic
    bool sleeps;
    Place place;
    Place poll_place;    // where it reads that memory
    VEC(Register) state; // what one pass hands to the next that can change its course
    Counter counter;
} Loop;

typedef struct {
    const char *name;
    uint32_t offset, size; // in the block's shared memory
} SharedArray;

// The first two of a program's shared arrays; the dynamic one has the launch's size.
enum { SHARED_RESERVED, SHARED_DYNAMIC };

typedef struct {
    const char *function;
    uint32_t size;
} LocalFrame;

typedef struct {
    uint64_t address;
    uint32_t entry;
} Callee;

typedef struct Program {
    VEC(Instruction) code; // starts at 0
    VEC(Loop) loops;
    VEC(SharedArray) shared;
    VEC(LocalFrame) frames;
    VEC(Callee) callees;
    VEC(char *) unsupported; // what its OP_UNSUPPORTED instructions name
    Arena arena;             // holds the arguments of its printf calls
    const uint8_t *constants;
    uint32_t constant_bytes, register_bytes, static_shared, frame_bytes, watch_count;
    uint32_t quiet_turns; // the most that a warp can take without repeating a loop
    bool prints, allocates;
    bool syncs_warps;    // has __syncwarp
    bool syncs_freely;   // has fences, launches or barriers for part of a block
    bool polls;          // has a read that polls
    bool polls_volatile; // has a volatile one
} Program;

// Decodes the kernel on first use.
Program *kernel_program(Kernel *kernel);
void program_free(Program *program);
