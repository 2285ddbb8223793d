#include "base/error.h"

#include <stdio.h>
#include <string.h>

void error_format(Error *error, const char *format, ...) {
    SCOPED_FREE char *message = FORMAT_ARGUMENTS(format);
    // What is too long is mostly something quoted, so the middle goes, and the cause and the remedy after it stay.
    size_t length = strlen(message), half = sizeof error->message / 2 - strlen("...");
    if (length < sizeof error->message)
        memcpy(error->message, message, length + 1);
    else
        snprintf(error->message, sizeof error->message, "%.*s...%s", (int)half, message, message + length - half);
}
