#include "runner/grade/intake/unpack.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "base/utf8.h"
#include "runner/build/submission.h"
#include "runner/data/fields.h"
#include "runner/grade/intake/names.h"

enum { BLOCK_BYTES = 1 << 16, LONGEST_PATH = 1024, CLASS_FILES = 1000000, CLASS_MIB = 64 << 10 };

#define MIB(count) ((int64_t)(count) << 20)
#define BY_HAND "Unpack the .cu files, and grade them with --student"
#define NOT_A_FILE "it is a link or a device, not a file"

typedef struct {
    int64_t most_bytes, most_source_bytes, most_files;
    int64_t bytes, source_bytes, files;
} Quota;

typedef struct {
    Database *grades;
    DownloadItems *items;
    int depth;
    Quota *quota; // of the student's archive that is being read, or NULL outside one
} Walk;

static void walk_archive(Walk walk, const char *path, const Text *bytes, const char *file);

static void add_item(const Walk *walk, const char *path, int64_t source, const char *problem) {
    VEC_PUSH(walk->items, (DownloadItem){xstrdup(path), source, string_copy(problem)});
}

static bool is_wanted(const char *path) {
    return name_is_source(path) || !strcmp(path_name(path), BUNDLE_MANIFEST);
}

static bool is_newer_bundle(const char *path, const Text *bytes) {
    json_auto_t *manifest = strcmp(path_name(path), BUNDLE_MANIFEST) ? NULL : json_loads(text_string(bytes), 0, NULL);
    return field_count(manifest, "format") > BUNDLE_FORMAT;
}

// `bytes` may go past the limit, to show that the file does.
static void take_text(const Walk *walk, const char *path, Text *bytes) {
    Error error;
    if (bytes->length > SOURCE_FILE_LIMIT)
        error_format(&error, "it is larger than the limit of %d MiB. Ask for a shorter file", SOURCE_FILE_LIMIT >> 20);
    bool usable = bytes->length <= SOURCE_FILE_LIMIT && file_decode_source(bytes, &error);
    const char *problem = usable ? NULL : error.message;
    if (usable && is_newer_bundle(path, bytes)) problem = "a newer warpbook made it; update warpbook to read all of it";
    add_item(walk, path, usable ? store_add_source(walk->grades, bytes) : 0, problem);
}

// A name that is not UTF-8 comes from a zip made on Windows, and the format says that it is then code page 437.
// libarchive's hdrcharset would also apply that to the UTF-8 names that macOS writes without marking them.
static char *decode_name(const char *name) {
    Text decoded = {0};
    text_add(&decoded, name);
    if (!utf8_is_valid(decoded.data, decoded.length)) text_convert_to_utf8(&decoded, "CP437");
    return text_take(&decoded);
}

// Adds the parts of an entry's name to `path`. False for litter.
static bool add_parts(Text *path, const char *name, bool *escapes) {
    SCOPED_FREE char *decoded = decode_name(name);
    SCOPED(strings_free) Strings parts = {0};
    strings_split(&parts, decoded, "/\\");
    *escapes = name[0] == '/' || strings_contain(&parts, "..");
    bool litter = false;
    VEC_EACH(part, &parts) {
        if (!strcmp(*part, ".")) continue;
        litter |= name_is_litter(*part);
        text_addf(path, "%s%s", path->length ? "/" : "", *part);
    }
    return !litter;
}

// Reads until the entry ends or is longer than `limit`.
static bool read_entry(struct archive *archive, size_t limit, Text *bytes) {
    char block[BLOCK_BYTES];
    la_ssize_t count = 0;
    while (bytes->length <= limit && (count = archive_read_data(archive, block, sizeof block)) > 0)
        text_add_bytes(bytes, block, (size_t)count);
    return count >= 0;
}

static const char *failure_of(struct archive *archive) {
    const char *words = archive_error_string(archive);
    return words ? words : "it is damaged";
}

static void refuse_large_archive(const Walk *walk, const char *path) {
    Error error;
    error_format(&error, "it is larger than the limit of %d MiB. " BY_HAND, UNPACK_ARCHIVE_MIB);
    add_item(walk, path, 0, error.message);
}

