// Why a call failed, in words that name the cause and the remedy. The caller owns it, usually on its stack.
#pragma once

#include <stdbool.h>

#include "base/alloc.h"

typedef struct {
    char message[1024];
} Error;

void error_format(Error *error, const char *format, ...) PRINTF_LIKE(2);

// For a caller that does not need the reason.
#define IGNORE_ERROR (&(Error){.message = ""})

// Is false, so that a failing function can `return error_set(error, ...)`. The arguments may include error->message.
#define error_set(...) (error_format(__VA_ARGS__), false)
