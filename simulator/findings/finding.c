#include "simulator/findings/finding.h"

#include <inttypes.h>
#include <string.h>

#include "base/map.h"
#include "simulator/checks/record.h"
#include "simulator/findings/describe.h"

// Past these, a run's further findings are dropped and a finding's further threads are not told apart.
enum { MAX_FINDINGS_OF_A_CODE = 200, MAX_WARPS_NOTED = 1 << 18, IDS_PER_RANK = 1000000 };

static const struct {
    const char *name;
    bool is_error;
} CODES[] = {
#define X(constant, code, is_error) {code, is_error},
    FINDING_CODES(X)
#undef X
};

typedef struct {
    Place place;
    char *message;
} Related;

// The threads of the first grid that had the finding.
typedef struct {
    const Task *task;
    Map lanes; // of each warp
    Map blocks;
    uint64_t count, lowest_block;
    LaneMask in_lowest_block[MAX_BLOCK_WARPS];
} Threads;

struct Finding {
    FindingCode code;
    FindingRank rank;
    Place place;
    uint64_t id, count;
    const char *case_name;
    bool is_error, is_published, has_changed, counts_threads, only_if_failed;
    Text message, help;
    VEC(Related) related;
    Threads threads;
};

static VEC(Finding *) findings;
static Map by_key, by_place;
static const char *current_case, *stop_code;
static uint32_t allowed_codes;
static unsigned made_in_case[COUNT_OF(CODES)];
static bool in_own_work;
static uint64_t published;

static uint64_t key_of(FindingCode code, Place place) {
    return hash_mix(hash_mix((uintptr_t)current_case, code), place_number(place));
}

static Finding *find_or_make(FindingCode code, Place place, uint64_t variant, uint64_t times) {
    if (allowed_codes >> code & 1) return NULL;
    uint64_t key = hash_mix(key_of(code, place), variant);
    MapValue *known = map_find(&by_key, key);
    Finding *finding = known ? known->pointer : NULL;
    if (!finding) {
        if (made_in_case[code]++ >= MAX_FINDINGS_OF_A_CODE) return NULL;
        finding = map_at(&by_key, key)->pointer = xmalloc(sizeof *finding);
        *finding = (Finding){.code = code,
                             .rank = RANK_USUAL,
                             .place = place,
                             .case_name = current_case,
                             .is_error = CODES[code].is_error};
        VEC_PUSH(&findings, finding);
        map_at(&by_place, key_of(code, place));
    }
    finding->count += times;
    finding->has_changed = true;
    return finding;
}

bool findings_include(FindingCode code, Place place) {
    return map_find(&by_place, key_of(code, place)) != NULL;
}

Finding *finding_at(FindingCode code, Place place, uint64_t variant, uint64_t times) {
    return in_own_work ? NULL : find_or_make(code, place, variant, times);
}

Finding *finding_in_task(FindingCode code, const Task *task, Place place, uint64_t variant) {
    return task->is_own ? NULL : find_or_make(code, place, variant, 1);
}

static void note_threads(Threads *threads, const Warp *warp, LaneMask lanes) {
    uint64_t block = warp->block->number;
    if (!threads->task) threads->task = warp_task(warp), threads->lowest_block = block;
    if (threads->task != warp_task(warp) || threads->lanes.count == MAX_WARPS_NOTED) return;
    MapValue *seen = map_at(&threads->lanes, block * MAX_BLOCK_WARPS + warp->index);
    threads->count += lanes_count(lanes & ~(LaneMask)seen->number);
    if (!seen->number) map_at(&threads->blocks, block);
    seen->number |= lanes;
    if (block < threads->lowest_block) {
        threads->lowest_block = block;
        memset(threads->in_lowest_block, 0, sizeof threads->in_lowest_block);
    }
    if (block == threads->lowest_block) threads->in_lowest_block[warp->index] |= lanes;
}

Finding *finding_in_warp(FindingCode code, const Warp *warp, LaneMask lanes, Place place, uint64_t variant) {
    const Task *task = warp_task(warp);
    // Inside a library's kernel, the launch is the nearest that the learner's code comes.
    Finding *finding =
        task->is_own ? NULL : find_or_make(code, place ? place : task->place, variant, lanes_count(lanes));
    if (finding) note_threads(&finding->threads, warp, lanes);
    return finding;
}

bool finding_is_new(const Finding *finding) {
    return finding && !finding->is_published;
}

uint64_t finding_count(const Finding *finding) {
    return finding ? finding->count : 0;
}

static void replace(Finding *finding, Text *text, const char *format, va_list arguments) {
    text_truncate(text, 0);
    text_vaddf(text, format, arguments);
    finding->has_changed = true;
}

#define DEFINE_WORDS(function, field, ...) \
    void function(Finding *finding, const char *format, ...) { \
        if (!finding) return; \
        va_list arguments; \
        va_start(arguments, format); \
        replace(finding, &finding->field, format, arguments); \
        va_end(arguments); \
        __VA_ARGS__ \
    }
DEFINE_WORDS(finding_say, message, finding->counts_threads = false;)
DEFINE_WORDS(finding_say_threads, message, finding->counts_threads = true;)
DEFINE_WORDS(finding_help, help)

void finding_relate(Finding *finding, Place place, const char *format, ...) {
    if (!finding) return;
    va_list arguments;
    va_start(arguments, format);
    VEC_PUSH(&finding->related, (Related){place, xvasprintf(format, arguments)});
    va_end(arguments);
    finding->has_changed = true;
}

