#include "simulator/checks/record.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <unistd.h>

static int destination = STDERR_FILENO;

void records_open(int descriptor) {
    destination = descriptor;
}

int records_descriptor(void) {
    return destination;
}

// The length of the valid UTF-8 sequence that starts here, or 0.
static size_t sequence_length(const unsigned char *at) {
    size_t length = *at < 0x80 ? 1 : *at < 0xc2 ? 0 : *at < 0xe0 ? 2 : *at < 0xf0 ? 3 : *at < 0xf5 ? 4 : 0;
    for (size_t i = 1; i < length; i++)
        if ((at[i] & 0xc0) != 0x80) return 0;
    bool too_low = (*at == 0xe0 && at[1] < 0xa0) || (*at == 0xf0 && at[1] < 0x90);
    bool too_high = (*at == 0xed && at[1] > 0x9f) || (*at == 0xf4 && at[1] > 0x8f);
    return too_low || too_high ? 0 : length;
}

static void add_quoted(Text *text, const char *string) {
    text_add_char(text, '"');
    for (const unsigned char *at = (const unsigned char *)string; *at;) {
        size_t length = sequence_length(at);
        if (!length || *at < ' ' || *at == '"' || *at == '\\')
            text_addf(text, "\\u%04x", length ? *at : 0xfffd);
        else
            text_add_bytes(text, at, length);
        at += length ? length : 1;
    }
    text_add_char(text, '"');
}

static void add_key(Record *record, const char *key) {
    char last = record->text.data[record->text.length - 1];
    if (last != '{' && last != '[') text_add_char(&record->text, ',');
    if (key) text_addf(&record->text, "\"%s\":", key);
}

Record record_begin(const char *kind) {
    Record record = {0};
    text_add_char(&record.text, '{');
    record_string(&record, "record", kind);
    return record;
}

void record_string(Record *record, const char *key, const char *value) {
    add_key(record, key);
    if (value)
        add_quoted(&record->text, value);
    else
        text_add(&record->text, "null");
}

void record_number(Record *record, const char *key, uint64_t value) {
    add_key(record, key);
    text_addf(&record->text, "%" PRIu64, value);
}

void record_signed(Record *record, const char *key, int64_t value) {
    add_key(record, key);
    text_addf(&record->text, "%" PRId64, value);
}

// Written as millionths, since the program's locale may have a decimal comma.
void record_real(Record *record, const char *key, double value) {
    add_key(record, key);
    text_addf(&record->text, "%llde-6", llround(value * 1e6));
}

void record_bool(Record *record, const char *key, bool value) {
    add_key(record, key);
    text_add(&record->text, value ? "true" : "false");
}

void record_place(Record *record, Place place) {
    record_string(record, "file", place_file(place));
    if (place)
        record_number(record, "line", place_line(place));
    else
        record_string(record, "line", NULL);
}

void record_size(Record *record, const char *key, Dim3 size) {
    record_open(record, key, '[');
    record_number(record, NULL, size.x);
    record_number(record, NULL, size.y);
    record_number(record, NULL, size.z);
    record_close(record, ']');
}

void record_open(Record *record, const char *key, char bracket) {
    add_key(record, key);
    text_add_char(&record->text, bracket);
}

void record_close(Record *record, char bracket) {
    text_add_char(&record->text, bracket);
}

static void write_line(const char *line, size_t length) {
    for (size_t done = 0; done < length;) {
        ssize_t written = write(destination, line + done, length - done);
        if (written < 0 && errno != EINTR) break;
        if (written > 0) done += (size_t)written;
    }
}

void record_end(Record *record) {
    text_add(&record->text, "}\n");
    write_line(record->text.data, record->text.length);
    text_free(&record->text);
}

void records_write_out_of_memory(void) {
    static const char line[] = "{\"record\":\"end\",\"stopped\":null,\"out_of_memory\":true}\n";
    write_line(line, sizeof line - 1);
}
