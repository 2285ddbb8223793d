// A log is a series of reports, each a headline and indented details:
//   ========= Invalid __global__ write of size 4 bytes
//   =========     at fill(int *)+0x70 in a.cu:4
//   =========     by thread (8,0,0) in block (3,0,0)
//   =========     Saved host backtrace up to driver entry point at kernel launch time
//   =========         Host Frame: main in a.cu:10 [0x8c2b] in program
#include "runner/check/run/sanitizer.h"

#include <limits.h>
#include <string.h>

#include "runner/check/run/execution.h"

#define MARGIN "========="

enum { LOG_LIMIT = 16 << 20 };

typedef struct {
    const char *headline; // a part of it
    const char *detail;   // a part of any of its lines, or ""
    FindingCode code;
    const char *message, *help;
    Severity severity;
} SanitizerRule;

#define OUT_OF_BOUNDS_HELP "Compare the index with the size of the array, for the last thread of the last block."

// The first that fits decides.
static const SanitizerRule rules[] = {
    {"Invalid __", "misaligned", FINDING_MISALIGNED,
     "a kernel used an address that is not a multiple of the access's size",
     "A pointer cast to a wider type must be aligned for that type.", SEVERITY_ERROR},
    {"Invalid __", "after free", FINDING_USE_AFTER_FREE, "a kernel used memory that had been freed",
     "Free it only after the last kernel that uses it.", SEVERITY_ERROR},
    {"Use-after-free", "", FINDING_USE_AFTER_FREE, "a kernel used memory that had been freed",
     "Free it only after the last kernel that uses it.", SEVERITY_ERROR},
    {"Malloc/Free", "ouble free", FINDING_USE_AFTER_FREE, "a kernel freed the same memory twice", NULL, SEVERITY_ERROR},
    {"Malloc/Free", "arning", FINDING_HEAP_EXHAUSTED, "malloc in a kernel found the device heap full", NULL,
     SEVERITY_WARNING},
    {"Invalid __shared__", "", FINDING_OUT_OF_BOUNDS, "a kernel went outside its shared memory", OUT_OF_BOUNDS_HELP,
     SEVERITY_ERROR},
    {"Invalid __", "", FINDING_OUT_OF_BOUNDS, "a kernel used memory outside any allocation", OUT_OF_BOUNDS_HELP,
     SEVERITY_ERROR},
    {"Uninitialized __", "", FINDING_UNINITIALIZED, "a kernel read memory before anything wrote it",
     "Memory from cudaMalloc is not cleared. What was meant to fill it?", SEVERITY_ERROR},
    {"Race reported", "", FINDING_RACE, "threads used the same shared memory with nothing to order them",
     "Which barrier should stand between the two accesses?", SEVERITY_ERROR},
    {"Barrier error", "Invalid arguments", FINDING_WARP_MASK,
     "a warp function's mask does not match the lanes that called it",
     "Every calling lane must be in the mask, and every lane in the mask must call.", SEVERITY_ERROR},
    {"Barrier error", "", FINDING_BARRIER_DIVERGENCE, "the threads of a block did not all reach the same barrier",
     "Move the barrier out of the branch.", SEVERITY_ERROR},
    {"Leaked ", "", FINDING_LEAK, "device memory was never freed", "Free it with cudaFree.", SEVERITY_WARNING},
    {"Warp assert", "", FINDING_ASSERT, "an assert in a kernel failed", NULL, SEVERITY_ERROR},
    {"Program hit ", "call to cudaLaunchKernel", FINDING_LAUNCH_CONFIG, "a launch was refused, so its kernel never ran",
     "A block has at most 1024 threads, and no size may be 0.", SEVERITY_WARNING},
    {"Program hit ", "", FINDING_API_ERROR, "a CUDA call failed", "Check what each call returns.", SEVERITY_WARNING},
    {"Hardware exception", "", FINDING_CRASH, "a kernel raised a hardware exception", NULL, SEVERITY_ERROR},
    {"Stack overflow", "", FINDING_CRASH, "a kernel overflowed its stack", NULL, SEVERITY_ERROR},
};

// The number in "... NAME:NUMBER", or 0.
static int line_in(const char *text, const char *name) {
    for (const char *place = text; (place = strstr(place, name)); place++) {
        const char *after = place + strlen(name);
        if ((place != text && !strchr(" /:\n", place[-1])) || *after != ':') continue;
        long line = strtol(after + 1, NULL, 10);
        return line > 0 && line <= INT_MAX ? (int)line : 0;
    }
    return 0;
}

// "and is 1 bytes after the nearest allocation at 0x7f14b2c00000 of size 512 bytes", without the address.
static void add_distance(Finding *finding, const char *text) {
    const char *address = strstr(text, " at 0x"), *size = strstr(text, " of size ");
    if (!string_starts_with(text, "and is ") || !address || !size) return;
    text += strlen("and ");
    SCOPED_FREE char *words = xasprintf("the address %.*s,%s", (int)(address - text), text, size);
    finding_add_related(finding, words, NULL, 0);
}

