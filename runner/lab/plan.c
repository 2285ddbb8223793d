#include "runner/lab/plan.h"

#include <math.h>
#include <string.h>

#include "runner/os/process/host.h"

enum { MESSAGES_KEPT = 100, ANSWERS_KEPT = 1000, LAST_NUMBER = 1 << 30, MOST_EXERCISES = 10000 };

static char *copy_or_empty(const json_t *object, const char *key) {
    return xstrdup(field_string(object, key) ? field_string(object, key) : "");
}

// The name becomes that of a collected file.
static bool read_exercise(const json_t *json, LabPlan *plan) {
    const char *name = field_string(json, "name");
    if (!name || !*name || *name == '.' || strchr(name, '/') || plan_find(plan, name)) return false;
    VEC_PUSH(&plan->exercises,
             (PlanExercise){.name = xstrdup(name),
                            .released = field_time(json, "released"),
                            .hints = field_true(json, "hints") ? PLAN_ALL_HINTS : field_count(json, "hints"),
                            .solution = field_true(json, "solution"),
                            .solution_text = field_copy(json, "solution_text")});
    return true;
}

static bool read_plan(const json_t *json, LabPlan *plan) {
    *plan = (LabPlan){.id = field_copy(json, "id"),
                      .title = copy_or_empty(json, "title"),
                      .instructor = copy_or_empty(json, "instructor"),
                      .course = field_copy(json, "course"),
                      .opened = field_time(json, "opened"),
                      .ends = field_time(json, "ends"),
                      .closed = field_time(json, "closed")};
    bool whole = plan->id && json_array_size(json_object_get(json, "exercises")) <= MOST_EXERCISES;
    JSON_EACH(exercise, json_object_get(json, "exercises")) whole = whole && read_exercise(exercise, plan);
    JSON_EACH(message, json_object_get(json, "messages")) {
        int number = field_count(message, "number");
        VEC_PUSH(&plan->messages,
                 (PlanMessage){number < LAST_NUMBER ? number : LAST_NUMBER, field_time(message, "time"),
                               copy_or_empty(message, "from"), copy_or_empty(message, "text")});
    }
    JSON_EACH(ticket, json_object_get(json, "answered")) VEC_PUSH(&plan->answered, (int)json_integer_value(ticket));
    return whole && plan->exercises.count;
}

bool plan_parse(const Text *text, LabPlan *plan, Error *error) {
    *plan = (LabPlan){0};
    SCOPED(text_free) Text decoded = {0};
    text_add_bytes(&decoded, text->data, text->length);
    json_auto_t *json = file_decode_text(&decoded, error) ? json_loads(text_string(&decoded), 0, NULL) : NULL;
    int format = field_count(json, "format");
    bool parsed = format == LAB_FORMAT && read_plan(json, plan);
    if (format > LAB_FORMAT)
        error_format(error, "this lab was opened by a newer warpbook (format %d; this one reads %d). Update warpbook",
                     format, LAB_FORMAT);
    else if (!parsed)
        error_format(error, "the lab's " PLAN_FILE " is damaged. The instructor can open a lab in a new folder");
    if (!parsed) plan_free(plan);
    return parsed;
}

json_t *plan_messages_to_json(const LabPlan *plan) {
    json_t *messages = json_array();
    VEC_EACH(message, &plan->messages) {
        json_array_append_new(messages, json_pack("{si so so so}", "number", message->number, "time",
                                                  json_time(message->time), "from", json_from_string(message->from),
                                                  "text", json_from_string(message->text)));
    }
    return messages;
}

void plan_write(const LabPlan *plan, Text *text) {
    json_t *exercises = json_array(), *answered = json_array();
    VEC_EACH(exercise, &plan->exercises) {
        json_t *hints = exercise->hints == PLAN_ALL_HINTS ? json_true() : json_integer(exercise->hints);
        json_array_append_new(exercises,
                              json_pack("{so so so sb so}", "name", json_from_string(exercise->name), "released",
                                        json_time(exercise->released), "hints", hints, "solution", exercise->solution,
                                        "solution_text", json_from_string(exercise->solution_text)));
    }
    VEC_EACH(ticket, &plan->answered) json_array_append_new(answered, json_integer(*ticket));
    json_auto_t *json = json_pack(
        "{si so so so so so so so so so so}", "format", LAB_FORMAT, "id", json_from_string(plan->id), "title",
        json_from_string(plan->title), "instructor", json_from_string(plan->instructor), "course",
        json_from_string(plan->course), "opened", json_time(plan->opened), "ends", json_time(plan->ends), "closed",
        json_time(plan->closed), "exercises", exercises, "messages", plan_messages_to_json(plan), "answered", answered);
    document_add_line(json, text);
}

static void message_free(PlanMessage *message) {
    free(message->from);
    free(message->text);
}

void plan_free(LabPlan *plan) {
    VEC_EACH(exercise, &plan->exercises) {
        free(exercise->name);
        free(exercise->solution_text);
    }
    VEC_EACH(message, &plan->messages) message_free(message);
    VEC_FREE(&plan->exercises);
    VEC_FREE(&plan->messages);
    VEC_FREE(&plan->answered);
    free(plan->id);
    free(plan->title);
    free(plan->instructor);
    free(plan->course);
    *plan = (LabPlan){0};
}

PlanExercise *plan_find(const LabPlan *plan, const char *name) {
    VEC_EACH(exercise, &plan->exercises) {
        if (string_equal(exercise->name, name)) return exercise;
    }
    return NULL;
}

PlanExercise plan_newcomer(const LabPlan *plan) {
    PlanExercise newcomer = {.hints = PLAN_ALL_HINTS, .solution = true};
    VEC_EACH(other, &plan->exercises) {
        if (other->hints != PLAN_ALL_HINTS) newcomer.hints = 0;
        newcomer.solution &= other->solution;
    }
    return newcomer;
}

bool plan_has_ended(const LabPlan *plan) {
    return plan->ends > 0 && wall_seconds() >= plan->ends;
}

bool plan_has_answered(const LabPlan *plan, int ticket) {
    VEC_EACH(answered, &plan->answered) {
        if (*answered == ticket) return true;
    }
    return false;
}

void plan_add_message(LabPlan *plan, const char *from, const char *text) {
    int number = plan->messages.count ? VEC_LAST(&plan->messages).number + 1 : 1;
    VEC_PUSH(&plan->messages, (PlanMessage){number, floor(wall_seconds()), xstrdup(from), xstrdup(text)});
    if (plan->messages.count <= MESSAGES_KEPT) return;
    PlanMessage *oldest = plan->messages.items;
    message_free(oldest);
    memmove(oldest, oldest + 1, --plan->messages.count * sizeof *oldest);
}

void plan_add_answer(LabPlan *plan, int ticket) {
    VEC_PUSH(&plan->answered, ticket);
    int *oldest = plan->answered.items;
    if (plan->answered.count > ANSWERS_KEPT) memmove(oldest, oldest + 1, --plan->answered.count * sizeof *oldest);
}

void plan_describe_time(const LabPlan *plan, Text *text) {
    long minutes = (long)ceil((plan->ends - wall_seconds()) / 60);
    if (plan->closed > 0 || plan_has_ended(plan))
        text_add(text, plan->closed > 0 ? "closed" : "time is up");
    else if (minutes >= 48 * 60)
        text_addf(text, "%ld days left", minutes / 60 / 24);
    else if (minutes >= 120)
        text_addf(text, "%ld h %ld min left", minutes / 60, minutes % 60);
    else if (minutes > 0)
        text_addf(text, "%ld min left", minutes);
}
