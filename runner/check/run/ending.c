// Turns the way that a program ended into a finding, with its line where that can be known.
#include <signal.h>
#include <string.h>

#include "runner/check/judge/locations.h"
#include "runner/check/run/execution.h"
#include "runner/check/run/shortage.h"

enum { LONGEST_QUOTE = 300 };

char *execution_last_words(const Execution *execution) {
    SCOPED_FREE char *errors = string_trim(text_string(&execution->result.errors), execution->result.errors.length);
    const char *newline = strrchr(errors, '\n'), *line = newline ? newline + 1 : errors;
    return string_trim(line, strnlen(line, LONGEST_QUOTE));
}

// Puts the finding on the innermost of the learner's lines that was on the stack.
static void locate(const Check *check, const Execution *execution, Finding *finding) {
    if (!execution->stack.length) return;
    SCOPED(strings_free) Strings arguments = {0}, addresses = {0}, places = {0};
    strings_split(&arguments, "addr2line -i -e", " ");
    strings_addf(&arguments, "%s/%s", execution->program->linked->folder.path, ARTIFACT_PROGRAM);
    strings_split(&addresses, text_string(&execution->stack), "\n");
    VEC_EACH(address, &addresses) {
        if (!(*address)[strspn(*address, "0123456789abcdef")]) strings_add(&arguments, *address);
    }
    ProcessSpec spec = {
        .arguments = arguments.items,
        .limits = {.cpu_seconds = 10, .idle_seconds = 10, .memory_bytes = 1 << 30, .output_bytes = 1 << 20}};
    SandboxPolicy policy = {.compiler = true, .writable = check->scratch.path};
    strings_add(&policy.readable, execution->program->linked->folder.path);
    sandbox_apply(check->request->sandbox, &policy, &spec);
    SCOPED(process_result_free) ProcessResult result = process_run(&spec);
    strings_free(&policy.readable);
    strings_split(&places, text_string(&result.output), "\n");
    VEC_EACH(place, &places) {
        char *colon = strrchr(*place, ':');
        if (!colon || finding->location.file) continue;
        *colon = '\0';
        int line = (int)strtol(colon + 1, NULL, 10);
        if (line <= 0 || !location_is_learners(check, *place)) continue;
        finding->location.file = xstrdup(*place);
        finding->location.line = line;
    }
}

static bool outgrew_device(const Execution *execution) {
    const ProcessResult *result = &execution->result;
    return result->end == PROCESS_LIMITED && result->limit == LIMIT_MEMORY && execution->target->device->memory_help;
}

static const char *help_for(const Check *check, const Execution *execution) {
    const ProcessResult *result = &execution->result;
    if (result->end == PROCESS_TIMED_OUT)
        return check_judges(check)
                   ? "Look for a loop that never ends, or a wait for something that never happens."
                   : "Look for a loop or a wait that never ends. If the work is just long, raise --time-limit.";
    if (outgrew_device(execution)) return execution->target->device->memory_help;
    if (result->end == PROCESS_LIMITED && result->limit == LIMIT_OUTPUT && !check_judges(check))
        return "Look for a loop that prints without end. If all of it is wanted, have the program write a file.";
    if (result->end == PROCESS_LIMITED) return "Look for a loop that prints, writes or allocates without end.";
    if (result->end != PROCESS_SIGNALLED) return NULL;
    switch (result->status) {
    case SIGSEGV:
    case SIGBUS:
        return "Host code used memory that is not its own. Look for a null, freed or device pointer, an index past "
               "the end, or a local array too large for the stack.";
    case SIGFPE: return "Host code divided an integer by zero.";
    case SIGABRT: return "Host code gave up: a failed assert, an uncaught exception, or a heap that was written past.";
    default: return NULL;
    }
}

static Finding *find_stopping(Execution *execution) {
    Finding *stopping = NULL;
    VEC_EACH(finding, &execution->records.findings) {
        if (finding->code && finding->code == execution->records.end.stopped && !finding->only_if_failed)
            stopping = finding;
    }
    return stopping;
}

// An abort's reason, such as the assertion that failed, is the last thing on stderr.
static void add_last_words(const Execution *execution, Finding *crash) {
    static const char own_name[] = ARTIFACT_PROGRAM ": ";
    SCOPED_FREE char *words = execution_last_words(execution);
    if (execution->result.status == SIGABRT && words[0])
        finding_add_related(crash, string_starts_with(words, own_name) ? words + strlen(own_name) : words, NULL, 0);
}

// The simulator saw the crash first, and its words for it are better than the signal's.
static void add_signal(const Execution *execution, Finding *crash) {
    const char *name = signal_name(execution->result.status);
    char *message = name ? xasprintf("%s (%s)", crash->message, name) : xstrdup(crash->message);
    free(crash->message);
    crash->message = message;
    add_last_words(execution, crash);
}

Finding *execution_explain_ending(const Check *check, Execution *execution) {
    static const FindingCode codes[] = {[PROCESS_SIGNALLED] = FINDING_CRASH,
                                        [PROCESS_TIMED_OUT] = FINDING_TIMEOUT,
                                        [PROCESS_LIMITED] = FINDING_RESOURCE_LIMIT,
                                        [PROCESS_FAILED] = FINDING_CHECKER_ERROR};
    const ProcessResult *result = &execution->result;
    Findings *findings = &execution->records.findings;
    if (shortage_ended(execution)) {
        findings_drop_conditional(findings); // it was the machine that failed, and not the program
        return shortage_report(execution, "the program", findings);
    }
    Finding *finding = find_stopping(execution);
    if (finding && result->end == PROCESS_SIGNALLED && finding->code == FINDING_CRASH) add_signal(execution, finding);
    if (finding && result->end != PROCESS_LIMITED) return finding;
    SCOPED_FREE char *words = execution_last_words(execution);
    if (result->end == PROCESS_EXITED) {
        // The dynamic loader's words begin with the program's path.
        if (result->status != 127 || !string_starts_with(words, execution->program->linked->folder.path)) return NULL;
        return findings_add(findings, FINDING_NO_TOOLCHAIN, "the program could not start%s", strchrnul(words, ':'));
    }
    // A checker's sizes are known to fit. A program's own may be right, and too large only for our bookkeeping.
    bool ours = outgrew_device(execution) && !check_judges(check);
    finding =
        findings_add(findings, ours ? FINDING_UNSUPPORTED : codes[result->end], "the program %s", result->ending.data);
    finding->help = string_copy(help_for(check, execution));
    locate(check, execution, finding);
    if (result->end == PROCESS_SIGNALLED) add_last_words(execution, finding);
    return finding;
}
