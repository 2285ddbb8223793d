// Walks a function's instructions, and lowers those that steer control.
#include <string.h>

#include "base/text.h"
#include "simulator/program/decode/decoder.h"

enum { EFFORT_OF_A_CALL = 8 };

static const Site *site_of(Places *places, const Instance *instance, const PtxLocation *location) {
    if (!location) return instance->call_site;
    const char *file = ptx_module_file(instance->function->module, location->file);
    return site_at(places, place_at(places, file, location->line), location->column,
                   site_of(places, instance, location->inlined_at));
}

static int32_t label_block(Decoder *decoder, const PtxOperand *label) {
    if (label->kind == OPERAND_LABEL) return decoder->instance->label_block[label->index];
    refuse(decoder);
    return NO_BLOCK;
}

static void lower_jump(Decoder *decoder, const PtxInstruction *ptx, const PtxMnemonic *mnemonic) {
    (void)mnemonic;
    emit_jump(decoder, label_block(decoder, operand_at(decoder, ptx, 0)));
}

static void lower_jump_table(Decoder *decoder, const PtxInstruction *ptx, const PtxMnemonic *mnemonic) {
    (void)mnemonic;
    const PtxFunction *function = decoder->instance->function;
    Slot index = source_of(decoder, operand_at(decoder, ptx, 0), PTX_U32);
    const PtxOperand *label = operand_at(decoder, ptx, 1);
    if (label->kind != OPERAND_LABEL || label->index >= function->instructions.count) {
        refuse(decoder);
        return;
    }
    const PtxInstruction *table = &function->instructions.items[label->index];
    for (uint32_t i = 0; i < table->operand_count; i++) {
        Slot chosen = EMIT_ALU(decoder, "setp.eq.u32", index, constant(decoder, WIDTH_32, i));
        emit_branch(decoder, chosen, false, label_block(decoder, &table->operands[i]));
    }
    emit_last(decoder, new_instruction(OP_TRAP));
}

static void lower_return(Decoder *decoder, const PtxInstruction *ptx, const PtxMnemonic *mnemonic) {
    (void)ptx, (void)mnemonic;
    emit_jump(decoder, decoder->instance->return_block);
}

static void lower_end(Decoder *decoder, const PtxInstruction *ptx, const PtxMnemonic *mnemonic) {
    (void)ptx;
    emit_last(decoder, new_instruction(strcmp(mnemonic->name, "exit") == 0 ? OP_EXIT : OP_TRAP));
}

static void lower_nothing(Decoder *decoder, const PtxInstruction *ptx, const PtxMnemonic *mnemonic) {
    (void)decoder, (void)ptx, (void)mnemonic;
}

static Lowering *lowering_for(const char *name) {
    static const struct {
        const char *name;
        Lowering *lower;
    } LOWERINGS[] = {
        {"mov", lower_move},          {"ld", lower_load},
        {"st", lower_store},          {"bra", lower_jump},
        {"call", lower_call},         {"ret", lower_return},
        {"ldu", lower_load},          {"cvta", lower_convert_address},
        {"atom", lower_atomic},       {"red", lower_atomic},
        {"cp", lower_async_copy},     {"isspacep", lower_is_space},
        {"bar", lower_barrier},       {"barrier", lower_barrier},
        {"membar", lower_fence},      {"fence", lower_fence},
        {"shfl", lower_shuffle},      {"vote", lower_vote},
        {"match", lower_match},       {"redux", lower_reduce},
        {"nanosleep", lower_sleep},   {"activemask", lower_active_mask},
        {"brx", lower_jump_table},    {"exit", lower_end},
        {"trap", lower_end},          {"brkpt", lower_end},
        {"pmevent", lower_nothing},   {"prefetch", lower_nothing},
        {"prefetchu", lower_nothing}, {"", lower_nothing}, // .branchtargets
    };
    for (size_t i = 0; i < COUNT_OF(LOWERINGS); i++)
        if (strcmp(LOWERINGS[i].name, name) == 0) return LOWERINGS[i].lower;
    return lower_alu;
}

static char *feature_of(const char *mnemonic) {
    static const struct {
        const char *prefix, *feature;
    } FEATURES[] = {{"tex.", "textures"},     {"tld4.", "textures"},         {"txq.", "textures"},
                    {"suld.", "surfaces"},    {"sust.", "surfaces"},         {"wmma.", "tensor cores"},
                    {"mma.", "tensor cores"}, {"ldmatrix.", "tensor cores"}, {"mbarrier.", "cuda::barrier"}};
    for (size_t i = 0; i < COUNT_OF(FEATURES); i++)
        if (string_starts_with(mnemonic, FEATURES[i].prefix))
            return xasprintf("%s (the PTX instruction `%s`)", FEATURES[i].feature, mnemonic);
    return xasprintf("the PTX instruction `%s` in this form", mnemonic);
}

// Branches on a guard. Unoptimised PTX negates each condition just before it is used, and that is undone here.
static void branch_on_guard(Decoder *decoder, PtxOperand guard, bool when_false, int32_t target) {
    bool negated = guard.negated != when_false;
    guard.negated = false;
    Slot condition = source_of(decoder, &guard, PTX_PRED);
    const BasicBlock *block = block_at(decoder, decoder->block);
    if (block->code.count) {
        const Instruction *last = &VEC_LAST(&block->code);
        bool is_not = last->opcode == OP_ALU && last->alu.flow == FLOW_BITWISE && last->source_count == 1;
        if (is_not && last->results[0] == condition && last->sources[0] != condition) {
            condition = last->sources[0];
            negated = !negated;
        }
    }
    emit_branch(decoder, condition, negated, target);
}

