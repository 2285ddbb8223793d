// Noticing that a file was saved or deleted, however the editor does it.
//
// Only a change in the file's identity, size or time counts as a save. inotify just says when to look, and since it is
// silent on NFS and on Windows drives under WSL, the owner also looks every SAVES_POLL_MILLISECONDS.
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

enum { SAVES_POLL_MILLISECONDS = 400 };

typedef struct {
    char *path;
    int descriptor; // readable when it is worth looking; -1 without inotify
    struct stat seen;
    double missing_since; // 0 while the file is there
} Saves;

// The file as it is now is not a save.
void saves_start(Saves *saves, const char *path);
// Whether the file was saved since the last call. It never waits.
bool saves_take(Saves *saves);
// Is true once, when the file has been gone for a second: some editors remove a file for a moment as they save it.
bool saves_take_deletion(Saves *saves);
// Is safe on a zeroed one.
void saves_stop(Saves *saves);
