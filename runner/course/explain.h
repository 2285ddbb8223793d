// The long explanation of a finding code, which is that code's section of docs/findings.md.
#pragma once

#include "base/error.h"

// Markdown, which the caller frees. NULL when the code is unknown or the page cannot be read.
char *explain_finding(const char *code, Error *error);
