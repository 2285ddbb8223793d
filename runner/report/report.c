#include "runner/report/report.h"

#include <string.h>

static const char *const verdict_names[] = {"pass", "fail", "error"};

const char *verdict_name(Verdict verdict) {
    return verdict_names[verdict];
}

bool verdict_parse(const char *name, Verdict *verdict) {
    for (size_t i = 0; i < COUNT_OF(verdict_names); i++) {
        if (!string_equal(name, verdict_names[i])) continue;
        *verdict = (Verdict)i;
        return true;
    }
    return false;
}

int verdict_exit_status(Verdict verdict) {
    return verdict == VERDICT_ERROR ? 3 : verdict == VERDICT_FAIL;
}

Finding *findings_add(Findings *findings, const char *code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    VEC_PUSH(findings, (Finding){.code = xstrdup(code), .message = xvasprintf(format, arguments), .count = 1});
    va_end(arguments);
    return &VEC_LAST(findings);
}

void finding_add_related(Finding *finding, const char *message, const char *file, int line) {
    VEC_PUSH(&finding->related, (Related){.message = xstrdup(message), .file = string_copy(file), .line = line});
}

bool finding_is_ours(const Finding *finding) {
    static const char *const ours[] = {"unsupported", "no-toolchain", "no-device", "checker-error"};
    for (size_t i = 0; i < COUNT_OF(ours); i++) {
        if (strcmp(finding->code, ours[i]) == 0) return true;
    }
    return false;
}

bool findings_show_hang(const Findings *findings) {
    VEC_EACH(finding, findings) {
        if (!strcmp(finding->code, "deadlock") || !strcmp(finding->code, "timeout")) return true;
    }
    return false;
}

Verdict findings_verdict(const Findings *findings) {
    Verdict verdict = VERDICT_PASS;
    VEC_EACH(finding, findings) {
        if (finding->severity != SEVERITY_ERROR) continue;
        if (!finding_is_ours(finding)) return VERDICT_FAIL;
        verdict = VERDICT_ERROR;
    }
    return verdict;
}

// Cases differ in size, so one mistake is worded differently in each: at run time its place identifies it.
static bool same_mistake(const Finding *left, const Finding *right) {
    if (strcmp(left->code, right->code) != 0 || left->severity != right->severity || left->line != right->line ||
        !string_equal(left->file, right->file))
        return false;
    if (strcmp(left->message, right->message) == 0) return true;
    bool other_run = !string_equal(left->case_name, right->case_name) || !string_equal(left->device, right->device);
    return left->line && other_run;
}

void findings_merge(Findings *into, Findings *from) {
    VEC_EACH(finding, from) {
        size_t index = 0;
        while (index < into->count && !same_mistake(&into->items[index], finding)) index++;
        if (index == into->count) {
            VEC_PUSH(into, *finding);
            continue;
        }
        if (string_equal(into->items[index].device, finding->device)) into->items[index].count += finding->count;
        finding_free(finding);
    }
    VEC_FREE(from);
}

void finding_free(Finding *finding) {
    char *strings[] = {finding->code,    finding->message, finding->help,      finding->file,
                       finding->excerpt, finding->device,  finding->case_name, finding->threads};
    for (size_t i = 0; i < COUNT_OF(strings); i++) free(strings[i]);
    VEC_EACH(related, &finding->related) {
        free(related->message);
        free(related->file);
        free(related->excerpt);
    }
    VEC_FREE(&finding->related);
    *finding = (Finding){0};
}

void findings_free(Findings *findings) {
    VEC_EACH(finding, findings) finding_free(finding);
    VEC_FREE(findings);
}

void report_free(Report *report) {
    VEC_EACH(part, &report->parts) free(part->name);
    VEC_EACH(run, &report->runs) {
        free(run->device);
        free(run->description);
    }
    VEC_EACH(timing, &report->timings) free(timing->stage);
    VEC_FREE(&report->parts);
    VEC_FREE(&report->runs);
    VEC_FREE(&report->timings);
    findings_free(&report->findings);
    strings_free(&report->notes);
    text_free(&report->output);
    text_free(&report->error_output);
    free(report->toolkit);
    json_decref(report->records);
    *report = (Report){0};
}
