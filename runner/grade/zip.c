#include "runner/grade/zip.h"

#include <archive_entry.h>
#include <time.h>
#include <unistd.h>

enum { FILE_LIMIT = 256 << 20 };

static la_ssize_t keep_bytes(struct archive *archive, void *context, const void *bytes, size_t length) {
    (void)archive;
    text_add_bytes(context, bytes, length);
    return (la_ssize_t)length;
}

static void note_status(Zip *zip, la_ssize_t status) {
    if (zip->failed || status >= ARCHIVE_WARN) return;
    zip->failed = true;
    error_format(&zip->error, "cannot make the zip: %s", archive_error_string(zip->archive));
}

void zip_start(Zip *zip) {
    *zip = (Zip){.archive = archive_write_new()};
    archive_write_set_format_zip(zip->archive);
    archive_write_set_bytes_in_last_block(zip->archive, 1);
    note_status(zip, archive_write_open(zip->archive, &zip->bytes, NULL, keep_bytes, NULL));
}

void zip_add(Zip *zip, const char *name, const Text *content, bool executable) {
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, name);
    archive_entry_set_mode(entry, AE_IFREG | (executable ? 0755 : 0644));
    archive_entry_set_size(entry, (la_int64_t)content->length);
    archive_entry_set_mtime(entry, time(NULL), 0);
    note_status(zip, archive_write_header(zip->archive, entry));
    if (content->length) note_status(zip, archive_write_data(zip->archive, content->data, content->length));
    archive_entry_free(entry);
}

void zip_add_path(Zip *zip, const char *name, const char *path) {
    if (zip->failed || !path_exists(path)) return;
    SCOPED(text_free) Text content = {0};
    SCOPED(strings_free) Strings children = {0};
    bool is_folder = path_is_folder(path);
    zip->failed =
        is_folder ? !folder_list(path, &children, &zip->error) : !file_read(path, FILE_LIMIT, &content, &zip->error);
    if (!is_folder) zip_add(zip, name, &content, access(path, X_OK) == 0);
    VEC_EACH(child, &children) {
        SCOPED_FREE char *child_name = path_join(name, *child), *child_path = path_join(path, *child);
        zip_add_path(zip, child_name, child_path);
    }
}

bool zip_finish(Zip *zip, const char *path, Error *error) {
    note_status(zip, archive_write_close(zip->archive));
    archive_write_free(zip->archive);
    if (zip->failed) *error = zip->error;
    bool written = !zip->failed && file_write(path, zip->bytes.data, zip->bytes.length, error);
    text_free(&zip->bytes);
    return written;
}
