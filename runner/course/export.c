#include "runner/course/export.h"

#include <ctype.h>
#include <string.h>

enum { LARGEST_FILE = 256 << 20 };

typedef struct {
    const Course *course;
    const char *destination;
    Export *export;
    Error *error;
} Exporter;

typedef enum { MARKER_NONE, MARKER_BEGIN, MARKER_END, MARKER_UNCLEAR } Marker;

static bool ends_with_any(const char *name, const char *const *endings) {
    while (*endings && !string_ends_with(name, *endings)) endings++;
    return *endings != NULL;
}

static bool is_source(const char *name) {
    return ends_with_any(name, (const char *[]){".cu", ".cuh", ".h", ".hpp", ".c", ".cpp", ".inc", ".def", NULL});
}

// An editor's or a merge's old copy of a file would give away what is cut from the file itself.
static bool is_leftover(const char *name) {
    return ends_with_any(name, (const char *[]){"~", "#", ".bak", ".orig", ".rej", ".swp", ".tmp", NULL});
}

// Case and spaces do not matter, since a marker that went unnoticed would give cases away.
static Marker marker_in(const char *line) {
    SCOPED(text_free) Text squeezed = {0};
    for (; *line; line++)
        if (!isspace((unsigned char)*line)) text_add_char(&squeezed, (char)tolower((unsigned char)*line));
    const char *words = text_string(&squeezed);
    return string_equal(words, "//grading-only:begin") ? MARKER_BEGIN
           : string_equal(words, "//grading-only:end") ? MARKER_END
           : strstr(words, "grading-only:")            ? MARKER_UNCLEAR
                                                       : MARKER_NONE;
}

static bool has_grading_only_case(const char *line) {
    const char *comment = strstr(line, "//");
    // Two slashes after a quote may be in a case's name.
    if (comment && memchr(line, '"', (size_t)(comment - line))) comment = NULL;
    for (const char *at = line; (at = strstr(at, "grading_only")) && (!comment || at < comment); at++)
        if (at == line || (at[-1] != '_' && !isalnum((unsigned char)at[-1]))) return true;
    return false;
}

// NULL when the line may stand where it does.
static const char *objection_to(const char *line, Marker marker, bool in_passage) {
    if (marker == MARKER_UNCLEAR)
        return "a marker is `// grading-only: begin` or `// grading-only: end`, on a line of its own";
    if (marker == MARKER_BEGIN && in_passage) return "a grading-only passage begins before the last one has ended";
    if (marker == MARKER_END && !in_passage) return "no `// grading-only: begin` comes before this end";
    if (!in_passage && has_grading_only_case(line))
        return "students would see this grading-only case; "
               "put it between the lines `// grading-only: begin` and `// grading-only: end`";
    return NULL;
}

static bool copy_source(const Exporter *exporter, const char *path, Text *copy) {
    SCOPED(text_free) Text source = {0};
    if (!file_read_source(path, LARGEST_FILE, &source, exporter->error)) return false;
    int number = 0, begun_at = 0;
    for (char *rest = source.data; rest && *rest;) {
        const char *line = strsep(&rest, "\n");
        Marker marker = marker_in(line);
        number++;
        const char *objection = objection_to(line, marker, begun_at != 0);
        if (objection) return error_set(exporter->error, "%s:%d: %s", path, number, objection);
        if (marker == MARKER_NONE && !begun_at) text_addf(copy, "%s\n", line);
        if (marker != MARKER_NONE) begun_at = marker == MARKER_BEGIN ? number : 0;
        exporter->export->passages_removed += marker == MARKER_END;
    }
    return !begun_at ||
           error_set(exporter->error, "%s:%d: no `// grading-only: end` follows this begin", path, begun_at);
}

// A checker can include a file of any name. Only prose may speak of the markers and mean nothing by it.
static bool may_hold_passages(const char *path, const Text *content) {
    return is_source(path) || (!string_ends_with(path, ".md") && strcasestr(text_string(content), "grading-only"));
}

