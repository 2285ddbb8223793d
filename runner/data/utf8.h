// Bytes that came from a user or their program, and may not be UTF-8.
#pragma once

#include "base/text.h"
#include "base/utf8.h"

// Adds these bytes with control characters other than \n and \t, and bad UTF-8, spelled as \xNN.
void text_add_visible(Text *text, const char *bytes, size_t length);
