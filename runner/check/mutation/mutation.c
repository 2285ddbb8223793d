#include "runner/check/mutation/mutation.h"

#include <inttypes.h>
#include <math.h>
#include <sodium.h>
#include <string.h>

#include "base/cores.h"
#include "runner/check/devices/device.h"
#include "runner/check/toolkit/toolkit.h"
#include "runner/os/process/workers.h"

// A mutant may take HEADROOM times the solution's steps and time, so that one that hangs is soon stopped.
enum { HEADROOM = 4, FEWEST_STEPS = 1 << 22, MOST_STEPS = 1 << 28, FEWEST_SECONDS = 3 };

typedef struct {
    Mutation *mutation;
    VEC(MutatedSolution *) solutions; // those that have mutants to check
    size_t done;
} Tester;

bool mutation_add(Mutation *mutation, const Exercise *exercise, const char *attempts, Error *error) {
    VEC_PUSH(&mutation->solutions, (MutatedSolution){.exercise = exercise});
    MutatedSolution *solution = &VEC_LAST(&mutation->solutions);
    SCOPED(text_free) Text checker = {0};
    if (!file_read_source(exercise->solution_path, COURSE_FILE_LIMIT, &solution->source, error) ||
        !file_read_source(exercise->checker_path, COURSE_FILE_LIMIT, &checker, error))
        return false;
    solution->mutants = mutants_find(text_string(&solution->source), text_string(&checker));
    return survivors_load(exercise, attempts, &solution->accepted, error);
}

// It depends on no other mutant, so an edit to one solution hardly changes a sample.
static uint64_t lot_of(const MutantResult *result) {
    static const unsigned char key[crypto_shorthash_KEYBYTES];
    SCOPED_FREE char *text =
        xasprintf("%" PRIu64 " %s %s", result->seed, result->solution->exercise->name, result->mutant->name);
    uint64_t lot = 0;
    crypto_shorthash((unsigned char *)&lot, (const unsigned char *)text, strlen(text), key);
    return lot;
}

static int by_lot(const void *left, const void *right) {
    uint64_t one = lot_of(left), other = lot_of(right);
    return (one > other) - (one < other);
}

static int by_place(const void *left, const void *right) {
    const MutantResult *one = left, *other = right;
    return (int)(one->solution == other->solution ? one->mutant - other->mutant : one->solution - other->solution);
}

static void choose_mutants(Mutation *mutation) {
    VEC_EACH(solution, &mutation->solutions) {
        VEC_EACH(mutant, &solution->mutants)
            VEC_PUSH(&mutation->results,
                     (MutantResult){solution, mutant, MUTANT_UNCHECKED, mutation->request.seed, NULL});
    }
    if (mutation->results.count <= mutation->sample) return;
    VEC_SORT(&mutation->results, by_lot);
    mutation->results.count = mutation->sample;
    VEC_SORT(&mutation->results, by_place);
}

static void check_source(CheckRequest request, const Exercise *exercise, const Text *source, Report *report) {
    SCOPED(submission_free) Submission submission = submission_of(exercise->solution_path, source);
    request.submission = &submission;
    request.exercise = exercise;
    request.device = DEVICE_SIM;
    request.jobs = 1;
    request.grading = request.verdict_only = true;
    report_free(report);
    check_run(&request, report);
}

// A worker's answer is a number and a report.
static void give_answer(uint64_t number, Report *report, Text *answer) {
    text_free(&report->output);
    SCOPED_FREE char *serialized = report_serialize(report);
    text_addf(answer, "%" PRIu64 " %s", number, serialized);
}

static uint64_t take_answer(const Text *answer, Report *report) {
    char *rest = NULL;
    uint64_t number = strtoull(answer ? text_string(answer) : "", &rest, 10);
    if (!report_deserialize(rest, report)) {
        report->verdict = VERDICT_ERROR;
        findings_add(&report->findings, FINDING_CHECKER_ERROR, "the process that was checking this died");
    }
    return number;
}

static char *first_error(const Report *report) {
    const Finding *first = report->findings.items;
    if (report->verdict == VERDICT_PASS) return NULL;
    return report->findings.count ? xasprintf("%s: %s", finding_name(first), first->message) : xstrdup("it failed");
}

// Raises the step limit until the solution passes. This also builds the checker, once for all the mutants.
static void measure_solution(size_t task, Text *answer, void *context) {
    const Tester *tester = context;
    const MutatedSolution *solution = tester->solutions.items[task];
    CheckRequest request = tester->mutation->request;
    SCOPED(report_free) Report report = {0};
    for (request.step_limit = FEWEST_STEPS;; request.step_limit *= HEADROOM) {
        check_source(request, solution->exercise, &solution->source, &report);
        if (!findings_show_hang(&report.findings) || request.step_limit >= MOST_STEPS) break;
    }
    give_answer(request.step_limit, &report, answer);
}