// Returns how many bytes it read.
static size_t take_entry(const Walk *walk, struct archive *archive, struct archive_entry *entry, const char *path) {
    bool nested = name_is_archive(path);
    SCOPED(text_free) Text bytes = {0};
    if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry)) {
        add_item(walk, path, 0, NOT_A_FILE);
    } else if (!nested && !is_wanted(path)) {
        add_item(walk, path, 0, NULL);
    } else if (nested && archive_entry_size(entry) > MIB(UNPACK_ARCHIVE_MIB)) {
        refuse_large_archive(walk, path);
    } else if (!read_entry(archive, nested ? MIB(UNPACK_ARCHIVE_MIB) : SOURCE_FILE_LIMIT, &bytes)) {
        Error error;
        error_format(&error, "it cannot be unpacked: %s", failure_of(archive));
        add_item(walk, path, 0, archive_entry_is_encrypted(entry) ? "it is locked with a password" : error.message);
    } else if (nested) {
        walk_archive(*walk, path, &bytes, NULL);
    } else {
        size_t length = bytes.length; // decoding may shorten it
        take_text(walk, path, &bytes);
        return length;
    }
    return bytes.length;
}

static bool is_within(const Quota *quota, Error *error) {
    if (quota->files > quota->most_files)
        return error_set(error, "it holds more than the limit of %" PRId64 " files", quota->most_files);
    if (quota->source_bytes > quota->most_source_bytes)
        return error_set(error, "its .cu files come to more than the limit of %" PRId64 " MiB",
                         quota->most_source_bytes >> 20);
    return quota->bytes <= quota->most_bytes ||
           error_set(error, "its contents are too large for the limit of %" PRId64 " MiB", quota->most_bytes >> 20);
}

static bool read_entries(const Walk *walk, struct archive *archive, const char *folder, Quota *quota, Error *error) {
    struct archive_entry *entry = NULL;
    int status = ARCHIVE_OK;
    while ((status = archive_read_next_header(archive, &entry)) == ARCHIVE_OK || status == ARCHIVE_WARN) {
        // Even skipping an entry can mean inflating it, so its size counts before anything else.
        int64_t stated = archive_entry_size(entry) > 0 ? archive_entry_size(entry) : 0;
        quota->bytes += stated > MIB(CLASS_MIB) ? MIB(CLASS_MIB) + 1 : stated;
        quota->files++;
        if (!is_within(quota, error)) return false;
        const char *name = archive_entry_pathname(entry);
        if (!name || strlen(name) > LONGEST_PATH) {
            add_item(walk, folder, 0, "it holds a file whose name cannot be read");
            continue;
        }
        SCOPED(text_free) Text path = {0};
        text_add(&path, folder);
        bool escapes = false, wanted = add_parts(&path, name, &escapes) && archive_entry_filetype(entry) != AE_IFDIR;
        if (wanted && escapes) {
            error_format(error, "it holds %s, a path that leads out of the archive", name);
            add_item(walk, folder, 0, error->message);
        } else if (wanted) {
            int64_t read = (int64_t)take_entry(walk, archive, entry, text_string(&path));
            if (read > stated) quota->bytes += read - stated;
            if (is_wanted(text_string(&path))) quota->source_bytes += read;
        }
    }
    return status == ARCHIVE_EOF || error_set(error, "it cannot be unpacked: %s", failure_of(archive));
}

// From `file`, or else from `bytes`.
static bool read_archive(const Walk *walk, const char *path, const Text *bytes, const char *file, Quota *quota,
                         Error *error) {
    int (*const supports[])(struct archive *) = {
        archive_read_support_format_zip,   archive_read_support_format_tar,  archive_read_support_format_7zip,
        archive_read_support_format_rar,   archive_read_support_format_rar5, archive_read_support_filter_gzip,
        archive_read_support_filter_bzip2, archive_read_support_filter_xz,   archive_read_support_filter_zstd};
    struct archive *archive = archive_read_new();
    for (size_t i = 0; i < COUNT_OF(supports); i++) supports[i](archive);
    archive_read_set_options(archive, "zip:!mac-ext");
    int status = file ? archive_read_open_filename(archive, file, BLOCK_BYTES)
                      : archive_read_open_memory(archive, text_string(bytes), bytes->length);
    bool whole = status == ARCHIVE_OK ? read_entries(walk, archive, path, quota, error)
                                      : error_set(error, "it cannot be unpacked: %s", failure_of(archive));
    archive_read_free(archive);
    return whole;
}

