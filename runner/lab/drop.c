#include "runner/lab/drop.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/map.h"
#include "runner/lab/plan.h"
#include "runner/os/process/host.h"

enum { MOST_FILES_EACH = 64, ARRIVING_SECONDS = 2, SAME_CLOCK_SECONDS = 2, BLOCK_BYTES = 8 << 10 };

// A second name or a writable mode would let someone other than its owner put it here or fill it.
static const char *fault_of(mode_t mode, uint64_t links, uint64_t size) {
    if (S_ISLNK(mode) || (S_ISREG(mode) && links > 1)) return "it is a link";
    if (!S_ISREG(mode)) return S_ISFIFO(mode) ? "it is a FIFO" : "it is not a plain file";
    if (mode & (S_IWGRP | S_IWOTH)) return "others can write to it";
    return size > RECORD_LIMIT ? "it is too large" : NULL;
}

// It may have been swapped since it was listed, so what is opened is tested again.
static int open_file(const Drop *drop, const DropFile *file, size_t *size, Error *error) {
    SCOPED_FREE char *path = path_join(drop->path, file->name);
    int descriptor = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    struct stat status = {0};
    const char *fault = descriptor < 0 || fstat(descriptor, &status) != 0 ? "it cannot be read" : NULL;
    if (!fault) fault = fault_of(status.st_mode, status.st_nlink, (uint64_t)status.st_size);
    if (!fault && status.st_uid != file->owner) fault = "its owner changed";
    *size = (size_t)status.st_size;
    if (!fault) return descriptor;
    if (descriptor >= 0) close(descriptor);
    error_format(error, "%s", fault);
    return -1;
}

// Closes the descriptor.
static void read_first_line(int descriptor, Text *text) {
    char block[BLOCK_BYTES];
    for (ssize_t count; text->length < RECORD_HEAD_LIMIT && (count = read(descriptor, block, sizeof block)) > 0;) {
        text_add_bytes(text, block, (size_t)count);
        if (memchr(block, '\n', (size_t)count)) break;
    }
    close(descriptor);
}

// A laptop's clock may be far out. The file was written at the moment that it calls `sent`, which gives the difference.
static void correct_clock(DropFile *file) {
    ProgressRecord *record = &file->record;
    double shift = file->written - (record->sent > 0 ? record->sent : record->made);
    // A check dated in the future, by a clock since put right, would outrank all real work from another machine.
    VEC_EACH(reported, &record->exercises) reported->checked = fmin(reported->checked, record->made);
    if (fabs(shift) < SAME_CLOCK_SECONDS) return;
    double *times[] = {&record->made, &record->joined, &record->progressed, &record->help_asked};
    for (size_t i = 0; i < COUNT_OF(times); i++) *times[i] += *times[i] > 0 ? shift : 0;
    VEC_EACH(reported, &record->exercises) reported->checked += reported->checked > 0 ? shift : 0;
}

static void load(const Drop *drop, DropFile *file, const char *lab_id) {
    Error error;
    SCOPED(text_free) Text head = {0};
    size_t size = 0;
    int descriptor = open_file(drop, file, &size, &error);
    if (descriptor >= 0) read_first_line(descriptor, &head);
    bool loaded = descriptor >= 0 &&
                  progress_record_parse(text_string(&head), head.length, size, &file->record, &error) &&
                  (!strcmp(file->record.lab, lab_id) || error_set(&error, "it is for another lab"));
    if (loaded) {
        correct_clock(file);
    } else {
        progress_record_free(&file->record);
        file->fault = xstrdup(error.message);
    }
}

static int compare_names(const void *left, const void *right) {
    return strcmp(((const DropFile *)left)->name, ((const DropFile *)right)->name);
}

static double seconds_of(struct statx_timestamp time) {
    return (double)time.tv_sec + time.tv_nsec / 1e9;
}

static DropFile describe(const char *name, const struct statx *status) {
    const uint64_t facts[] = {status->stx_ino,           status->stx_size,         status->stx_uid,
                              status->stx_mode,          status->stx_nlink,        status->stx_ctime.tv_sec,
                              status->stx_ctime.tv_nsec, status->stx_mtime.tv_sec, status->stx_mtime.tv_nsec};
    return (DropFile){.name = xstrdup(name),
                      .owner = status->stx_uid,
                      .version = hash_bytes(facts, sizeof facts),
                      .written = fmax(1, fmin(seconds_of(status->stx_mtime), seconds_of(status->stx_ctime))),
                      .changed = seconds_of(status->stx_ctime)};
}

