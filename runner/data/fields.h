// JSON to and from other programs. A field that is missing or of the wrong type reads as NULL or 0.
#pragma once

#include <jansson.h>

#include "runner/os/files/files.h"

// Declares `item`, each element in turn; anything but an array has none. `break` skips to the next.
#define JSON_EACH(item, array) \
    for (size_t item##_index = 0; item##_index < json_array_size(array); item##_index++) \
        for (json_t *item = json_array_get(array, item##_index); item; item = NULL)

const char *field_string(const json_t *object, const char *key);
// The caller frees it.
char *field_copy(const json_t *object, const char *key);
bool field_is(const json_t *object, const char *key, const char *value);
bool field_true(const json_t *object, const char *key);
double field_number(const json_t *object, const char *key);
// From 0 to INT_MAX.
int field_count(const json_t *object, const char *key);
// Adds the strings in an array.
void field_strings(const json_t *object, const char *key, Strings *strings);

// The caller owns these. Bytes that are not UTF-8 become U+FFFD, NULL and infinity become null, and a whole number has
// no point.
json_t *json_from_bytes(const char *bytes, size_t length);
json_t *json_from_string(const char *string);
json_t *json_from_strings(const Strings *strings);
json_t *json_from_number(double number);

// As json_dumps, but fit for a terminal: DEL and the C1 controls are escaped too. The caller frees it.
char *json_show(const json_t *json, size_t flags);
void json_print(const json_t *json, size_t flags, FILE *stream);

// A value takes up to a hundred times the memory of its text, so what a learner wrote is counted before it is parsed.
enum { JSON_MOST_VALUES = 500000 };
// No fewer than the text holds.
size_t json_count_values(const char *text, size_t length);

// Lends each object in text that has one a line. Other lines, such as one cut short by a crash, are skipped.
void json_lines_read(const char *text, size_t length, void (*take)(json_t *object, size_t values, void *context),
                     void *context);
// A new array of those objects.
json_t *json_lines_parse(const char *text, size_t length);
