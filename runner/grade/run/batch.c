#include "runner/grade/run/batch.h"

#include <string.h>

#include "runner/data/fields.h"
#include "runner/os/process/workers.h"

// A program can forge any number of findings, and every byte of an outcome is kept.
enum { FINDINGS_KEPT = 40, MESSAGE_KEPT = 2000, OUTPUT_KEPT = 2048, OUTCOME_LIMIT = 1 << 20 };

typedef VEC(BatchItem) BatchItems;

// One pass over some items.
typedef struct {
    const Batch *batch;
    BatchItems items;
    BatchItems later; // for the next pass
    bool stopped, last_try;
    Text source; // of the item that is about to start
} Pass;

json_t *outcome_of_failure(const char *format, ...) {
    SCOPED_FREE char *message = FORMAT_ARGUMENTS(format);
    SCOPED(report_free) Report report = {.verdict = VERDICT_ERROR, .scored = true};
    findings_add(&report.findings, FINDING_CHECKER_ERROR, "%s", message);
    json_t *outcome = report_to_json(&report);
    json_object_set_new(outcome, "isolation", json_string("not run"));
    return outcome;
}

static const Finding *find_ours(const Report *report) {
    VEC_EACH(finding, &report->findings) {
        if (finding_code_is_ours(finding->code)) return finding;
    }
    return NULL;
}

void outcome_to_result(const json_t *outcome, Result *result) {
    SCOPED(report_free) Report report = {0};
    if (!report_from_json(outcome, &report, IGNORE_ERROR)) report.verdict = VERDICT_ERROR;
    // A mistake fails its own part whatever else happened, but another part may have been lost through our failure.
    const Finding *ours = find_ours(&report);
    bool review = report.verdict == VERDICT_ERROR || (ours && report.parts.count > 1);
    const Finding *first = review && ours ? ours : report.findings.items;
    const char *isolation = field_string(outcome, "isolation");
    *result = (Result){.verdict = xstrdup(verdict_name(report.verdict)),
                       .score = report.score,
                       .max_score = report.max_score,
                       .summary = first && report.verdict != VERDICT_PASS
                                      ? xasprintf("%s: %s", finding_name(first), first->message)
                                      : NULL,
                       .review = review,
                       .isolation = xstrdup(isolation ? isolation : "unknown"),
                       .report = json_dumps(outcome, JSON_COMPACT)};
}

static void trim_report(Report *report) {
    size_t kept = 0;
    bool ours_kept = false;
    VEC_EACH(finding, &report->findings) {
        if (strlen(finding->message) > MESSAGE_KEPT) finding->message[MESSAGE_KEPT] = '\0';
        bool keep = kept < FINDINGS_KEPT || (finding_code_is_ours(finding->code) && !ours_kept);
        ours_kept |= finding_code_is_ours(finding->code);
        if (keep)
            report->findings.items[kept++] = *finding;
        else
            finding_free(finding);
    }
    report->findings.count = kept;
    text_truncate(&report->output, OUTPUT_KEPT);
    text_truncate(&report->error_output, OUTPUT_KEPT);
    kept = 0;
    VEC_EACH(record, &report->records) {
        if (record->kind == RECORD_MEASURE || record->kind == RECORD_TIME)
            report->records.items[kept++] = *record;
        else
            run_record_free(record);
    }
    report->records.count = kept;
}

static void check_item(size_t index, Text *answer, void *context) {
    const Pass *pass = context;
    const Exercise *exercise = pass->items.items[index].exercise;
    SCOPED_FREE char *name = xasprintf("%s.cu", exercise->name);
    SCOPED(submission_free) Submission submission = submission_of(name, &pass->source);
    SCOPED(report_free) Report report = {0};
    grader_check(pass->batch->grader, exercise, &submission, &report);
    trim_report(&report);
    json_auto_t *outcome = report_to_json(&report);
    json_object_set_new(outcome, "isolation", json_string(pass->batch->grader->isolation));
    SCOPED_FREE char *text = json_dumps(outcome, JSON_COMPACT);
    if (text && strlen(text) < OUTCOME_LIMIT) text_add(answer, text);
}

