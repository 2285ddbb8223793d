#include "runner/cli/mutating.h"

#include <inttypes.h>

#include "runner/cli/checking.h"
#include "runner/data/fields.h"

static const char *const status_names[MUTANT_STATUS_COUNT] = {"caught", "survived", "accepted", "uncompiled", "error"};

static void show_progress(const MutantResult *result, size_t done, size_t total, void *context) {
    (void)result;
    (void)context;
    checking_status(phrase_format("%zu of %zu mutants done...", done, total).text);
}

static size_t count_mutants(const Mutation *mutation) {
    size_t count = 0;
    VEC_EACH(solution, &mutation->solutions) count += solution->mutants.count;
    return count;
}

static void add_notes(const Mutation *mutation, Strings *notes) {
    VEC_EACH(solution, &mutation->solutions) {
        const char *name = solution->exercise->name;
        if (!solution->mutants.count) strings_addf(notes, "%s: the solution gives no mutants", name);
        if (solution->failure)
            strings_addf(notes, "%s: no mutant was checked, because the solution does not pass: %s", name,
                         solution->failure);
    }
}

static json_t *result_to_json(const MutantResult *result) {
    const Mutant *mutant = result->mutant;
    const Exercise *exercise = result->solution->exercise;
    const Survivor *accepted = survivors_find(&result->solution->accepted, mutant->name);
    return json_pack("{ss so si ss so so so ss sI so so}", "name", exercise->name, "file",
                     json_from_string(exercise->solution_path), "line", mutant->line, "kind", mutant->kind, "before",
                     json_from_string(mutant->before), "after", json_from_string(mutant->after), "mutant",
                     json_from_string(mutant->name), "status", status_names[result->status], "seed",
                     (json_int_t)result->seed, "finding", json_from_string(result->finding), "reason",
                     json_from_string(accepted ? accepted->reason : NULL));
}

static void print_json(const Mutation *mutation, const size_t *counts, Verdict verdict, const Strings *notes) {
    json_t *results = json_array(), *stale = json_array();
    json_t *totals = json_pack("{sI}", "total", (json_int_t)count_mutants(mutation));
    for (size_t i = 0; i < MUTANT_STATUS_COUNT; i++)
        json_object_set_new(totals, status_names[i], json_integer((json_int_t)counts[i]));
    VEC_EACH(result, &mutation->results) json_array_append_new(results, result_to_json(result));
    VEC_EACH(solution, &mutation->solutions) {
        VEC_EACH(survivor, &solution->accepted.list) {
            const char *why = mutation_why_stale(mutation, solution, survivor);
            if (!why) continue;
            json_array_append_new(stale, json_pack("{ss so si so ss}", "name", solution->exercise->name, "file",
                                                   json_from_string(solution->accepted.path), "line", survivor->line,
                                                   "mutant", json_from_string(survivor->name), "why", why));
        }
    }
    command_print_json(json_pack("{ss so so so so}", "verdict", verdict_name(verdict), "counts", totals, "mutants",
                                 results, "stale", stale, "notes", json_from_strings(notes)));
}

static void print_solution(const Mutation *mutation, const MutatedSolution *solution) {
    VEC_EACH(result, &mutation->results) {
        bool shown = result->status == MUTANT_SURVIVED || (result->status == MUTANT_UNCHECKED && result->finding);
        if (result->solution != solution || !shown) continue;
        command_print("%-8s %s:%d (%s, seed %" PRIu64 ")", status_names[result->status],
                      solution->exercise->solution_path, result->mutant->line, result->mutant->kind, result->seed);
        command_print("    %s", result->mutant->name);
        if (result->finding) command_print("    %s", result->finding);
    }
    VEC_EACH(survivor, &solution->accepted.list) {
        const char *why = mutation_why_stale(mutation, solution, survivor);
        if (!why) continue;
        command_print("%-8s %s:%d: %s", "stale", solution->accepted.path, survivor->line, why);
        command_print("    %s", survivor->name);
    }
}

static void print_text(const Mutation *mutation, const size_t *counts, const Strings *notes) {
    VEC_EACH(solution, &mutation->solutions) print_solution(mutation, solution);
    VEC_EACH(note, notes) command_print("note: %s", *note);
    if (counts[MUTANT_SURVIVED])
        puts("\nMake the checker catch each survivor that is wrong. If one is right, copy its indented line into\n"
             "survivors.txt beside the exercise's attempts, under a `//` comment that says why.\n");
    printf(
        "%zu of %zu mutants: %zu caught, %zu survived, %zu accepted, %zu did not compile, %zu could not be checked\n",
        mutation->results.count, count_mutants(mutation), counts[MUTANT_CAUGHT], counts[MUTANT_SURVIVED],
        counts[MUTANT_ACCEPTED], counts[MUTANT_UNCOMPILED], counts[MUTANT_UNCHECKED]);
}

ExitStatus mutating_run(Mutation *mutation, bool json) {
    Error error;
    mutation->on_result = show_progress;
    checking_status("checking the solutions...");
    bool ran = mutation_run(mutation, &error);
    checking_status("");
    if (!ran) return command_fail(EXIT_ERROR, "%s", error.message);

    size_t counts[MUTANT_STATUS_COUNT] = {0};
    VEC_EACH(result, &mutation->results) counts[result->status]++;
    Verdict verdict = counts[MUTANT_SURVIVED] ? VERDICT_FAIL : counts[MUTANT_UNCHECKED] ? VERDICT_ERROR : VERDICT_PASS;
    SCOPED(strings_free) Strings notes = {0};
    add_notes(mutation, &notes);
    if (json)
        print_json(mutation, counts, verdict, &notes);
    else
        print_text(mutation, counts, &notes);
    return (ExitStatus)verdict_exit_status(verdict);
}
