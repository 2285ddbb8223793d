// How every submission of a batch is checked: on the same devices, with the same seed and limits, in the sandbox.
#pragma once

#include "runner/check/check.h"
#include "runner/grade/policy/assignment.h"

typedef enum { DEVICES_AUTO, DEVICES_SIM, DEVICES_GPU, DEVICES_BOTH } Devices;

bool devices_parse(const char *name, Devices *devices, Error *error);
const char *devices_name(Devices devices);

typedef struct {
    Devices devices;
    uint64_t seed;
    GradingLimits limits;
    bool unconfined;
    Strings hidden;  // the instructor's files, which no readable folder may expose
    Strings allowed; // more folders that the toolchain needs

    // Set by grader_open.
    char *isolation, *toolkit, *cache;
    int gpu_turn; // a file that whoever is using the GPU has locked
} Grader;

// Finds the toolkit, makes sure of the sandbox, and turns DEVICES_AUTO into what this machine has.
// The caller closes it, also after a failure.
bool grader_open(Grader *grader, const Course *course, Error *error);
void grader_close(Grader *grader);
// The path may be NULL.
void grader_hide(Grader *grader, const char *path);

// Changes whenever the exercise might be judged differently. The caller frees it.
char *grader_fingerprint(const Grader *grader, const Exercise *exercise);

// Call it in a process of its own: it gives up the environment. The caller frees the report.
void grader_check(const Grader *grader, const Exercise *exercise, const Submission *submission, Report *report);

// The first group of fields, for a grader on another machine.
json_t *grader_to_json(const Grader *grader);
void grader_from_json(const json_t *json, Grader *grader);
