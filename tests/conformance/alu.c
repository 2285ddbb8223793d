// usage: conformance-alu < RECORDING
// Runs each recorded instruction straight on the ALU, with neither nvcc nor the machine: as it was selected, which may
// be a vector loop, and a lane at a time. Half the lanes are inactive in each run, and the result overwrites a source.
#include "simulator/alu/compute.h"
#include "tests/conformance/recording.h"

typedef union {
    _Alignas(32) uint64_t wide[WARP_SIZE];
    uint32_t narrow[WARP_SIZE];
    LaneMask predicate;
} Lanes;

static unsigned kind_bits(char kind) {
    return strchr("xD", kind) ? 64 : strchr("hHB", kind) ? 16 : 32;
}

// The bits above a narrow source are filled with rubbish, which must be ignored.
static void put(Lanes *lanes, PtxType type, unsigned lane, uint64_t value) {
    if (type == PTX_PRED)
        lanes->predicate |= (LaneMask)value << lane;
    else if (type_bits(type) == 64)
        lanes->wide[lane] = value;
    else
        lanes->narrow[lane] = (uint32_t)(value | scramble(lane) << type_bits(type));
}

static uint64_t get(const Lanes *lanes, PtxType type, unsigned lane) {
    if (type == PTX_PRED) return lanes->predicate >> lane & 1;
    return type_bits(type) == 64 ? lanes->wide[lane] : lanes->narrow[lane];
}

static void run_warp(const AluOp *op, const RecordedLine *line, unsigned first, LaneMask active, uint64_t *results) {
    Lanes sources[ALU_MAX_SOURCES] = {0}, apart = {0};
    PtxType type = op->result_types[0];
    Lanes *result = type_bits(type) == type_bits(op->source_types[0]) ? &sources[0] : &apart;
    AluOperands operands = {.results = {result}, .lanes = active};
    for (unsigned source = 0; source < op->source_count; source++) {
        operands.sources[source] = &sources[source];
        EACH_LANE(lane, FULL_MASK)
            put(&sources[source], op->source_types[source], lane, input_value(line->sources, source, first + lane));
    }
    op->run(op, &operands);
    EACH_LANE(lane, active) {
        uint64_t value = get(result, type, lane);
        bool extended =
            type_bits(type) >= 32 || value == (uint32_t)extend(value, type_bits(type), type_is_signed(type));
        results[first + lane] = extended ? value & low_bits(kind_bits(line->kind)) : value;
    }
}

static bool op_agrees(const AluOp *op, const RecordedLine *line, const char *who) {
    uint64_t results[MAX_CASES];
    for (unsigned first = 0; first < line->count; first += WARP_SIZE) {
        run_warp(op, line, first, 0x0f3355aa, results);
        run_warp(op, line, first, ~0x0f3355aaU, results);
    }
    return recording_agrees(line, results, who);
}

static bool atomic_agrees(AtomicUpdate update, const RecordedLine *line, bool in_shared_memory) {
    uint64_t results[MAX_CASES];
    const char *sources = line->sources;
    for (unsigned i = 0; i < line->count; i++)
        results[i] = update(input_value(sources, 0, i), input_value(sources, 1, i),
                            sources[2] ? input_value(sources, 2, i) : 0, in_shared_memory);
    return recording_agrees(line, results, "the ALU");
}

static bool form_agrees(const RecordedLine *line) {
    PtxMnemonic mnemonic;
    bool named = ptx_mnemonic_split(line->name, &mnemonic);
    if (named && strcmp(mnemonic.name, "atom") == 0 && alu_select_atomic(&mnemonic))
        return atomic_agrees(alu_select_atomic(&mnemonic), line, ptx_mnemonic_has(&mnemonic, "shared"));
    const InstructionForm *form = named ? alu_find_form(&mnemonic) : NULL;
    AluOp op = form ? alu_operation(form, &mnemonic, false) : (AluOp){0};
    if (!form || op.source_count != strlen(line->sources)) {
        printf("%s: the ALU has no such form with %zu sources\n", line->name, strlen(line->sources));
        return false;
    }
    AluOp by_lanes = op;
    by_lanes.run = alu_run_lanes;
    return op_agrees(&by_lanes, line, "the ALU") && op_agrees(&op, line, "the vector loop");
}

int main(void) {
    static RecordedLine line;
    unsigned forms = 0, wrong = 0;
    while (recording_read(stdin, &line)) {
        if (!line.sources || strchr(line.name, ' ')) continue;
        forms++;
        wrong += !form_agrees(&line);
    }
    printf("%u of %u forms agree\n", forms - wrong, forms);
    return wrong || !forms;
}
