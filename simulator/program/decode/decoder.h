// Turns a kernel's PTX into a Program. This header is shared by the files of this folder alone.
//
// Lowering inlines every call that is not recursive and builds basic blocks over virtual registers. The passes then
// remove what unoptimised PTX adds (copies, constant arithmetic, chains of jumps), order the blocks, find the loops
// that may be waits, and pack the registers. An instruction that cannot be lowered becomes OP_UNSUPPORTED.
#pragma once

#include "base/map.h"
#include "simulator/program/address.h"
#include "simulator/program/executable.h"
#include "simulator/program/program.h"

enum { NO_BLOCK = -1 };

typedef VEC(int32_t) Indices;

// A conditional branch, if there is one, ends `code` and leads to `taken`.
typedef struct {
    VEC(Instruction) code;
    int32_t next, taken;
    int32_t routine, loop;
    Place place; // of the jump to `next`
    Indices predecessors, live_in;
} BasicBlock;

// The kernel, or a function that is really called.
typedef struct {
    const Symbol *symbol; // NULL for the kernel
    int32_t entry;
    uint32_t frame_bytes;
} Routine;

// Where one use of a function keeps a variable. Parameters live in registers, a word in each.
typedef struct {
    Slot first_word;
    uint32_t word_count;
    Width word_width;
    bool has_words, has_address;
    Slot address;
} Binding;

// One use of a function: a routine's body, or an inlined call.
typedef struct Instance {
    const PtxFunction *function;
    const struct Instance *caller;
    const Site *call_site;
    Slot first_register;
    uint32_t *assignments; // how many instructions set each register
    Binding *bindings;     // for each variable
    int32_t *label_block;  // for each instruction and the end
    int32_t return_block;
    uint32_t at; // the instruction in hand
} Instance;

typedef struct {
    uint64_t bits;
    Width width;
} Constant;

// A result that is narrower than its register, and is widened after the instruction.
typedef struct {
    Slot from, to;
    bool is_signed;
} Widening;

// The factors of a floating-point product, kept so that a sum can fuse with it as on hardware.
typedef struct {
    Slot factors[2];
} Product;

typedef struct {
    Kernel *kernel;
    Program *program;
    VEC(BasicBlock) blocks;
    Indices order; // the reachable blocks, as they will be laid out
    Indices loop_headers;
    VEC(Routine) routines;
    VEC(Width) widths; // of each virtual register
    VEC(Constant) constants;
    Map constant_slots[WIDTH_COUNT];
    Map shared_arrays; // from a PtxVariable
    Map products;      // from a register to an index into `product_list`
    VEC(Product) product_list;
    size_t emitted;
    size_t effort; // roughly, the PTX instructions lowered

    // Where lowering stands.
    Instance *instance;
    int32_t block, routine;
    uint32_t frame_top;
    const Site *site;
    Slot carry;
    bool refused; // the instruction in hand cannot be lowered
    VEC(Widening) widenings;
} Decoder;

// Stands for the start of a callee's frame until the caller's size is known.
#define CALL_AREA UINT32_MAX

// emit.c
Width width_of(PtxType type);
Slot new_register(Decoder *decoder, Width width);
Slot constant(Decoder *decoder, Width width, uint64_t bits);
uint64_t constant_bits(const Decoder *decoder, Slot slot);
Width slot_width(const Decoder *decoder, Slot slot);
int32_t new_block(Decoder *decoder);
void add_source(const Decoder *decoder, Instruction *instruction, Slot slot);
void add_result(const Decoder *decoder, Instruction *instruction, Slot slot);
Instruction new_instruction(Opcode opcode);
void emit(Decoder *decoder, Instruction instruction);
void emit_copy(Decoder *decoder, Slot to, Slot from);
AluOp alu_named(const char *mnemonic);
bool instruction_is(const Instruction *instruction, const AluOp *op);
// Emits an ALU instruction with fresh results, and gives the first; a second is the next register.
Slot emit_alu(Decoder *decoder, const char *mnemonic, const Slot *sources);
#define EMIT_ALU(decoder, mnemonic, ...) emit_alu(decoder, mnemonic, (const Slot[ALU_MAX_SOURCES]){__VA_ARGS__})
// Each ends the block in hand and goes on in a new one: unreachable after a jump, the other way after a branch.
void emit_jump(Decoder *decoder, int32_t target);
void emit_branch(Decoder *decoder, Slot condition, bool negated, int32_t target);
void emit_last(Decoder *decoder, Instruction instruction);
// The same for OP_UNSUPPORTED. Takes over `feature`.
void emit_unsupported(Decoder *decoder, char *feature);
// Goes on in `block`, which the block in hand falls into.
void enter_block(Decoder *decoder, int32_t block);
// Gives the address of a new local frame at this offset in the routine's.
Slot emit_frame(Decoder *decoder, uint32_t offset, uint32_t size, const char *owner);
Slot emit_frame_address(Decoder *decoder, uint32_t frame, uint32_t offset);
void emit_load(Decoder *decoder, Slot to, Slot address, uint32_t offset);
void emit_store(Decoder *decoder, Slot address, uint32_t offset, Slot value);

