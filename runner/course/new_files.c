#include "runner/course/new_files.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

Text *new_files_add(NewFiles *files, const char *path_format, ...) {
    char *path = FORMAT_ARGUMENTS(path_format);
    VEC_PUSH(files, (NewFile){.path = path});
    return &VEC_LAST(files).content;
}

// Unlike path_exists, this counts a broken link, and a name that we may not look at.
static bool is_free(const char *path) {
    struct stat status;
    return lstat(path, &status) != 0 && errno == ENOENT;
}

// Adds each part of the path that does not exist yet, the outermost first.
static void note_missing(const char *path, Strings *missing) {
    if (!is_free(path)) return;
    SCOPED_FREE char *parent = path_folder(path);
    if (!string_equal(parent, path)) note_missing(parent, missing);
    strings_add(missing, path);
}

static bool write_new(const NewFile *file, Strings *made, Error *error) {
    SCOPED_FREE char *folder = path_folder(file->path);
    note_missing(folder, made);
    if (!folder_make(folder, error)) return false;
    if (!is_free(file->path)) return error_set(error, "%s is in the way; move it, or choose another name", file->path);
    strings_add(made, file->path);
    return file_write_scratch(file->path, text_string(&file->content), file->content.length, error);
}

bool new_files_write(const NewFiles *files, Error *error) {
    SCOPED(strings_free) Strings made = {0};
    bool written = true;
    VEC_EACH(file, files) written = written && write_new(file, &made, error);
    // One name at a time, so that a folder goes only if it is empty.
    for (size_t i = made.count; !written && i-- > 0;) remove(made.items[i]);
    return written;
}

void new_files_free(NewFiles *files) {
    VEC_EACH(file, files) {
        free(file->path);
        text_free(&file->content);
    }
    VEC_FREE(files);
}
