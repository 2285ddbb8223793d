#include "runner/os/files/watch.h"

#include <fcntl.h>
#include <math.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "runner/os/process/process.h"

void file_watch_start(FileWatch *watch, const char *path) {
    *watch = (FileWatch){.path = xstrdup(path), .descriptor = inotify_init1(IN_NONBLOCK | IN_CLOEXEC)};
    // The folder, because editors that rename replace the file itself.
    SCOPED_FREE char *folder = path_folder(path);
    if (watch->descriptor >= 0) inotify_add_watch(watch->descriptor, folder, IN_CLOSE_WRITE | IN_MOVED_TO);
    file_watch_take_save(watch);
}

static bool same_version(const struct stat *a, const struct stat *b) {
    return a->st_ino == b->st_ino && a->st_size == b->st_size && a->st_mtim.tv_sec == b->st_mtim.tv_sec &&
           a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

bool file_watch_take_save(FileWatch *watch) {
    char events[4096];
    while (watch->descriptor >= 0 && read(watch->descriptor, events, sizeof events) > 0) {
    }

    // Opening makes an NFS client ask the server, where stat alone would answer from its cache.
    int file = open(watch->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0) return false;
    struct stat now;
    // A file that is missing or empty is most likely halfway through being saved.
    bool saved = fstat(file, &now) == 0 && now.st_size > 0 && !same_version(&now, &watch->seen);
    close(file);
    if (saved) watch->seen = now;
    return saved;
}

bool file_watch_take_deletion(FileWatch *watch) {
    if (path_exists(watch->path)) {
        watch->missing_since = 0;
        return false;
    }
    if (watch->missing_since == 0) watch->missing_since = clock_seconds();
    if (clock_seconds() - watch->missing_since <= 1) return false;
    watch->missing_since = INFINITY;
    return true;
}

void file_watch_stop(FileWatch *watch) {
    if (watch->path && watch->descriptor >= 0) close(watch->descriptor);
    free(watch->path);
    *watch = (FileWatch){0};
}
