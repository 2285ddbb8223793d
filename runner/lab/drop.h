// Reading drop/, in which learners may have put anything. Only files that changed are read again.
//
// A workspace writes NAME.0 and NAME.1 in turn, in place, so one is always whole. It cannot rename a finished file
// into place instead: over ssh that would show its secret name to anyone who runs `ps`.
#pragma once

#include "runner/lab/record.h"

typedef struct {
    char *name;
    uid_t owner;
    uint64_t version;      // changes with the file
    double written;        // by the file server's clock
    double changed;        // the same, but its owner cannot set it
    ProgressRecord record; // its times are moved to the file server's clock
    char *fault;           // why it is skipped, or NULL
    bool superseded;       // by the other of its pair
} DropFile;

// A zeroed Drop is empty. It owns what it points to.
typedef struct {
    char *path;
    VEC(DropFile) files; // by name
    mode_t mode;         // of the folder
} Drop;

// After a failure the files are as they were.
bool drop_scan(Drop *drop, const char *lab_folder, const char *lab_id, Error *error);
// Whether its fault may only be that it is being written now.
bool drop_is_arriving(const DropFile *file);
// The file's second line. The caller releases it.
json_t *drop_read_work(const Drop *drop, const DropFile *file, Error *error);
void drop_free(Drop *drop);
