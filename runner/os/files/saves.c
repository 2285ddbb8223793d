#include "runner/os/files/saves.h"

#include <fcntl.h>
#include <math.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "runner/os/process/process.h"

void saves_start(Saves *saves, const char *path) {
    *saves = (Saves){.path = xstrdup(path), .descriptor = inotify_init1(IN_NONBLOCK | IN_CLOEXEC)};
    // The folder, because editors that rename replace the file itself.
    char *folder = path_folder(path);
    if (saves->descriptor >= 0) inotify_add_watch(saves->descriptor, folder, IN_CLOSE_WRITE | IN_MOVED_TO);
    free(folder);
    saves_take(saves);
}

static bool same_version(const struct stat *a, const struct stat *b) {
    return a->st_ino == b->st_ino && a->st_size == b->st_size && a->st_mtim.tv_sec == b->st_mtim.tv_sec &&
           a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

bool saves_take(Saves *saves) {
    char events[4096];
    while (saves->descriptor >= 0 && read(saves->descriptor, events, sizeof events) > 0) {
    }

    // Opening makes an NFS client ask the server, where stat alone would answer from its cache.
    int file = open(saves->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0) return false;
    struct stat now;
    // A file that is missing or empty is most likely halfway through being saved.
    bool saved = fstat(file, &now) == 0 && now.st_size > 0 && !same_version(&now, &saves->seen);
    close(file);
    if (saved) saves->seen = now;
    return saved;
}

bool saves_take_deletion(Saves *saves) {
    if (path_exists(saves->path)) {
        saves->missing_since = 0;
        return false;
    }
    if (saves->missing_since == 0) saves->missing_since = clock_seconds();
    if (clock_seconds() - saves->missing_since <= 1) return false;
    saves->missing_since = INFINITY;
    return true;
}

void saves_stop(Saves *saves) {
    if (saves->path && saves->descriptor >= 0) close(saves->descriptor);
    free(saves->path);
    *saves = (Saves){0};
}
