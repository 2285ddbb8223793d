#include "runner/check/judge/cases.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "runner/check/judge/locations.h"
#include "runner/check/run/execution.h"
#include "runner/check/run/shortage.h"
#include "runner/data/fields.h"

enum { CHECKER_VERSION = 1, DRIVER_FAILED = 71, SHOWN_OUTPUT_LIMIT = 1 << 20 };

typedef VEC(const Case *) Batch;

// The cases on one device.
typedef struct {
    Check *check;
    Target *target;
    Cases *cases;
    char *folder;
    Strings given_up; // parts in which a case has hung, so that the others would too
    json_t *verdicts; // the judge's records
} Trial;

static void add_checker_error(Findings *findings, const char *half, const Execution *execution) {
    char *words = execution_last_words(execution);
    const Findings *simulators = &execution->records.findings;
    const char *reason = simulators->count && !words[0] ? VEC_LAST(simulators).message : words;
    findings_add(findings, FINDING_CHECKER_ERROR, "the checker's %s %s%s%s", half, execution->result.ending.data,
                 reason[0] ? ": " : "", reason)
        ->help = xstrdup("This is no fault in your code. `warpbook doctor` tests the toolchain and the devices.");
    free(words);
}

// NULL, with a finding, when the judge failed.
static json_t *ask_judge(Check *check, const Target *target, const Strings *arguments, Findings *findings) {
    Execution execution = {.target = target,
                           .program = &target->programs[ROLE_JUDGE],
                           .mode = SIM_MODE_PLAIN,
                           .arguments = arguments,
                           .folder = check->scratch.path};
    execution_run(check, &execution);
    json_t *records = NULL;
    if (process_succeeded(&execution.result))
        records = json_lines_parse(execution.result.output.data, execution.result.output.length);
    else if (shortage_ended(&execution))
        shortage_report(&execution, "the checker's judge", findings);
    else
        add_checker_error(findings, "judge", &execution);
    execution_free(&execution);
    return records;
}

bool cases_list(Check *check, const Target *target, Cases *cases) {
    Findings *findings = &check->report->findings;
    json_t *records = ask_judge(check, target, &(Strings){.items = (char *[]){"list"}, .count = 1}, findings);
    if (!records) return false;
    int version = 0;
    JSON_EACH(record, records) {
        if (field_is(record, "record", "checker")) version = field_count(record, "version");
        if (!field_is(record, "record", "case") || !field_string(record, "name") || !field_string(record, "part") ||
            (field_true(record, "grading_only") && !check->request->grading))
            continue;
        VEC_PUSH(cases, (Case){.index = field_count(record, "index"),
                               .name = field_copy(record, "name"),
                               .part = field_copy(record, "part"),
                               .weight = fmax(0, field_number(record, "weight")),
                               .fresh = field_true(record, "fresh"),
                               .measured = field_true(record, "measured")});
    }
    json_decref(records);
    if (version != CHECKER_VERSION)
        findings_add(findings, FINDING_CHECKER_ERROR, "the checker speaks version %d, and this warpbook version %d",
                     version, CHECKER_VERSION);
    else if (!cases->count)
        findings_add(findings, FINDING_CHECKER_ERROR, "the checker has no case to run");
    return version == CHECKER_VERSION && cases->count;
}

static char *case_file(const Trial *trial, const Case *test, const char *extension) {
    return xasprintf("%s/%d.%s", trial->folder, test->index, extension);
}

static bool case_has(const Trial *trial, const Case *test, const char *extension) {
    char *path = case_file(trial, test, extension);
    bool exists = path_exists(path);
    free(path);
    return exists;
}

static void add_seed_and_folder(const Trial *trial, Strings *arguments) {
    strings_addf(arguments, "%" PRIu64, trial->check->request->seed);
    strings_add(arguments, trial->folder);
}

