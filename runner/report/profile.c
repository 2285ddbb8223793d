#include <string.h>

#include "runner/data/fields.h"
#include "runner/data/utf8.h"
#include "runner/report/report.h"

static void add_field(Text *text, const json_t *record, const char *key) {
    const char *string = field_string(record, key);
    if (string) text_add_visible(text, string, strlen(string));
}

static void add_shape(Text *text, const json_t *shape) {
    size_t used = json_array_size(shape);
    while (used > 1 && json_number_value(json_array_get(shape, used - 1)) == 1) used--;
    for (size_t i = 0; i < used; i++)
        text_addf(text, "%s%.0f", i ? "x" : "", json_number_value(json_array_get(shape, i)));
    if (!used) text_addf(text, "%.0f", json_number_value(shape));
}

static void add_launch(Text *text, const json_t *launch) {
    text_add(text, "  ");
    add_field(text, launch, "kernel");
    text_add(text, "<<<");
    add_shape(text, json_object_get(launch, "grid"));
    text_add(text, ", ");
    add_shape(text, json_object_get(launch, "block"));
    text_add(text, ">>>");
    if (field_count(launch, "line")) text_addf(text, " at line %d", field_count(launch, "line"));
    if (field_number(launch, "count") > 1) text_addf(text, ", %.0f times", field_number(launch, "count"));
    int blocks = field_count(launch, "blocks_per_sm");
    text_addf(text, "\n    occupancy %.0f%%: %d block%s an SM", 100 * field_number(launch, "occupancy"), blocks,
              plural((unsigned)blocks));
    if (field_string(launch, "limited_by")) text_add(text, ", limited by ");
    add_field(text, launch, "limited_by");
    text_addf(text, "\n    %d registers a thread, %d bytes of shared memory a block\n",
              field_count(launch, "registers"), field_count(launch, "shared"));
}

// A count that is shown only where its kind of instruction ran.
static void add_cell(Text *text, const json_t *line, const char *key, const char *shown_with) {
    if (field_number(line, shown_with) > 0)
        text_addf(text, " %9.0f", field_number(line, key));
    else
        text_addf(text, " %9s", ".");
}

static void add_line(Text *text, const json_t *line) {
    text_addf(text, "%6d", field_count(line, "line"));
    add_cell(text, line, "global_requests", "global_requests");
    add_cell(text, line, "sectors", "global_requests");
    add_cell(text, line, "sectors_needed", "global_requests");
    add_cell(text, line, "shared_requests", "shared_requests");
    add_cell(text, line, "bank_conflicts", "shared_requests");
    add_cell(text, line, "branches", "branches");
    add_cell(text, line, "divergent_branches", "branches");
    add_cell(text, line, "atomics", "atomics");
    if (field_string(line, "excerpt")) text_add(text, "  ");
    add_field(text, line, "excerpt");
    text_add_char(text, '\n');
}

static int compare_lines(const void *left_item, const void *right_item) {
    const json_t *left = *(json_t *const *)left_item, *right = *(json_t *const *)right_item;
    int files = strcmp(field_string(left, "file"), field_string(right, "file"));
    return files ? files : field_count(left, "line") - field_count(right, "line");
}

static void add_lines(Text *text, const json_t *records) {
    VEC(json_t *) lines = {0};
    JSON_EACH(record, records) {
        if (field_is(record, "record", "line") && field_string(record, "file")) VEC_PUSH(&lines, record);
    }
    VEC_SORT(&lines, compare_lines);
    for (size_t i = 0; i < lines.count; i++) {
        if (!i || !field_is(lines.items[i - 1], "file", field_string(lines.items[i], "file"))) {
            text_add_char(text, '\n');
            add_field(text, lines.items[i], "file");
            text_add(text, "\n               global memory            shared memory            branches\n"
                           "  line  requests   sectors    needed  requests conflicts  executed divergent   atomics\n");
        }
        add_line(text, lines.items[i]);
    }
    VEC_FREE(&lines);
}

void report_render_profile(const Report *report, Text *text) {
    size_t launches = 0;
    JSON_EACH(record, report->records) {
        if (!field_is(record, "record", "launch")) continue;
        if (!launches++)
            text_add(text, "Profile of the optimised build on the simulated GPU: counts, not GPU time.\n\n");
        add_launch(text, record);
    }
    add_lines(text, report->records);
    if (launches) text_add_char(text, '\n');
}