static void walk_archive(Walk walk, const char *path, const Text *bytes, const char *file) {
    Quota own = {.most_bytes = MIB(UNPACK_CONTENT_MIB),
                 .most_source_bytes = MIB(UNPACK_SOURCES_MIB),
                 .most_files = UNPACK_FILES};
    if (!walk.quota) walk.quota = &own;
    Error error;
    size_t before = walk.items->count;
    if (++walk.depth > UNPACK_DEPTH) {
        error_format(&error, "it passes the limit of %d archives, one inside the other. " BY_HAND, UNPACK_DEPTH);
        add_item(&walk, path, 0, error.message);
    } else if (bytes && bytes->length > MIB(UNPACK_ARCHIVE_MIB)) {
        refuse_large_archive(&walk, path);
    } else if (!read_archive(&walk, path, bytes, file, walk.quota, &error)) {
        if (!is_within(walk.quota, &error))
            error_format(&error, "%s, and the rest was not read. " BY_HAND, error.message);
        add_item(&walk, path, 0, error.message);
    } else if (walk.items->count == before) {
        add_item(&walk, path, 0, NULL);
    }
}

static void walk_file(const Walk *walk, const char *path, const char *file) {
    SCOPED(text_free) Text bytes = {0};
    Error error;
    if (name_is_archive(path))
        walk_archive(*walk, path, NULL, file);
    else if (!is_wanted(path))
        add_item(walk, path, 0, NULL);
    else if (file_read(file, SOURCE_FILE_LIMIT, &bytes, &error) || bytes.length > SOURCE_FILE_LIMIT)
        take_text(walk, path, &bytes);
    else
        add_item(walk, path, 0, error.message);
}

static bool walk_folder(const Walk *walk, const char *path, const char *folder, Error *error) {
    SCOPED(strings_free) Strings names = {0};
    if (!folder_list(folder, &names, error)) return false;
    size_t before = walk->items->count;
    VEC_EACH(name, &names) {
        if (name_is_litter(*name)) continue;
        SCOPED_FREE char *decoded = decode_name(*name), *inner = path_join(path, decoded);
        SCOPED_FREE char *file = path_join(folder, *name);
        struct stat status = {0};
        lstat(file, &status);
        if (S_ISREG(status.st_mode))
            walk_file(walk, inner, file);
        else if (!S_ISDIR(status.st_mode))
            add_item(walk, inner, 0, NOT_A_FILE);
        else if (!walk_folder(walk, inner, file, error))
            add_item(walk, inner, 0, error->message);
    }
    if (walk->items->count == before && path[0]) { // an empty folder may still be a student
        SCOPED_FREE char *empty = xasprintf("%s/", path);
        add_item(walk, empty, 0, NULL);
    }
    return true;
}

// A folder's items stay together: / sorts before any other character.
static int compare_items(const void *left_item, const void *right_item) {
    const DownloadItem *first = left_item, *second = right_item;
    const unsigned char *left = (const unsigned char *)first->path, *right = (const unsigned char *)second->path;
    while (*left && *left == *right) {
        left++;
        right++;
    }
    if (*left == *right) return (first->source > second->source) - (first->source < second->source);
    return (*left == '/' ? 1 : 2 * *left) - (*right == '/' ? 1 : 2 * *right);
}

bool unpack(const char *path, Database *grades, DownloadItems *items, Error *error) {
    if (!path_exists(path)) return error_set(error, "cannot read %s: %s", path, strerror(errno));
    locale_t before = uselocale(names_locale()); // libarchive gives names in the locale's encoding
    Walk walk = {.grades = grades, .items = items};
    Quota class = {.most_bytes = MIB(CLASS_MIB), .most_source_bytes = MIB(CLASS_MIB), .most_files = CLASS_FILES};
    bool read = true;
    if (path_is_folder(path))
        read = walk_folder(&walk, "", path, error);
    else if (name_is_source(path))
        walk_file(&walk, path_name(path), path);
    else if (!read_archive(&walk, "", NULL, path, &class, error))
        read = error_set(error, "cannot use %s: %s. Download it again, or unpack it and name the folder", path,
                         error->message);
    uselocale(before);
    VEC_SORT(items, compare_items);
    return read;
}

void download_items_free(DownloadItems *items) {
    VEC_EACH(item, items) {
        free(item->path);
        free(item->problem);
    }
    VEC_FREE(items);
}