static void set_limits(size_t task, const Text *answer, void *context) {
    const Tester *tester = context;
    MutatedSolution *solution = tester->solutions.items[task];
    SCOPED(report_free) Report report = {0};
    solution->step_limit = HEADROOM * take_answer(answer, &report);
    solution->failure = first_error(&report);
    solution->time_limit = tester->mutation->request.time_limit;
    VEC_EACH(timing, &report.timings) {
        if (string_equal(timing->stage, sim_device.name) && solution->time_limit <= 0)
            solution->time_limit = FEWEST_SECONDS + ceil(HEADROOM * timing->seconds);
    }
}

static bool solution_passed(size_t task, void *context) {
    const Tester *tester = context;
    return !tester->mutation->results.items[task].solution->failure;
}

static MutantStatus status_of(const Report *report) {
    VEC_EACH(finding, &report->findings) {
        if (finding->code == FINDING_COMPILE_ERROR) return MUTANT_UNCOMPILED;
    }
    if (report->verdict == VERDICT_ERROR) return MUTANT_UNCHECKED;
    return report->verdict == VERDICT_PASS ? MUTANT_SURVIVED : MUTANT_CAUGHT;
}

static void check_mutant(size_t task, Text *answer, void *context) {
    const Mutation *mutation = ((const Tester *)context)->mutation;
    const MutantResult *result = &mutation->results.items[task];
    const MutatedSolution *solution = result->solution;
    SCOPED(text_free) Text source = {0};
    mutant_apply(result->mutant, text_string(&solution->source), &source);
    CheckRequest request = mutation->request;
    request.step_limit = solution->step_limit;
    request.time_limit = solution->time_limit;
    SCOPED(report_free) Report report = {0};
    for (size_t run = 0; run < mutation->seeds; run++) {
        request.seed = (mutation->request.seed + run) % CHECK_SEED_LIMIT;
        check_source(request, solution->exercise, &source, &report);
        if (status_of(&report) != MUTANT_CAUGHT) break;
    }
    give_answer(request.seed, &report, answer);
}

static void collect(size_t task, const Text *answer, void *context) {
    Tester *tester = context;
    const Mutation *mutation = tester->mutation;
    MutantResult *result = &mutation->results.items[task];
    SCOPED(report_free) Report report = {0};
    result->seed = take_answer(answer, &report);
    result->finding = first_error(&report);
    result->status = status_of(&report);
    if (result->status == MUTANT_SURVIVED && survivors_find(&result->solution->accepted, result->mutant->name))
        result->status = MUTANT_ACCEPTED;
    if (mutation->on_result) mutation->on_result(result, ++tester->done, mutation->results.count, mutation->context);
}

static bool can_simulate(Error *error) {
    SCOPED(builder_close) Builder builder = {0};
    return toolkit_open(&builder, NULL, error) && sim_installed(error);
}

bool mutation_run(Mutation *mutation, Error *error) {
    choose_mutants(mutation);
    if (mutation->results.count && !can_simulate(error)) return false;
    Tester tester = {.mutation = mutation};
    VEC_EACH(solution, &mutation->solutions) {
        bool chosen = false;
        VEC_EACH(result, &mutation->results) chosen |= result->solution == solution;
        if (chosen) VEC_PUSH(&tester.solutions, solution);
    }
    size_t jobs = mutation->request.jobs ? mutation->request.jobs : core_count();
    workers_run(&(Workers){tester.solutions.count, jobs, measure_solution, set_limits, &tester, NULL});
    workers_run(&(Workers){mutation->results.count, jobs, check_mutant, collect, &tester, solution_passed});
    VEC_FREE(&tester.solutions);
    return true;
}

const char *mutation_why_stale(const Mutation *mutation, const MutatedSolution *solution, const Survivor *survivor) {
    VEC_EACH(result, &mutation->results) {
        if (result->solution != solution || !string_equal(result->mutant->name, survivor->name)) continue;
        if (result->status == MUTANT_CAUGHT) return "this mutant was caught";
        if (result->status == MUTANT_UNCOMPILED) return "this mutant does not compile";
    }
    VEC_EACH(mutant, &solution->mutants) {
        if (string_equal(mutant->name, survivor->name)) return NULL;
    }
    return "the solution has no such mutant";
}

void mutation_free(Mutation *mutation) {
    VEC_EACH(solution, &mutation->solutions) {
        text_free(&solution->source);
        mutants_free(&solution->mutants);
        survivors_free(&solution->accepted);
        free(solution->failure);
    }
    VEC_EACH(result, &mutation->results) free(result->finding);
    VEC_FREE(&mutation->solutions);
    VEC_FREE(&mutation->results);
}