void finding_relate_card(Finding *finding) {
    if (gpu.is_small && !findings_have_cases())
        finding_relate(finding, NO_PLACE,
                       "the simulated card is a small one; --sim-gpu h100 has a large card's limits");
}

void finding_relate_buffer(Finding *finding, const Buffer *buffer) {
    if (buffer && buffer->place && !buffer->is_own)
        finding_relate(finding, buffer->place, "%zu byte%s allocated here", buffer->size,
                       buffer->size == 1 ? " is" : "s are");
}

void finding_forget_related(Finding *finding) {
    while (finding && finding->related.count) free(finding->related.items[--finding->related.count].message);
}

void finding_set_error(Finding *finding, bool is_error) {
    if (finding) finding->is_error = is_error, finding->has_changed = true;
}

void finding_rank(Finding *finding, FindingRank rank) {
    if (finding) finding->rank = rank;
}

void finding_only_if_failed(Finding *finding, bool only_then) {
    if (finding) finding->only_if_failed = only_then, finding->has_changed = true;
}

static char *threads_phrase(const Threads *threads) {
    if (!threads->count) return NULL;
    unsigned here = 0;
    for (unsigned i = 0; i < MAX_BLOCK_WARPS; i++) here += lanes_count(threads->in_lowest_block[i]);
    Text text = {0};
    text_addf(&text, "block %s, thread%s %s", describe_index(threads->task->launch.grid, threads->lowest_block).text,
              plural(here), describe_ranges(threads->in_lowest_block, MAX_BLOCK_WARPS).text);
    size_t others = threads->blocks.count - 1;
    if (others) text_addf(&text, ", and %zu more block%s", others, plural(others));
    return text_take(&text);
}

static void add_related(Record *record, Place place, const char *message) {
    record_open(record, NULL, '{');
    record_string(record, "message", message);
    record_place(record, place);
    record_close(record, '}');
}

static void add_launch(Record *record, const Finding *finding) {
    const Task *task = finding->threads.task;
    if (!task || !task->place || task->place == finding->place) return;
    char *message = xasprintf("`%s` is launched here, as %s", task->what, describe_launch(&task->launch).text);
    add_related(record, task->place, message);
    free(message);
}

static void write_finding(Finding *finding) {
    uint64_t threads = finding->threads.count;
    const char *words = text_string(&finding->message);
    char *message =
        finding->counts_threads ? xasprintf("%" PRIu64 " thread%s%s", threads, plural(threads), words) : xstrdup(words);
    char *phrase = threads_phrase(&finding->threads);
    Record record = record_begin("finding");
    record_number(&record, "id", finding->id);
    record_string(&record, "code", CODES[finding->code].name);
    record_string(&record, "severity", finding->is_error ? "error" : "warning");
    record_string(&record, "message", message);
    record_string(&record, "help", finding->help.data);
    record_place(&record, finding->place);
    record_number(&record, "count", finding->count);
    record_string(&record, "case", finding->case_name);
    record_string(&record, "threads", phrase);
    record_bool(&record, "only_if_failed", finding->only_if_failed);
    record_open(&record, "related", '[');
    VEC_EACH(related, &finding->related) add_related(&record, related->place, related->message);
    add_launch(&record, finding);
    record_close(&record, ']');
    record_end(&record);
    free(message);
    free(phrase);
    finding->has_changed = false;
}

void finding_publish(Finding *finding) {
    if (!finding) return;
    if (!finding->is_published) finding->id = (uint64_t)finding->rank * IDS_PER_RANK + ++published;
    finding->is_published = true;
    FindingCode code = finding->code;
    bool ends_run = code == FINDING_UNSUPPORTED || code == FINDING_DEADLOCK || code == FINDING_TIMEOUT ||
                    code == FINDING_DEVICE_POINTER;
    if (ends_run && !finding->only_if_failed) stop_code = CODES[code].name;
    if (code != FINDING_SAME_VALUE_RACE) write_finding(finding);
}

uint64_t findings_published(void) {
    return published;
}

void findings_flush(void) {
    VEC_EACH(finding, &findings) {
        // Threads that happen to store one value are not worth a word beside a real race, so that warning waited.
        if ((*finding)->code == FINDING_SAME_VALUE_RACE && findings_include(FINDING_RACE, (*finding)->place))
            (*finding)->has_changed = false;
        if ((*finding)->is_published && (*finding)->has_changed) write_finding(*finding);
    }
}

void findings_begin_case(const char *name) {
    findings_flush();
    static VEC(char *) names; // findings point to them
    VEC_PUSH(&names, xstrdup(name));
    current_case = VEC_LAST(&names);
    allowed_codes = 0;
    memset(made_in_case, 0, sizeof made_in_case);
}

bool findings_have_cases(void) {
    return current_case != NULL;
}

void findings_allow(const char *code) {
    for (size_t i = 0; i < COUNT_OF(CODES); i++)
        if (strcmp(CODES[i].name, code) == 0) allowed_codes |= 1U << i;
}

void findings_set_own_work(bool on) {
    in_own_work = on;
}

bool findings_in_own_work(void) {
    return in_own_work;
}

void finding_ends_run(const Finding *finding) {
    if (finding) stop_code = CODES[finding->code].name;
}

const char *findings_stop_code(void) {
    return stop_code;
}