// `victim` is the case in which the driver died, or NULL when none began.
static void explain_death(Trial *trial, Execution *execution, const Case *victim) {
    Findings *findings = &execution->records.findings;
    Finding *ending = execution_explain_ending(trial->check, execution);
    if (!ending && execution->result.status == DRIVER_FAILED) {
        add_checker_error(findings, "driver", execution);
    } else if (!ending) {
        findings_add(findings, FINDING_CRASH, "the program exited with status %d before the checker had its results",
                     execution->result.status)
            ->help = xstrdup("Return from the function, so that the checker can look at what it did.");
    }
    if (!ending) ending = &VEC_LAST(findings);
    if (!victim) return;
    if (!ending->case_name) ending->case_name = xstrdup(victim->name);
    if (finding_code_is_hang(ending->code) || ending->code == FINDING_RESOURCE_LIMIT)
        strings_add(&trial->given_up, victim->part);
}

// Returns how many of the batch began.
static size_t run_driver(Trial *trial, const Batch *batch) {
    Strings arguments = {0};
    add_seed_and_folder(trial, &arguments);
    VEC_EACH(test, batch) strings_addf(&arguments, "%d", (*test)->index);
    Execution execution = {.target = trial->target,
                           .program = &trial->target->programs[ROLE_DRIVER],
                           .mode = batch->items[0]->measured ? SIM_MODE_PROFILE : SIM_MODE_CHECK,
                           .arguments = &arguments,
                           .folder = trial->folder};
    execution_run(trial->check, &execution);
    size_t began = 0;
    while (began < batch->count && case_has(trial, batch->items[began], "stdout")) began++;
    const Case *last = began ? batch->items[began - 1] : NULL;
    // Some findings come after the last record, so a run that was cut short there cannot pass either.
    if (!last || !case_has(trial, last, "record") || shortage_ended(&execution)) explain_death(trial, &execution, last);

    findings_append(&trial->target->findings, &execution.records.findings);
    locations_keep_records(trial->check, &execution.records.others);
    Text *shown = &trial->check->report->error_output, *errors = &execution.result.errors;
    if (!shown->length) text_add_bytes(shown, errors->data, (size_t)fmin((double)errors->length, SHOWN_OUTPUT_LIMIT));
    execution_free(&execution);
    strings_free(&arguments);
    return began;
}

// The cases that can share a process with the first that has not yet begun.
static void next_batch(const Trial *trial, Batch *batch) {
    batch->count = 0;
    VEC_EACH(test, trial->cases) {
        if (case_has(trial, test, "stdout") || strings_contain(&trial->given_up, test->part)) continue;
        const Case *first = batch->count ? batch->items[0] : NULL;
        if (!first || (!first->fresh && !test->fresh && first->measured == test->measured)) VEC_PUSH(batch, test);
    }
}

static void run_drivers(Trial *trial) {
    Batch batch = {0};
    // Each round begins at least one case. The count holds even if the learner's code deletes the files that say so.
    for (size_t round = 0; round < trial->cases->count; round++) {
        next_batch(trial, &batch);
        if (!batch.count || !run_driver(trial, &batch)) break;
    }
    VEC_FREE(&batch);
}

// Notes and results are the judge's alone, and are not in the protocol.
static void take_verdict(Trial *trial, const json_t *json) {
    Check *check = trial->check;
    RunRecord record;
    bool known = run_record_from_json(json, &record);
    double seconds = field_number(json, "seconds");
    if (known && record.kind == RECORD_FINDING) {
        Finding finding = finding_from_record(&record.finding);
        if (finding.location.line && !finding.location.file) finding.location.file = xstrdup(check->name);
        VEC_PUSH(&trial->target->findings, finding);
    } else if (known) {
        VEC_PUSH(&check->report->records, record);
    } else if (field_is(json, "record", "note") && field_string(json, "message")) {
        // It says that only the simulator can check something, which is no news if that has run too.
        if (!check->targets.items[0].device->writes_records) check_note(check, "%s", field_string(json, "message"));
    } else if (field_is(json, "record", "result") && seconds > 0 && trial->target->device->times_kernels) {
        VEC_PUSH(&check->report->records, (RunRecord){RECORD_TIME, .time = {field_copy(json, "case"), seconds, 0}});
    }
}