// operand.c. A bad operand sets `refused` and gives a harmless slot.
Slot refuse(Decoder *decoder);
const PtxOperand *operand_at(Decoder *decoder, const PtxInstruction *ptx, unsigned index);
Slot source_of(Decoder *decoder, const PtxOperand *operand, PtxType type);
Slot result_of(Decoder *decoder, const PtxOperand *operand, PtxType type);
// The items of {a, b} or p|q, or else the operand itself.
const PtxOperand *operand_items(const PtxOperand *operand, unsigned *count);
Slot emit_special(Decoder *decoder, Special which, Width width);

// lower*.c. Each instruction's lowering takes the instruction and its mnemonic.
typedef void Lowering(Decoder *decoder, const PtxInstruction *ptx, const PtxMnemonic *mnemonic);
Lowering lower_alu, lower_move, lower_load, lower_store, lower_atomic, lower_async_copy, lower_convert_address,
    lower_is_space, lower_barrier, lower_fence, lower_shuffle, lower_vote, lower_match, lower_reduce, lower_sleep,
    lower_active_mask, lower_call;
// Lowers the function's body in place. `arguments` bind its results and parameters, or are NULL for the kernel.
void lower_function(Decoder *decoder, const PtxFunction *function, const Binding *arguments);
void lower_routine(Decoder *decoder, int32_t index);

// parameter.c
Binding new_words(Decoder *decoder, const PtxVariable *variable);
Binding *words_of(Decoder *decoder, const PtxVariable *variable);
Slot read_words(Decoder *decoder, const Binding *words, uint64_t offset, PtxType type);
void write_words(Decoder *decoder, const Binding *words, uint64_t offset, PtxType type, Slot value);
// These give the offset after the words.
uint32_t store_words(Decoder *decoder, const Binding *words, Slot address, uint32_t offset);
uint32_t load_words(Decoder *decoder, const Binding *words, Slot address, uint32_t offset);

// printf_arguments.c
void find_printf_arguments(const Decoder *decoder, const PtxVariable *buffer_parameter, BuiltinCall *call);

// The passes, in the order in which they run.
void order_blocks(Decoder *decoder);
void find_live_registers(Decoder *decoder);
void simplify(Decoder *decoder);
void fuse_indexing(Decoder *decoder);
void hoist_invariants(Decoder *decoder);
void find_waits(Decoder *decoder);
void save_registers_around_calls(Decoder *decoder);
void pack_registers(Decoder *decoder);

// order.c. Positions count blocks in `order`, where a loop's are side by side.
bool block_is_in_loop(const Decoder *decoder, int32_t block, int32_t loop);
bool starts_loop(const Decoder *decoder, size_t position);
size_t loop_end(const Decoder *decoder, size_t start);

// counters.c. For the loop that starts at this position, once its `state` is known.
void find_counter(const Decoder *decoder, size_t first, Loop *loop);

// liveness.c. For each register, 1 if it is set once and before every use. The caller frees the result.
uint32_t *count_definitions(const Decoder *decoder);

// The registers and constants that an instruction reads, its guard too. `slots` has room for MAX_SOURCES + 1.
unsigned instruction_reads(Instruction *instruction, Slot **slots);

static inline BasicBlock *block_at(const Decoder *decoder, int32_t index) {
    return &decoder->blocks.items[index];
}

// Visits every instruction of the reachable blocks, in layout order.
#define EACH_INSTRUCTION(instruction, decoder) \
    VEC_EACH(instruction##_block, &(decoder)->order) \
        VEC_EACH(instruction, &block_at(decoder, *instruction##_block)->code)
