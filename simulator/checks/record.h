// Writes one JSON object a line to the runner. simulator/README.md lists the records.
#pragma once

#include "base/text.h"
#include "simulator/machine/card/gpu.h"

typedef struct {
    Text text;
} Record;

void records_open(int descriptor);
int records_descriptor(void);

Record record_begin(const char *kind);
// A NULL key adds an item to the array that is open. A NULL value is written as null.
void record_string(Record *record, const char *key, const char *value);
void record_number(Record *record, const char *key, uint64_t value);
void record_signed(Record *record, const char *key, int64_t value);
void record_real(Record *record, const char *key, double value);
void record_bool(Record *record, const char *key, bool value);
// Adds "file" and "line".
void record_place(Record *record, Place place);
// An array of x, y and z.
void record_size(Record *record, const char *key, Dim3 size);
// `bracket` is '[' or '{', and then ']' or '}'.
void record_open(Record *record, const char *key, char bracket);
void record_close(Record *record, char bracket);
// Writes the record and frees it.
void record_end(Record *record);
// The `end` record of a run for which the machine has no more memory. It allocates nothing.
void records_write_out_of_memory(void);
