// Bytes that should be UTF-8, but came from a user or their program.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The size of the well-formed character at the start, or 0.
size_t utf8_character_size(const char *bytes, size_t length);
// The same, and gives its code point.
size_t utf8_decode(const char *bytes, size_t length, int32_t *character);
bool utf8_is_valid(const char *bytes, size_t length);
// A string of these bytes, with U+FFFD for each NUL and each byte that is in no character. The caller frees it.
char *utf8_repair(const char *bytes, size_t length);