static bool copy_file(const Exporter *exporter, const char *path) {
    if (!path_is_file(path))
        return error_set(exporter->error, "%s: this file is missing, or is not a plain file", path);
    const char *within = path + strlen(exporter->course->root);
    Text *copy = new_files_add(&exporter->export->files, "%s%s", exporter->destination, within);
    if (!file_read(path, LARGEST_FILE, copy, exporter->error)) return false;
    if (!may_hold_passages(path, copy)) return true;
    text_truncate(copy, 0);
    return copy_source(exporter, path, copy);
}

// Leaves out .cu files, so that an unfinished checker or a worked starter goes nowhere by accident.
static bool copy_companions(const Exporter *exporter, const char *folder, bool with_subfolders) {
    SCOPED(strings_free) Strings names = {0};
    bool copied = folder_list(folder, &names, exporter->error);
    VEC_EACH(name, &names) {
        if (!copied || is_leftover(*name) || strstr(*name, ".cu.") || string_ends_with(*name, ".cu")) continue;
        SCOPED_FREE char *path = path_join(folder, *name);
        if (!path_is_folder(path))
            copied = copy_file(exporter, path);
        else if (with_subfolders)
            copied = copy_companions(exporter, path, true);
    }
    return copied;
}

static bool copy_beside(const Exporter *exporter, const char *path, bool with_subfolders) {
    SCOPED_FREE char *folder = path_folder(path);
    return copy_companions(exporter, folder, with_subfolders);
}

static bool copy_chapter(const Exporter *exporter, const Exercise *first) {
    SCOPED_FREE char *settings =
        xasprintf("%s/exercises/%s/chapter.ini", exporter->course->root, first->chapter->folder);
    return copy_beside(exporter, settings, false) && copy_beside(exporter, first->checker_path, true);
}

static bool is_chapter(const Course *course, const char *folder) {
    VEC_EACH(chapter, &course->chapters) {
        if (string_equal(chapter->folder, folder)) return true;
    }
    return false;
}

// What checkers share: all of kernels/ but its chapters, and the support library that comes with warpbook.
static bool copy_shared(const Exporter *exporter) {
    SCOPED_FREE char *kernels = path_join(exporter->course->root, "kernels");
    SCOPED(strings_free) Strings names = {0};
    bool copied = copy_companions(exporter, kernels, false) && folder_list(kernels, &names, exporter->error);
    VEC_EACH(name, &names) {
        SCOPED_FREE char *path = path_join(kernels, *name), *library = path_join(path, "checker.h");
        if (copied && path_is_folder(path) && !is_chapter(exporter->course, *name) && !path_exists(library))
            copied = copy_companions(exporter, path, true);
    }
    return copied;
}

bool export_plan(const Course *course, const Strings *names, const char *destination, Export *export, Error *error) {
    *export = (Export){0};
    const Exporter exporter = {course, destination, export, error};
    const Chapter *chapter = NULL;
    VEC_EACH(exercise, &course->exercises) {
        if (names->count && !strings_contain(names, exercise->name)) continue;
        if (!copy_file(&exporter, exercise->starter_path) || !copy_file(&exporter, exercise->checker_path) ||
            !copy_beside(&exporter, exercise->starter_path, true))
            return false;
        if (exercise->chapter != chapter && !copy_chapter(&exporter, exercise)) return false;
        chapter = exercise->chapter;
        export->exercises++;
    }
    return copy_shared(&exporter);
}

// The nearest folder at or above this path that exists, with links resolved and a slash at its end.
static char *existing_part(const char *path) {
    SCOPED_FREE char *part = path_absolute(path), *parent = path_folder(part);
    return path_exists(part) ? path_join(part, "") : existing_part(parent);
}

static bool is_inside(const Course *course, const char *path, const char *subfolder) {
    SCOPED_FREE char *outer = xasprintf("%s/%s/", course->root, subfolder), *inner = existing_part(path);
    return string_starts_with(inner, outer);
}

bool export_accepts(const Course *course, const char *destination, Error *error) {
    if (!*destination) return error_set(error, "the folder's name is empty");
    if (is_inside(course, destination, "exercises") || is_inside(course, destination, "kernels"))
        return error_set(error, "%s is inside what is to be copied; choose a folder elsewhere", destination);
    return !path_exists(destination) || folder_is_empty(destination) ||
           error_set(error, "%s exists and is not an empty folder; remove it, or choose another", destination);
}
