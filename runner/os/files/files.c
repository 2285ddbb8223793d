#include "runner/os/files/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_is_readable(const char *path, Error *error) {
    if (path_is_folder(path)) return error_set(error, "%s is a folder; name a file in it", path);
    return access(path, R_OK) == 0 || error_set(error, "cannot read %s: %s", path, strerror(errno));
}

bool file_read(const char *path, size_t limit, Text *text, Error *error) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return error_set(error, "cannot read %s: %s", path, strerror(errno));
    char buffer[1 << 16];
    size_t total = 0;
    ssize_t count = 0;
    while (total <= limit && (count = TEMP_FAILURE_RETRY(read(descriptor, buffer, sizeof buffer))) > 0) {
        text_add_bytes(text, buffer, (size_t)count);
        total += (size_t)count;
    }
    int cause = errno;
    close(descriptor);
    if (count < 0) return error_set(error, "cannot read %s: %s", path, strerror(cause));
    if (total <= limit) return true;
    bool large = limit >= 1 << 20;
    return error_set(error, "%s is larger than the limit of %zu %s. Is it the right file? If so, shorten it", path,
                     limit >> (large ? 20 : 10), large ? "MiB" : "KiB");
}

void descriptor_read(int descriptor, size_t limit, Text *text) {
    char buffer[1 << 16];
    ssize_t count = 0;
    for (size_t done = 0; done < limit && (count = pread(descriptor, buffer, sizeof buffer, (off_t)done)) > 0;
         done += (size_t)count)
        text_add_bytes(text, buffer, (size_t)count);
}

bool descriptor_write(int descriptor, const void *bytes, size_t length) {
    for (size_t done = 0; done < length;) {
        ssize_t count = TEMP_FAILURE_RETRY(write(descriptor, (const char *)bytes + done, length - done));
        if (count < 0) return false;
        done += (size_t)count;
    }
    return true;
}

static bool refuse_write(const char *action, const char *path, int cause, Error *error) {
    const char *remedy = "";
    if (cause == ENOSPC || cause == EDQUOT) remedy = ". Free some disk space and try again";
    if (cause == EACCES || cause == EROFS) remedy = ". Make it writable, or work in another folder";
    return error_set(error, "cannot %s %s: %s%s", action, path, strerror(cause), remedy);
}

// Leaves the cause of a failure in errno.
static bool write_whole(const char *path, const void *bytes, size_t length, bool flush) {
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (descriptor < 0) return false;
    bool written = descriptor_write(descriptor, bytes, length) && (!flush || fsync(descriptor) == 0 || errno == EINVAL);
    int cause = errno;
    bool closed = close(descriptor) == 0;
    if (!written) errno = cause;
    return written && closed;
}

bool file_write_scratch(const char *path, const void *bytes, size_t length, Error *error) {
    return write_whole(path, bytes, length, false) || refuse_write("write", path, errno, error);
}

// A file on its way has this name, with the id of the process that writes it.
#define UNFINISHED_PREFIX ".warpbook-unfinished-"

bool file_write(const char *path, const void *bytes, size_t length, Error *error) {
    struct stat old;
    bool exists = stat(path, &old) == 0;
    // Renaming over /dev/stdout or a pipe would replace it.
    if (exists && !S_ISREG(old.st_mode)) return file_write_scratch(path, bytes, length, error);
    SCOPED_FREE char *target = path_absolute(path), *folder = path_folder(target);
    // Machines that share a folder may use the same process id.
    SCOPED_FREE char *temporary = xasprintf("%s/" UNFINISHED_PREFIX "%d-%.100s", folder, getpid(), path_name(target));
    if (write_whole(temporary, bytes, length, true) && (!exists || chmod(temporary, old.st_mode) == 0) &&
        rename(temporary, target) == 0)
        return true;
    refuse_write("write", path, errno, error);
    unlink(temporary);
    return false;
}

void folder_sweep(const char *path) {
    DIR *folder = opendir(path);
    if (!folder) return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (!string_starts_with(entry->d_name, UNFINISHED_PREFIX)) continue;
        pid_t writer = (pid_t)strtol(entry->d_name + strlen(UNFINISHED_PREFIX), NULL, 10);
        if (writer > 0 && kill(writer, 0) != 0 && errno == ESRCH) unlinkat(dirfd(folder), entry->d_name, 0);
    }
    closedir(folder);
}

bool folder_takes_writes(const char *path, Error *error) {
    static char zeros[256 << 10];
    SCOPED_FREE char *trial = xasprintf("%s/" UNFINISHED_PREFIX "%d", path, getpid());
    bool taken = write_whole(trial, zeros, sizeof zeros, false) || refuse_write("write in", path, errno, error);
    unlink(trial);
    return taken;
}

bool folder_make(const char *path, Error *error) {
    if (path_is_folder(path)) return true;
    SCOPED_FREE char *partial = xasprintf("%s/", path);
    int cause = 0;
    for (char *slash = strchr(partial + 1, '/'); slash && !cause; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(partial, 0777) != 0) cause = errno == EEXIST ? ENOTDIR : errno;
        if (path_is_folder(partial)) cause = 0;
        *slash = '/';
    }
    return !cause || refuse_write("make the folder", path, cause, error);
}

static int compare_strings(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

bool folder_list(const char *path, Strings *names, Error *error) {
    DIR *folder = opendir(path);
    if (!folder) return error_set(error, "cannot read the folder %s: %s", path, strerror(errno));
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (entry->d_name[0] != '.') strings_add(names, entry->d_name);
    }
    closedir(folder);
    VEC_SORT(names, compare_strings);
    return true;
}

bool folder_is_empty(const char *path) {
    SCOPED(strings_free) Strings names = {0};
    return folder_list(path, &names, IGNORE_ERROR) && !names.count;
}

size_t path_size(const char *path) {
    enum { BLOCK_BYTES = 4096 };
    FTS *tree = fts_open((char *[]){(char *)path, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    if (!tree) return 0;
    size_t total = 0;
    for (const FTSENT *entry; (entry = fts_read(tree));) {
        if (entry->fts_info == FTS_DP || entry->fts_info == FTS_NS) continue;
        size_t bytes = (size_t)entry->fts_statp->st_blocks * 512;
        total += bytes > BLOCK_BYTES ? bytes : BLOCK_BYTES;
    }
    fts_close(tree);
    return total;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status;
    (void)kind;
    (void)place;
    remove(path);
    return 0;
}

void path_remove(const char *path) {
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}
