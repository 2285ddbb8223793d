// New files that are written together or not at all, and never over anything. A zeroed NewFiles is empty, and it owns
// its paths and contents.
#pragma once

#include "runner/os/files/files.h"

typedef struct {
    char *path;
    Text content;
} NewFile;

typedef VEC(NewFile) NewFiles;

// Returns the new file's content to fill in, which moves at the next call.
Text *new_files_add(NewFiles *files, const char *path_format, ...) PRINTF_LIKE(2);
// Makes folders as needed. After a failure, all that it made is gone again.
bool new_files_write(const NewFiles *files, Error *error);
void new_files_free(NewFiles *files);
