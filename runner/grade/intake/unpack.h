// Lists every file in a folder or an archive, and in the archives inside those, and keeps the CUDA sources.
// Nothing is written to the file system, so no name or link in an archive can lead anywhere.
#pragma once

#include "runner/store/grades.h"

#define BUNDLE_MANIFEST "warpbook-submission.json"
enum { BUNDLE_FORMAT = 1 };

// Limits for an archive that a student handed in, with the archives inside it.
enum {
    UNPACK_ARCHIVE_MIB = 512, // of one that lies inside another, and so is held in memory
    UNPACK_CONTENT_MIB = 2048,
    UNPACK_SOURCES_MIB = 64, // the CUDA files among that, which are kept
    UNPACK_FILES = 100000,
    UNPACK_DEPTH = 5,
};

typedef struct {
    char *path;     // UTF-8, with / between its parts; an archive counts as a folder
    int64_t source; // for a CUDA file or a bundle's manifest: its text, decoded. Otherwise 0
    char *problem;  // why it could not be read, or NULL
} DownloadItem;

typedef VEC(DownloadItem) DownloadItems;

// In order of path, without litter. Call it inside a transaction. It fails only when `path` itself cannot be read.
bool unpack(const char *path, Database *grades, DownloadItems *items, Error *error);
void download_items_free(DownloadItems *items);