static void run_judge(Trial *trial) {
    Strings arguments = {0};
    strings_add(&arguments, "judge");
    add_seed_and_folder(trial, &arguments);
    VEC_EACH(test, trial->cases) strings_addf(&arguments, "%d", test->index);
    trial->verdicts = ask_judge(trial->check, trial->target, &arguments, &trial->target->findings);
    JSON_EACH(record, trial->verdicts) take_verdict(trial, record);
    strings_free(&arguments);
}

// An error that belongs to no case, such as one before main, counts against them all.
static bool case_passed(const Trial *trial, const Case *test) {
    VEC_EACH(finding, &trial->target->findings) {
        if (finding->severity == SEVERITY_ERROR && !finding->only_if_failed &&
            (!finding->case_name || !strcmp(finding->case_name, test->name)))
            return false;
    }
    JSON_EACH(record, trial->verdicts) {
        if (field_is(record, "record", "result") && field_is(record, "case", test->name))
            return field_true(record, "passed");
    }
    return false;
}

static void keep_output(const Trial *trial, const Case *test) {
    Text *shown = &trial->check->report->output;
    char *path = case_file(trial, test, "stdout");
    Error ignored;
    if (!shown->length && path_is_plain_file(path)) file_read(path, SHOWN_OUTPUT_LIMIT, shown, &ignored);
    text_truncate(shown, SHOWN_OUTPUT_LIMIT);
    free(path);
}

static void decide(Trial *trial) {
    Findings *findings = &trial->target->findings;
    VEC_EACH(finding, findings) {
        if (finding_codes_contain(&trial->check->request->exercise->strict, finding->code))
            finding->severity = SEVERITY_ERROR;
    }
    Strings failed = {0};
    VEC_EACH(test, trial->cases) {
        if (case_passed(trial, test)) continue;
        if (!failed.count) keep_output(trial, test);
        strings_add(&failed, test->name);
        test->failed = true;
    }
    VEC_EACH(finding, findings) {
        bool its_run_failed = finding->case_name ? strings_contain(&failed, finding->case_name) : failed.count > 0;
        if (its_run_failed && trial->verdicts) finding->only_if_failed = false;
    }
    findings_drop_conditional(findings);
    if (failed.count && findings_verdict(findings) == VERDICT_PASS)
        findings_add(findings, FINDING_CHECKER_ERROR, "the judge did not pass the case \"%s\", and gave no reason",
                     failed.items[0]);
    strings_free(&failed);
}

void cases_run(Check *check, Target *target, Cases *cases) {
    Trial trial = {check, target, cases, .folder = path_join(check->scratch.path, target->device->name)};
    Error error;
    if (folder_make(trial.folder, &error)) {
        double started = clock_seconds();
        run_drivers(&trial);
        check_time(check, target->device->name, started);
        check_stage(check, STAGE_JUDGE, "judging");
        started = clock_seconds();
        run_judge(&trial);
        check_time(check, "judge", started);
    } else {
        findings_add(&target->findings, FINDING_CHECKER_ERROR, "%s", error.message);
    }
    decide(&trial);
    json_decref(trial.verdicts);
    strings_free(&trial.given_up);
    free(trial.folder);
}

static double to_hundredths(double score) {
    return round(score * 100) / 100;
}

void cases_score(const Cases *cases, int points, Report *report) {
    double total = 0, earned = 0;
    VEC_EACH(test, cases) total += test->weight;
    VEC_EACH(test, cases) {
        double weight = 0;
        bool failed = false, first = true;
        VEC_EACH(other, cases) {
            if (strcmp(other->part, test->part) != 0) continue;
            first &= other >= test;
            weight += other->weight;
            failed |= other->failed;
        }
        if (!first) continue;
        double worth = total > 0 ? points * weight / total : 0;
        VEC_PUSH(&report->parts,
                 (ReportPart){xstrdup(test->part), failed ? 0 : to_hundredths(worth), to_hundredths(worth)});
        if (!failed) earned += worth;
    }
    report->score = report->verdict == VERDICT_PASS ? points : to_hundredths(earned);
}

void cases_free(Cases *cases) {
    VEC_EACH(test, cases) {
        free(test->name);
        free(test->part);
    }
    VEC_FREE(cases);
}
