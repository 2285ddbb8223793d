// What all of a lab's small JSON files share. The caller owns every result.
#pragma once

#include <sys/types.h>

#include "runner/data/fields.h"
#include "runner/report/report.h"

// Of everything in a lab's folder: see docs/labs.md. Later versions may add keys without changing it.
enum { LAB_FORMAT = 1 };

// 128 random bits, in hexadecimal.
char *random_name(void);
// null for 0.
json_t *json_time(double seconds);
// A time from 0 to the year 9999; anything else reads as 0.
double field_time(const json_t *object, const char *key);
// Adds the document as one line of ASCII.
void document_add_line(const json_t *document, Text *text);
// Replaces FOLDER/NAME in one step, with this mode whatever the umask.
bool document_replace(const char *folder, const char *name, const Text *content, mode_t mode, Error *error);
// Adds the bytes of FOLDER/NAME.
bool document_read(const char *folder, const char *name, Text *content, Error *error);