static void add_details(Finding *finding, const Strings *lines, const char *name) {
    bool host_frame_seen = false;
    SCOPED_FREE char *stub = NULL; // the host function that stands for the kernel has the kernel's name and line
    VEC_EACH(item, lines) {
        const char *text = *item, *threads = strstr(text, "by thread ");
        bool host_frame = strstr(text, "Host Frame") != NULL;
        if (threads && !finding->threads) finding->threads = xstrdup(threads + strlen("by "));
        add_distance(finding, text);
        if (!stub && string_starts_with(text, "at "))
            stub = xasprintf("Host Frame: %.*s(", (int)strcspn(text + 3, "("), text + 3);
        int line = stub && string_starts_with(text, stub) ? 0 : line_in(text, name);
        if (!line || (host_frame && host_frame_seen)) continue;
        host_frame_seen |= host_frame;
        if (!finding->location.line) {
            finding->location.file = xstrdup(name);
            finding->location.line = line;
        } else if (host_frame) {
            finding_add_related(finding, "launched here", name, line);
        } else if (string_starts_with(text, "and ")) {
            finding_add_related(
                finding, strstr(text, "Read") ? "the other access, a read" : "the other access, a write", name, line);
        }
    }
}

static const SanitizerRule *classify(const Strings *lines) {
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        if (!strstr(lines->items[0], rules[i].headline)) continue;
        VEC_EACH(line, lines) {
            if (strstr(*line, rules[i].detail)) return &rules[i];
        }
    }
    return NULL;
}

// Empties the lines.
static void add_report(Strings *lines, const char *name, Findings *findings) {
    if (!lines->items || !lines->count) return;
    const SanitizerRule *rule = classify(lines);
    // After a kernel's fault every call fails and nothing can be freed, which is no news.
    bool echo = rule && rule->severity == SEVERITY_WARNING && findings_verdict(findings) == VERDICT_FAIL;
    if (rule && !echo) {
        Findings one = {0};
        Finding *finding = findings_add(&one, rule->code, "%s", rule->message);
        finding->severity = rule->severity;
        finding->help = string_copy(rule->help);
        const char *headline = lines->items[0], *place = strstr(headline, " between ");
        if (!place) place = strstr(headline, " at ");
        SCOPED_FREE char *said = xasprintf("compute-sanitizer: %.*s",
                                           (int)(place ? (size_t)(place - headline) : strlen(headline)), headline);
        finding_add_related(finding, said, NULL, 0);
        add_details(finding, lines, name);
        findings_merge(findings, &one);
    }
    strings_free(lines);
}

void sanitizer_parse(const char *log, const char *name, Findings *findings) {
    SCOPED(strings_free) Strings lines = {0}, report = {0};
    strings_split(&lines, log, "\n");
    VEC_EACH(line, &lines) {
        if (!string_starts_with(*line, MARGIN)) continue;
        const char *text = *line + strlen(MARGIN);
        size_t indent = strspn(text, " ");
        if (indent <= 1) add_report(&report, name, findings);
        if (text[indent]) strings_add(&report, text + indent);
    }
    add_report(&report, name, findings);
}

static void run_tool(Check *check, TargetDevice *target, const char *sanitizer, const char *tool) {
    SCOPED_FREE char *log_path = xasprintf("%s/%s.log", check->scratch.path, tool);
    SCOPED(strings_free) Strings wrapper = {0};
    strings_add(&wrapper, sanitizer);
    strings_addf(&wrapper, "--tool=%s", tool);
    strings_addf(&wrapper, "--log-file=%s", log_path);
    if (!strcmp(tool, "memcheck")) strings_add(&wrapper, "--leak-check=full");
    bool judges = check_judges(check);
    SCOPED(execution_free)
    Execution execution = {.target = target,
                           .program = &target->programs[ROLE_OWN_MAIN],
                           .wrapper = &wrapper,
                           .arguments = &check->request->arguments,
                           .folder = judges ? check->scratch.path : NULL,
                           .gets_input = check->request->pass_through && !judges};
    check_stage(check, STAGE_RUN, "running compute-sanitizer's %s", tool);
    execution_run(check, &execution);

    SCOPED(text_free) Text log = {0};
    file_read(log_path, LOG_LIMIT, &log, IGNORE_ERROR);
    const char *text = text_string(&log);
    Findings findings = {0};
    bool refused =
        strstr(text, "not supported") || strstr(text, "Internal Sanitizer Error") || !strstr(text, "SUMMARY");
    if (refused) {
        const char *reason = strstr(text, "Error: ");
        SCOPED_FREE char *words = reason
                                      ? xstrndup(reason + strlen("Error: "), strcspn(reason + strlen("Error: "), "\n"))
                                      : execution_last_words(&execution);
        check_note(check, "compute-sanitizer's %s did not check the whole program%s%s", tool, words[0] ? ": " : "",
                   words);
    }
    sanitizer_parse(text, check->name, &findings);
    VEC_EACH(finding, &findings) { // only the driver's message has the line of an assert
        int line = finding->code != FINDING_ASSERT ? 0 : line_in(text_string(&execution.result.errors), check->name);
        if (line && finding->location.file) finding->location.line = line;
    }
    findings_merge(&target->findings, &findings);
}

void sanitizer_run(Check *check, TargetDevice *target) {
    static const char *const tools[] = {"memcheck", "initcheck", "racecheck", "synccheck"};
    SCOPED_FREE char *sanitizer = toolchain_program(&check->builder.toolchain, "compute-sanitizer");
    if (!sanitizer) check_note(check, "--sanitize did nothing: compute-sanitizer is not installed");
    double started = clock_seconds();
    size_t count = target->learner->relocatable ? 1 : COUNT_OF(tools);
    if (sanitizer && count == 1)
        check_note(check, "only compute-sanitizer's memcheck ran: its other tools refuse dynamic parallelism");
    for (size_t i = 0; sanitizer && i < count; i++) run_tool(check, target, sanitizer, tools[i]);
    check_time(check, "sanitize", started);
}
