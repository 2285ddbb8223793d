// New files that are written together or not at all, and never over anything. A zeroed Batch is empty, and it owns its
// paths and contents.
#pragma once

#include "runner/os/files/files.h"

typedef struct {
    char *path;
    Text content;
} BatchFile;

typedef VEC(BatchFile) Batch;

// Returns the new file's content to fill in, which moves at the next call.
Text *batch_add(Batch *batch, const char *path_format, ...) PRINTF_LIKE(2);
// Makes folders as needed. After a failure, all that it made is gone again.
bool batch_write(const Batch *batch, Error *error);
void batch_free(Batch *batch);
