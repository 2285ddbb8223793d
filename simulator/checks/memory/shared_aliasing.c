// aliasing: two `extern __shared__` arrays are used as if apart, though every one starts at the same address.
//
// The sign is a value stored through one name, overwritten through another that had not looked at it, and then read
// through the first. Names that take turns, keep to their own offsets or view the same values never do that.
#include "simulator/checks/checks.h"

// The history of one byte. Names are numbered from 1, and 0 is none or unknown.
typedef struct {
    uint8_t writer, displaced; // the names of the last write, and of the value that it overwrote unseen
    bool was_read, was_read_by_another, is_constant;
    bool is_loss;                      // the displaced value was meant to be read, and never had been
    uint16_t written_at, displaced_at; // places
} Byte;

typedef struct {
    FindingLog *findings;
    NoteKey key; // a block's note is a Byte for each of its dynamic shared memory
} AliasingCheck;

static bool is_ever_read(const Program *program, uint8_t name) {
    VEC_EACH(instruction, &program->code) {
        if (instruction_has(instruction, READS_MEMORY) && instruction->memory.dynamic_name == name) return true;
    }
    return false;
}

static void report(FindingLog *findings, const Access *access, unsigned lane, const Byte *byte) {
    const Program *program = warp_program(access->warp);
    const Places *places = &findings->machine->executable.places;
    Finding *finding = finding_in_warp(findings, FINDING_ALIASING, access->warp, LANE_BIT(lane),
                                       place_numbered(places, byte->written_at), byte->displaced);
    if (!finding_is_new(finding)) return;
    const char *first = program->dynamic_names.items[byte->displaced - 1];
    const char *second = program->dynamic_names.items[byte->writer - 1];
    finding_say(finding, "writing `%s` overwrote `%s`: the two `extern __shared__` arrays are the same memory", second,
                first);
    finding_relate(finding, place_numbered(places, byte->displaced_at), "`%s` is written here", first);
    finding_relate(finding, access->instruction->place, "`%s` is read here, and gives what was stored in `%s`", first,
                   second);
    finding_help(finding, "Every `extern __shared__` array starts at the same address. Declare one, make the other a "
                          "pointer to its end, and give the launch the bytes of both.");
    // One name may be there only to clear the memory, to patch it, or to copy it out.
    finding_only_if_failed(finding, !byte->is_loss || !is_ever_read(program, byte->writer));
    finding_rank(finding, RANK_CAUSE);
    finding_publish(finding);
}

static void note_write(Byte *byte, const Instruction *instruction, bool is_constant) {
    uint8_t name = instruction->memory.dynamic_name;
    if (name && name == byte->writer) {
        byte->is_constant = is_constant;
        byte->was_read = byte->was_read_by_another = false;
        return;
    }
    *byte = (Byte){.writer = name,
                   .displaced = name && !byte->was_read_by_another ? byte->writer : 0,
                   .is_constant = is_constant,
                   .is_loss = !byte->was_read && (is_constant || !byte->is_constant),
                   .written_at = place_number(instruction->place),
                   .displaced_at = byte->written_at};
}

static void on_access(void *state, const Access *access) {
    const AliasingCheck *check = state;
    Block *block = access->warp->block;
    if (access->buffer != &block->shared[SHARED_DYNAMIC] || block->grid->program->dynamic_names.count < 2) return;
    Byte *bytes = note_get(&block->notes, check->key)
                      ?: note_set(&block->notes, check->key, xcalloc(access->buffer->size, sizeof(Byte)));
    const Instruction *instruction = access->instruction;
    uint8_t name = instruction->memory.dynamic_name;
    EACH_LANE(lane, access->lanes) {
        bool is_reported = false;
        for (Byte *byte = bytes + access->offsets[lane], *end = byte + access->size; byte < end; byte++) {
            if (access->kind != ACCESS_WRITE) {
                if (name && name == byte->displaced && !is_reported) report(check->findings, access, lane, byte);
                is_reported |= name == byte->displaced;
                byte->was_read = true;
                byte->was_read_by_another |= name != byte->writer;
            }
            if (access->kind != ACCESS_READ)
                note_write(byte, instruction, access->kind == ACCESS_WRITE && instruction->sources[1] < 0);
        }
    }
}

static void on_task_started(void *state, Task *task) {
    (void)state;
    if (task->grid && task->grid->program->dynamic_names.count >= 2) task->grid->is_watched = true;
}

static void on_block_finished(void *state, Block *block) {
    const AliasingCheck *check = state;
    free(note_take(&block->notes, check->key));
}

void shared_aliasing_check_start(FindingLog *findings) {
    static const Observer OBSERVER = {
        .task_started = on_task_started, .access = on_access, .block_finished = on_block_finished};
    AliasingCheck *check = machine_alloc(findings->machine, sizeof *check);
    *check = (AliasingCheck){findings, machine_new_note_key(findings->machine)};
    machine_observe(findings->machine, &OBSERVER, check);
}
