// The start of a local variable that has no value yet.
#include "simulator/machine/internal.h"
#include "simulator/machine/memory/region.h"

// The stack keeps what this thread left in it, as on a card. To write to it would also make a loop that waits look
// busy.
void unset_run(const Step *step) {
    const Instruction *instruction = step->instruction;
    EACH_LANE(lane, step->lanes) {
        if (instruction->result_count)
            warp_write(step->warp, instruction, 0, lane, (uint64_t)POISON_WORD << 32 | POISON_WORD);
        else
            region_at(step->warp, warp_read(step->warp, instruction, 0, lane)); // makes the stacks large enough
    }
    EMIT(step->warp->machine, unset, step);
}
