#include "runner/check/run/records.h"

#include "base/map.h"
#include "runner/data/fields.h"

// The learner's program can write records too. The simulator's own stay far below these.
enum { MOST_FINDINGS = 10000, MOST_OTHERS = 20000, MOST_RELATED = 64 };

typedef struct {
    json_int_t id;
    Finding finding;
} Numbered;

typedef struct {
    Records *records;
    VEC(Numbered) findings;
    Map indexes; // from an id to 1 + its index
    size_t other_values;
    bool overflowed;
} Reader;

static void take_finding(Reader *reader, const json_t *record) {
    Numbered next = {.id = json_integer_value(json_object_get(record, "id"))};
    const MapValue *known = map_find(&reader->indexes, (uint64_t)next.id);
    if (!known && reader->findings.count == MOST_FINDINGS) {
        reader->overflowed = true;
        return;
    }
    json_t *related = json_object_get(record, "related");
    while (json_array_size(related) > MOST_RELATED) json_array_remove(related, json_array_size(related) - 1);
    if (!finding_from_json(record, &next.finding)) return;
    next.finding.only_if_failed = field_true(record, "only_if_failed");
    if (known) {
        finding_free(&reader->findings.items[known->number - 1].finding);
        reader->findings.items[known->number - 1] = next;
    } else {
        VEC_PUSH(&reader->findings, next);
        map_at(&reader->indexes, (uint64_t)next.id)->number = reader->findings.count;
    }
}

static void take_record(json_t *record, size_t values, void *context) {
    Reader *reader = context;
    Records *records = reader->records;
    if (field_is(record, "record", "finding")) {
        take_finding(reader, record);
    } else if (field_is(record, "record", "end")) {
        if (!records->stopped) records->stopped = field_copy(record, "stopped");
        records->out_of_memory |= field_true(record, "out_of_memory");
    } else if (json_array_size(records->others) < MOST_OTHERS && (reader->other_values += values) <= JSON_MOST_VALUES) {
        json_array_append(records->others, record);
    }
}

static int compare_ids(const void *left_item, const void *right_item) {
    const Numbered *left = left_item, *right = right_item;
    return (left->id > right->id) - (left->id < right->id);
}

void records_parse(const char *text, size_t length, Records *records) {
    *records = (Records){.others = json_array()};
    Reader reader = {.records = records};
    json_lines_read(text, length, take_record, &reader);
    VEC_SORT(&reader.findings, compare_ids);
    VEC_EACH(numbered, &reader.findings) VEC_PUSH(&records->findings, numbered->finding);
    // What was left out may have been an error.
    if (reader.overflowed)
        findings_add(&records->findings, "unsupported", "the run has more findings than warpbook can read")->help =
            xstrdup("Mend those that are shown, and check again.");
    VEC_FREE(&reader.findings);
    map_free(&reader.indexes);
}

void records_free(Records *records) {
    findings_free(&records->findings);
    json_decref(records->others);
    free(records->stopped);
    *records = (Records){0};
}
