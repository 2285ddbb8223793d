// Tries each thing that a check needs, by using it.
#pragma once

#include "runner/report/report.h"

typedef enum {
    HEALTH_OK,
    HEALTH_ABSENT,  // checks can do without it
    HEALTH_PROBLEM, // something is there and does not work, or is needed and missing
} Health;

typedef struct {
    const char *name; // such as "toolkit" or "gpu"
    Health health;
    char *detail; // what was found; or the cause and the remedy
} Diagnosis;

typedef VEC(Diagnosis) Diagnoses;

// Returns whether exercises can be checked on some device. `on_trying` gets each name in turn, and may be NULL.
bool doctor_examine(Diagnoses *diagnoses, void (*on_trying)(const char *name));
void diagnoses_free(Diagnoses *diagnoses);
