// Noticing that a file was saved or deleted, however the editor does it.
//
// Only a change in the file's identity, size or time counts as a save. inotify just says when to look, and since it is
// silent on NFS and on Windows drives under WSL, the owner also looks every FILE_WATCH_POLL_MILLISECONDS.
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

enum { FILE_WATCH_POLL_MILLISECONDS = 400 };

typedef struct {
    char *path;
    int descriptor; // readable when it is worth looking; -1 without inotify
    struct stat seen;
    double missing_since; // 0 while the file is there
} FileWatch;

// The file as it is now is not a save.
void file_watch_start(FileWatch *watch, const char *path);
// Whether the file was saved since the last call. It never waits.
bool file_watch_take_save(FileWatch *watch);
// Is true once, when the file has been gone for a second: some editors remove a file for a moment as they save it.
bool file_watch_take_deletion(FileWatch *watch);
// Is safe on a zeroed one.
void file_watch_stop(FileWatch *watch);