static void lower_unguarded(Decoder *decoder, const PtxInstruction *ptx) {
    PtxMnemonic mnemonic;
    if (ptx_mnemonic_split(ptx->mnemonic, &mnemonic))
        lowering_for(mnemonic.name)(decoder, ptx, &mnemonic);
    else
        refuse(decoder);
    VEC_EACH(widening, &decoder->widenings)
        emit_copy(decoder, widening->to,
                  EMIT_ALU(decoder, widening->is_signed ? "cvt.s64.s32" : "cvt.u64.u32", widening->from));
    decoder->widenings.count = 0;
}

static void settle_refusal(Decoder *decoder, const char *mnemonic) {
    if (!decoder->refused) return;
    decoder->refused = false;
    emit_unsupported(decoder, mnemonic ? feature_of(mnemonic) : xstrdup("a function with this much local memory"));
}

// Only branches keep a guard; any other guarded instruction is branched around.
static void lower_instruction(Decoder *decoder, const PtxInstruction *ptx) {
    int32_t after = NO_BLOCK;
    if (ptx->is_guarded && string_starts_with(ptx->mnemonic, "bra")) {
        branch_on_guard(decoder, ptx->guard, false, label_block(decoder, operand_at(decoder, ptx, 0)));
    } else {
        if (ptx->is_guarded) after = new_block(decoder), branch_on_guard(decoder, ptx->guard, true, after);
        if (!decoder->refused) lower_unguarded(decoder, ptx);
    }
    settle_refusal(decoder, ptx->mnemonic);
    if (after != NO_BLOCK) enter_block(decoder, after);
}

static void make_label_blocks(Decoder *decoder, Instance *instance) {
    size_t count = instance->function->instructions.count;
    instance->label_block = xcalloc(count + 1, sizeof *instance->label_block);
    VEC_EACH(ptx, &instance->function->instructions) {
        for (uint32_t i = 0; i < ptx->operand_count; i++)
            if (ptx->operands[i].kind == OPERAND_LABEL && !instance->label_block[ptx->operands[i].index])
                instance->label_block[ptx->operands[i].index] = new_block(decoder);
    }
}

static uint32_t *count_assignments(const PtxFunction *function) {
    uint32_t *counts = xcalloc(function->registers.count, sizeof *counts);
    VEC_EACH(ptx, &function->instructions) {
        if (ptx->operand_count && ptx->operands[0].kind == OPERAND_REGISTER) counts[ptx->operands[0].index]++;
    }
    return counts;
}

static void give_frame(Decoder *decoder, Binding *binding, uint64_t size) {
    uint32_t bytes = size > MAX_STACK_BYTES ? MAX_STACK_BYTES + 1 : (uint32_t)size;
    binding->address = emit_frame(decoder, decoder->frame_top, bytes, decoder->instance->function->name);
    binding->has_address = true;
    if (!decoder->refused) decoder->frame_top += (uint32_t)round_up(bytes, LOCAL_ALIGNMENT);
}

static void bind_variables(Decoder *decoder, Instance *instance, const Binding *arguments) {
    const PtxFunction *function = instance->function;
    instance->bindings = xcalloc(function->variables.count, sizeof *instance->bindings);
    for (uint32_t i = 0; i < function->variables.count; i++) {
        const PtxVariable *variable = function->variables.items[i];
        Binding *binding = &instance->bindings[i];
        if (variable->space == PTX_LOCAL) give_frame(decoder, binding, variable->size);
        if (i >= function->result_count + function->parameter_count) continue;
        if (!arguments) {
            uint64_t address = window_base(WINDOW_PARAMETERS) + decoder->kernel->parameters[i].offset;
            *binding = (Binding){.has_address = true, .address = constant(decoder, WIDTH_64, address)};
            continue;
        }
        *binding = arguments[i];
        if (!variable->address_taken) continue;
        give_frame(decoder, binding, round_up(variable->size, sizeof(uint32_t)));
        store_words(decoder, binding, binding->address, 0);
    }
    settle_refusal(decoder, NULL);
}

void lower_function(Decoder *decoder, const PtxFunction *function, const Binding *arguments) {
    Instance *caller = decoder->instance;
    uint32_t frame_top = decoder->frame_top;
    Instance instance = {.function = function,
                         .caller = caller,
                         .call_site = decoder->site,
                         .first_register = (Slot)decoder->widths.count,
                         .assignments = count_assignments(function),
                         .return_block = new_block(decoder)};
    decoder->instance = &instance;
    decoder->effort += function->instructions.count + function->variables.count + EFFORT_OF_A_CALL;
    VEC_EACH(type, &function->registers) new_register(decoder, width_of(*type));
    make_label_blocks(decoder, &instance);
    bind_variables(decoder, &instance, arguments);

    const PtxLocation *location = NULL;
    for (;; instance.at++) {
        if (instance.label_block[instance.at]) enter_block(decoder, instance.label_block[instance.at]);
        if (instance.at == function->instructions.count) break;
        const PtxInstruction *ptx = &function->instructions.items[instance.at];
        if (ptx->location != location)
            decoder->site = site_of(&decoder->kernel->executable->places, &instance, location = ptx->location);
        lower_instruction(decoder, ptx);
    }
    enter_block(decoder, instance.return_block);

    free(instance.assignments);
    free(instance.bindings);
    free(instance.label_block);
    decoder->instance = caller;
    decoder->site = instance.call_site;
    decoder->frame_top = frame_top;
}
