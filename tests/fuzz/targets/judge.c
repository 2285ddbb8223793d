// The record that a checker's driver leaves, through to the judge's verdicts. The learner's code shares a process with
// the driver, so a stray write can put anything there. The checker is ../judge/sample.cpp.
// The record starts as that of a right answer. Parts: an entry's name in `ENTRIES` and the bytes that replace it;
// `stdout` and what the program printed; `file` and a whole record; or `gpu`, to judge as on a real card.
#include "runner/data/fields.h"
#include "tests/fuzz/judge/sample.h"
#include "tests/fuzz/support/shown.h"

static const char *const ENTRIES[SAMPLE_PARTS] = {
    [SAMPLE_OUTCOME] = "outcome",   [SAMPLE_LAUNCHES] = "launches",
    [SAMPLE_COPIES] = "copies",     [SAMPLE_INPUT] = "in",
    [SAMPLE_OUTPUT] = "out",        [SAMPLE_OUTPUT_OUTCOME] = "out-outcome",
    [SAMPLE_RETURNED] = "returned", [SAMPLE_STDOUT] = "stdout",
    [SAMPLE_FILE] = "file",         [SAMPLE_GPU] = "gpu"};

// The runner loses no line, and each case has a result. It fails just when a finding says why.
static void require_verdicts(const char *printed, bool right_answer) {
    json_t *records = json_lines_parse(printed, strlen(printed));
    size_t lines = 0, results = 0;
    for (const char *at = printed; *at; at++) lines += *at == '\n';
    REQUIRE_OF(printed, json_array_size(records) == lines);
    bool has_error = false;
    JSON_EACH(record, records) {
        has_error |= field_is(record, "severity", "error");
        if (!field_is(record, "record", "result")) continue;
        REQUIRE_OF(printed, field_true(record, "passed") == !has_error && !(right_answer && has_error));
        REQUIRE_OF(printed, field_number(record, "seconds") >= 0);
        has_error = false;
        results++;
    }
    REQUIRE_OF(printed, results == SAMPLE_CASES);
    json_decref(records);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Parts parts = parts_split(data, size);
    SamplePart changes[SAMPLE_PARTS] = {0};
    bool changed = false;
    VEC_EACH(part, &parts) {
        size_t i = 0;
        while (i < SAMPLE_PARTS && !part_is(part, ENTRIES[i])) i++;
        if (i < SAMPLE_PARTS) changes[i] = (SamplePart){part->text, part->length};
        changed |= i < SAMPLE_GPU;
    }
    scratch_enter();
    char *printed = NULL;
    if (sample_judge(changes, &printed))
        require_verdicts(printed, !changed);
    else // A missing entry looks like a checker whose two halves disagree, and for that the judge gives up.
        REQUIRE_OF(printed, changes[SAMPLE_FILE].bytes && strstr(printed, "checker: "));
    scratch_leave();
    free(printed);
    parts_free(&parts);
    return 0;
}