static json_t *parse_outcome(const Text *answer) {
    json_t *outcome = answer ? json_loads(text_string(answer), 0, NULL) : NULL;
    return outcome ? outcome : outcome_of_failure("the check ended without a result");
}

static void record(Pass *pass, const BatchItem *item, const json_t *outcome) {
    if (!pass->stopped) pass->stopped = !pass->batch->record(item, outcome, pass->batch->context);
}

// A course that was exported for students has no solutions. Then the starter has at least to compile and run.
static bool read_reference(size_t index, void *context) {
    Pass *pass = context;
    const Exercise *exercise = pass->items.items[index].exercise;
    text_truncate(&pass->source, 0);
    file_read(path_is_file(exercise->solution_path) ? exercise->solution_path : exercise->starter_path,
              COURSE_FILE_LIMIT, &pass->source, IGNORE_ERROR);
    return true;
}

static void judge_reference(size_t index, const Text *answer, void *context) {
    Pass *pass = context;
    const Exercise *exercise = pass->items.items[index].exercise;
    json_auto_t *outcome = parse_outcome(answer);
    bool solved = path_is_file(exercise->solution_path);
    bool ran = field_is(outcome, "verdict", "fail") && json_array_size(json_object_get(outcome, "runs"));
    bool sound = field_is(outcome, "verdict", "pass") || (!solved && ran);
    SCOPED(result_free) Result result = {0};
    outcome_to_result(outcome, &result);
    json_auto_t *failure = outcome_of_failure("not graded, because the exercise's own %s here (%s)",
                                              solved ? "solution does not pass" : "starter does not run",
                                              result.summary ? result.summary : "no finding");
    VEC_EACH(item, &pass->batch->items) {
        if (item->exercise != exercise) continue;
        if (sound)
            VEC_PUSH(&pass->later, *item);
        else
            record(pass, item, failure);
    }
}

static bool read_item(size_t index, void *context) {
    Pass *pass = context;
    text_truncate(&pass->source, 0);
    if (!pass->stopped)
        pass->stopped = !pass->batch->read(&pass->items.items[index], &pass->source, pass->batch->context);
    return !pass->stopped;
}

// Whether the machine may be to blame, as when it ran out of memory and killed the program.
static bool may_be_chance(const json_t *outcome) {
    JSON_EACH(finding, json_object_get(outcome, "findings")) {
        const char *message = field_string(finding, "message");
        FindingCode code = finding_code_parse(field_string(finding, "code"));
        if (code == FINDING_UNSUPPORTED) return false;
        if (code == FINDING_CRASH && (strstr(message, "SIGKILL") || strstr(message, "SIGTERM"))) return true;
    }
    return field_is(outcome, "verdict", "error");
}

static void take_outcome(size_t index, const Text *answer, void *context) {
    Pass *pass = context;
    json_auto_t *outcome = parse_outcome(answer);
    if (!pass->last_try && may_be_chance(outcome))
        VEC_PUSH(&pass->later, pass->items.items[index]);
    else
        record(pass, &pass->items.items[index], outcome);
}

static void run_pass(Pass *pass, size_t jobs, bool (*prepare)(size_t, void *),
                     void (*done)(size_t, const Text *, void *)) {
    workers_run(&(Workers){.count = pass->items.count,
                           .at_once = jobs,
                           .prepare = prepare,
                           .work = check_item,
                           .done = done,
                           .context = pass});
    VEC_FREE(&pass->items);
    pass->items = pass->later;
    pass->later = (BatchItems){0};
}

bool batch_run(const Batch *batch) {
    Pass pass = {.batch = batch};
    VEC_EACH(item, &batch->items) {
        bool known = false;
        VEC_EACH(reference, &pass.items) known |= reference->exercise == item->exercise;
        if (!known) VEC_PUSH(&pass.items, (BatchItem){.exercise = item->exercise});
    }
    run_pass(&pass, batch->jobs, read_reference, judge_reference);
    run_pass(&pass, batch->jobs, read_item, take_outcome);
    pass.last_try = true;
    run_pass(&pass, 1, read_item, take_outcome);
    text_free(&pass.source);
    return !pass.stopped;
}
