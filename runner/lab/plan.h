// lab.json: all that a lab's staff tell its learners. A LabPlan owns what it points to; a zeroed one is empty.
#pragma once

#include "runner/lab/documents.h"

#define PLAN_FILE "lab.json"
#define DROP_FOLDER "drop"
enum { PLAN_ALL_HINTS = -1 };

typedef struct {
    char *name;
    double released;     // when, or 0 while it is held back
    int hints;           // how many of the numbered hints may be seen, or PLAN_ALL_HINTS
    bool solution;       // may be seen
    char *solution_text; // for learners whose copy of the course has none; may be NULL
} PlanExercise;

typedef struct {
    int number; // rises with each
    double time;
    char *from, *text;
} PlanMessage;

typedef struct {
    char *id, *title, *instructor;
    char *course;                // its folder on the instructor's machine, or NULL for the built-in one
    double opened, ends, closed; // the last two may be 0
    VEC(PlanExercise) exercises;
    VEC(PlanMessage) messages; // oldest first
    VEC(int) answered;         // tickets of requests for help
} LabPlan;

bool plan_parse(const Text *text, LabPlan *plan, Error *error);
void plan_write(const LabPlan *plan, Text *text);
json_t *plan_messages_to_json(const LabPlan *plan);
void plan_free(LabPlan *plan);

// NULL when the lab does not have it.
PlanExercise *plan_find(const LabPlan *plan, const char *name);
// Settings for an exercise that is about to be added: held back, with no more help than the others have.
PlanExercise plan_newcomer(const LabPlan *plan);
// Whether its end time has passed.
bool plan_has_ended(const LabPlan *plan);
bool plan_has_answered(const LabPlan *plan, int ticket);
// These two forget the oldest entries of a long list.
void plan_add_message(LabPlan *plan, const char *from, const char *text);
void plan_add_answer(LabPlan *plan, int ticket);
// Adds "closed", "time is up", "42 min left", or nothing.
void plan_describe_time(const LabPlan *plan, Text *text);
