#include "runner/data/fields.h"

#include <limits.h>
#include <math.h>
#include <string.h>

#include "base/utf8.h"

const char *field_string(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

char *field_copy(const json_t *object, const char *key) {
    return string_copy(field_string(object, key));
}

bool field_is(const json_t *object, const char *key, const char *value) {
    return string_equal(field_string(object, key), value);
}

bool field_true(const json_t *object, const char *key) {
    return json_is_true(json_object_get(object, key));
}

double field_number(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

int field_count(const json_t *object, const char *key) {
    json_int_t value = json_integer_value(json_object_get(object, key));
    return value < 0 || value > INT_MAX ? 0 : (int)value;
}

void field_strings(const json_t *object, const char *key, Strings *strings) {
    JSON_EACH(item, json_object_get(object, key)) {
        if (json_is_string(item)) strings_add(strings, json_string_value(item));
    }
}

json_t *json_from_bytes(const char *bytes, size_t length) {
    SCOPED_FREE char *valid = utf8_repair(bytes, length);
    return json_string(valid);
}

json_t *json_from_string(const char *string) {
    return string ? json_from_bytes(string, strlen(string)) : json_null();
}

json_t *json_from_strings(const Strings *strings) {
    json_t *array = json_array();
    VEC_EACH(string, strings) json_array_append_new(array, json_from_string(*string));
    return array;
}

json_t *json_from_number(double number) {
    if (!isfinite(number)) return json_null();
    return fabs(number) < 0x1p63 && number == floor(number) ? json_integer((json_int_t)number) : json_real(number);
}

char *json_show(const json_t *json, size_t flags) {
    SCOPED_FREE char *dumped = json_dumps(json, flags);
    Text shown = {0};
    for (const unsigned char *at = (const unsigned char *)dumped; at && *at; at++) {
        if (*at == 0x7f || (*at == 0xc2 && at[1] < 0xa0))
            text_addf(&shown, "\\u%04X", *at == 0xc2 ? *++at : *at);
        else
            text_add_char(&shown, (char)*at);
    }
    return text_take(&shown);
}

void json_print(const json_t *json, size_t flags, FILE *stream) {
    SCOPED_FREE char *shown = json_show(json, flags);
    fputs(shown, stream);
}

size_t json_count_values(const char *text, size_t length) {
    size_t count = 1;
    bool quoted = false;
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '"') quoted = !quoted;
        if (quoted)
            i += text[i] == '\\';
        else
            count += text[i] == ',' || text[i] == '[' || text[i] == '{';
    }
    return count;
}

void json_lines_read(const char *text, size_t length, void (*take)(json_t *object, size_t values, void *context),
                     void *context) {
    for (size_t start = 0, size; start < length; start += size + 1) {
        const char *newline = memchr(text + start, '\n', length - start);
        size = newline ? (size_t)(newline - text) - start : length - start;
        size_t values = json_count_values(text + start, size);
        if (values == 1 || values > JSON_MOST_VALUES) continue;
        // A record may quote the learner's bytes, and must not be lost because they are not UTF-8.
        SCOPED_FREE char *valid = utf8_repair(text + start, size);
        json_auto_t *object = json_loads(valid, 0, NULL);
        if (json_is_object(object)) take(object, values, context);
    }
}

static void append(json_t *object, size_t values, void *array) {
    (void)values;
    json_array_append(array, object);
}

json_t *json_lines_parse(const char *text, size_t length) {
    json_t *objects = json_array();
    json_lines_read(text, length, append, objects);
    return objects;
}
