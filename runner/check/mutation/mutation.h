// Mutation testing: checks a solution's mutants on the simulator, to find the mistakes that its checker lets pass.
// A Mutation owns all that it points to, except the exercises.
#pragma once

#include "runner/check/check.h"
#include "runner/check/mutation/mutants.h"
#include "runner/course/survivors.h"

typedef enum {
    MUTANT_CAUGHT,
    MUTANT_SURVIVED,
    MUTANT_ACCEPTED, // it survived, and the author has said why that is right
    MUTANT_UNCOMPILED,
    MUTANT_UNCHECKED, // its check gave `error`, or the solution itself does not pass
    MUTANT_STATUS_COUNT
} MutantStatus;

typedef struct {
    const Exercise *exercise;
    Text source;
    Mutants mutants;
    Survivors accepted;
    // What each of its mutants may use.
    uint64_t step_limit;
    double time_limit;
    char *failure; // why the solution did not pass, or NULL
} MutatedSolution;

typedef struct {
    const MutatedSolution *solution;
    const Mutant *mutant;
    MutantStatus status;
    uint64_t seed; // of its last check
    char *finding; // "CODE: message" for the first error, or NULL
} MutantResult;

typedef struct {
    CheckRequest request; // its first seed, jobs, card and time limit apply to every check
    size_t seeds;         // a mutant survives if it passes with any of them
    size_t sample;        // the most mutants to check, which the seed chooses
    void (*on_result)(const MutantResult *result, size_t done, size_t total, void *context); // optional
    void *context;

    VEC(MutatedSolution) solutions;
    VEC(MutantResult) results; // in the course's order
} Mutation;

// Reads an exercise's solution, and its accepted survivors in the folder of attempts.
bool mutation_add(Mutation *mutation, const Exercise *exercise, const char *attempts, Error *error);
// Fails when there is no toolkit or no simulator.
bool mutation_run(Mutation *mutation, Error *error);
// After the run: why this record no longer stands, or NULL if it may.
const char *mutation_why_stale(const Mutation *mutation, const MutatedSolution *solution, const Survivor *survivor);
void mutation_free(Mutation *mutation);
