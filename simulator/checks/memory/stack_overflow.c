// stack-overflow: nested calls need more stack than cudaLimitStackSize gives a thread.
//
// The simulator's own frames are those of unoptimised code, and far larger than a card's. So this adds up the frames
// that ptxas reports, for the calls that the optimiser keeps.
#include "simulator/checks/checks.h"

// A card faults as soon as the limit is passed, but frames differ between cards. So a third too much is only a warning.
enum { SLACK_FRACTION = 3 };

typedef struct {
    VEC(StackUse) of_lane[WARP_SIZE]; // within each of its calls
} Levels;

typedef struct {
    FindingLog *findings;
    NoteKey key; // a warp's note is its Levels
    // The call at which a kernel first passed the limit stands for all of its others.
    const Program *program;
    Place place;
} StackCheck;

// The driver raises the limit to what it knows a kernel to need, and leaves it there.
static size_t stack_given(const Machine *machine) {
    size_t known = executable_static_stack(&machine->executable);
    return known > machine->gpu.stack_bytes ? known : machine->gpu.stack_bytes;
}

static bool is_sure_to_overflow(StackUse use, size_t given) {
    return use.least > given + given / SLACK_FRACTION;
}

static void report(StackCheck *check, const Step *call, unsigned lane, const Symbol *callee, bool is_sure) {
    const Warp *warp = call->warp;
    if (check->program != warp_program(warp)) check->place = call->instruction->place;
    check->program = warp_program(warp);
    Finding *finding = finding_in_warp(check->findings, FINDING_STACK_OVERFLOW, warp, LANE_BIT(lane), check->place, 0);
    if (!finding || (!is_sure && !finding_is_new(finding))) return;
    finding_set_error(finding, is_sure);
    finding_say_threads(finding, " nested calls that %s more than the %zu bytes of stack that a thread has",
                        is_sure ? "need" : "may need", warp->machine->gpu.stack_bytes);
    if (!finding_is_new(finding)) return;
    SCOPED_FREE char *name = symbol_source_name(callee->name);
    finding_relate(finding, NO_PLACE, "each call of `%s` takes %u bytes, and they ran out about %zu calls deep", name,
                   callee->stack_bytes, warp->calls[lane].count + 1);
    finding_help(finding, "Does the recursion always reach its base case? If so, make it a loop, or give each thread "
                          "more before the launch: cudaDeviceSetLimit(cudaLimitStackSize, bytes).");
    finding_rank(finding, RANK_CAUSE);
    finding_publish(finding);
}

static StackUse use_of(const StackCheck *check, const Warp *warp, unsigned lane) {
    const Levels *levels = note_get(&warp->notes, check->key);
    size_t depth = warp->calls[lane].count;
    return depth ? levels->of_lane[lane].items[depth - 1] : (StackUse){0};
}

static void on_call(void *state, const Step *step) {
    StackCheck *check = state;
    Warp *warp = step->warp;
    const Instruction *call = step->instruction;
    Levels *levels =
        note_get(&warp->notes, check->key) ?: note_set(&warp->notes, check->key, xcalloc(1, sizeof(Levels)));
    size_t given = stack_given(warp->machine);
    EACH_LANE(lane, step->lanes) {
        const Symbol *callee = symbol_of_function(&warp->machine->executable, warp_read(warp, call, 0, lane));
        if (!callee) return; // the call faults
        StackUse before = use_of(check, warp, lane);
        StackUse use = {before.least + call->call.inlined.least, before.most + call->call.inlined.most};
        stack_use_add(&use, call->call.fate, callee->stack_bytes);
        bool is_sure = is_sure_to_overflow(use, given);
        if (is_sure ? !is_sure_to_overflow(before, given) : before.most <= given && use.most > given)
            report(check, step, lane, callee, is_sure);
        levels->of_lane[lane].count = warp->calls[lane].count;
        VEC_PUSH(&levels->of_lane[lane], use);
    }
}

// The simulator's own stack has run out, which does not show that a card's would.
static void on_bad_access(void *state, const BadAccess *bad) {
    const StackCheck *check = state;
    const Machine *machine = bad->warp->machine;
    if (bad->problem != BAD_STACK_OVERFLOW ||
        is_sure_to_overflow(use_of(check, bad->warp, bad->lane), stack_given(machine)))
        return;
    bool may_fit = machine->executable.knows_stacks;
    Finding *finding = finding_in_warp(check->findings, may_fit ? FINDING_UNSUPPORTED : FINDING_STACK_OVERFLOW,
                                       bad->warp, LANE_BIT(bad->lane), bad->instruction->place, 0);
    if (!finding_is_new(finding)) return;
    finding_say_threads(finding, " went %zu calls deep, %s", bad->warp->calls[bad->lane].count,
                        may_fit ? "which is further than the simulator can follow" : "and ran out of stack");
    finding_help(finding, "Does the recursion always reach its base case? If so, make it a loop.");
    finding_publish(finding);
}

static void on_block_dropped(void *state, Block *block) {
    const StackCheck *check = state;
    for (Warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
        Levels *levels = note_take(&warp->notes, check->key);
        for (unsigned lane = 0; levels && lane < WARP_SIZE; lane++) VEC_FREE(&levels->of_lane[lane]);
        free(levels);
    }
}

void stack_overflow_check_start(FindingLog *findings) {
    static const Observer OBSERVER = {.call = on_call, .bad_access = on_bad_access, .block_dropped = on_block_dropped};
    StackCheck *check = machine_alloc(findings->machine, sizeof *check);
    *check = (StackCheck){.findings = findings, .key = machine_new_note_key(findings->machine)};
    machine_observe(findings->machine, &OBSERVER, check);
}
