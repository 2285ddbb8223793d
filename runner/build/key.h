// A hash of everything that decides a cached result. A zeroed Key is ready to add to.
#pragma once

#include <stddef.h>

#include "runner/os/files/files.h"

typedef struct {
    char hex[33];
} Key;

void key_add_bytes(Key *key, const void *bytes, size_t length);
// NULL counts as a value of its own.
void key_add(Key *key, const char *string);
void key_add_all(Key *key, const Strings *strings);
// By content, for files that people edit and copy.
void key_add_content(Key *key, const char *path);
// By size and time, for installed files.
void key_add_stamp(Key *key, const char *path);