static void load_if_changed(Drop *drop, DropFile *file, const char *lab_id) {
    DropFile *old =
        drop->files.count ? bsearch(file, drop->files.items, drop->files.count, sizeof *file, compare_names) : NULL;
    if (!old || old->version != file->version || drop_is_arriving(old)) {
        load(drop, file, lab_id);
        return;
    }
    file->record = old->record;
    file->fault = old->fault;
    old->record = (ProgressRecord){0};
    old->fault = NULL;
}

static void mark_superseded(Drop *drop) {
    for (size_t i = 1; i < drop->files.count; i++) {
        DropFile *first = &drop->files.items[i - 1], *second = first + 1;
        bool pair = string_ends_with(first->name, ".0") && string_ends_with(second->name, ".1") &&
                    strlen(first->name) == strlen(second->name) &&
                    !strncmp(first->name, second->name, strlen(first->name) - 1) && first->owner == second->owner;
        if (!pair || first->fault || second->fault) continue;
        bool second_is_newer = first->written != second->written ? second->written > first->written
                                                                 : second->record.made > first->record.made;
        (second_is_newer ? first : second)->superseded = true;
    }
}

static void list_files(Drop *drop, DIR *folder, const char *lab_id, Drop *fresh) {
    SCOPED(map_free) Map counts = {0};
    for (const struct dirent *entry; (entry = readdir(folder));) {
        struct statx status;
        if (!strcmp(entry->d_name, ".") || !strcmp(entry->d_name, "..")) continue;
        // Without FORCE_SYNC an NFS client answers from a cache that can be a minute old.
        if (statx(dirfd(folder), entry->d_name, AT_SYMLINK_NOFOLLOW | AT_STATX_FORCE_SYNC, STATX_BASIC_STATS, &status))
            continue;
        uint64_t count = ++map_at(&counts, status.stx_uid)->number;
        if (count > MOST_FILES_EACH + 1) continue;
        DropFile file = describe(entry->d_name, &status);
        file.fault =
            string_copy(count > MOST_FILES_EACH ? "this account has too many files, and the rest are not read"
                                                : fault_of(status.stx_mode, status.stx_nlink, status.stx_size));
        if (!file.fault) load_if_changed(drop, &file, lab_id);
        VEC_PUSH(&fresh->files, file);
    }
}

bool drop_scan(Drop *drop, const char *lab_folder, const char *lab_id, Error *error) {
    if (!drop->path) drop->path = path_join(lab_folder, DROP_FOLDER);
    DIR *folder = opendir(drop->path);
    if (!folder && errno == EACCES)
        return error_set(error, "only the instructor, and the group given to `lab open --assistants`, "
                                "can see the learners' work");
    if (!folder) return error_set(error, "cannot read the folder %s: %s", drop->path, strerror(errno));
    struct stat status = {0};
    fstat(dirfd(folder), &status);
    Drop fresh = {.path = xstrdup(drop->path), .mode = status.st_mode};
    list_files(drop, folder, lab_id, &fresh);
    closedir(folder);
    VEC_SORT(&fresh.files, compare_names);
    mark_superseded(&fresh);
    drop_free(drop);
    *drop = fresh;
    return true;
}

bool drop_is_arriving(const DropFile *file) {
    bool of_a_pair = string_ends_with(file->name, ".0") || string_ends_with(file->name, ".1");
    return file->fault && of_a_pair && string_ends_with(file->fault, "half-written") &&
           fabs(wall_seconds() - file->changed) < ARRIVING_SECONDS;
}

json_t *drop_read_work(const Drop *drop, const DropFile *file, Error *error) {
    size_t size = 0;
    int descriptor = open_file(drop, file, &size, error);
    if (descriptor < 0) return NULL;
    SCOPED(text_free) Text content = {0};
    descriptor_read(descriptor, RECORD_LIMIT, &content);
    close(descriptor);
    SCOPED(progress_record_free) ProgressRecord record = {0};
    size_t start = progress_record_parse(text_string(&content), content.length, content.length, &record, error);
    bool fits = start && json_count_values(content.data + start, content.length - start) <= JSON_MOST_VALUES;
    json_t *work = fits ? json_loadb(content.data + start, content.length - start, 0, NULL) : NULL;
    if (start && !work) error_format(error, "the work in it is malformed");
    return work;
}

void drop_free(Drop *drop) {
    VEC_EACH(file, &drop->files) {
        free(file->name);
        free(file->fault);
        progress_record_free(&file->record);
    }
    VEC_FREE(&drop->files);
    free(drop->path);
    *drop = (Drop){0};
}
