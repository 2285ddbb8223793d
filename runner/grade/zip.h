// Writes a zip file. A failure is remembered until zip_finish, and then nothing is left at the path.
#pragma once

#include <archive.h>

#include "runner/os/files/files.h"

typedef struct {
    struct archive *archive;
    Text bytes;
    bool failed;
    Error error;
} Zip;

// It must stay at this address until it is finished.
void zip_start(Zip *zip);
void zip_add(Zip *zip, const char *name, const Text *content, bool executable);
// A file, or a folder with all that is in it but hidden files. One that does not exist is left out.
void zip_add_path(Zip *zip, const char *name, const char *path);
bool zip_finish(Zip *zip, const char *path, Error *error);
