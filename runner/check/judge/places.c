#include "runner/check/judge/places.h"

#include <string.h>

#include "runner/data/fields.h"

static const char *inside_build(const char *file) {
    const char *folder = strstr(file, "/" CACHE_SCRATCH_PREFIX), *slash = folder ? strchr(folder + 1, '/') : NULL;
    if (slash) file = slash + 1;
    while (string_starts_with(file, "./")) file += 2;
    return file;
}

bool places_is_learners(const Check *check, const char *file) {
    file = inside_build(file);
    return strcmp(file, check->name) == 0 || string_starts_with(file, PIECE_HERE "/");
}

static char *excerpt_from_disk(const char *path, int line) {
    Submission given = {0}, decoded = {0};
    Findings ignored = {0};
    bool read = path_is_file(path) && submission_read(&given, path, &(Error){0}) &&
                submission_decode(&given, &decoded, &ignored);
    char *excerpt = read ? source_file_excerpt(submission_main(&decoded), line) : NULL;
    findings_free(&ignored);
    submission_free(&decoded);
    submission_free(&given);
    return excerpt;
}

static void resolve(const Check *check, char **file, int line, char **excerpt) {
    if (!*file || !places_is_learners(check, *file)) return;
    const Submission *submission = &check->submission;
    const char *inside = inside_build(*file);
    const char *name =
        !strcmp(inside, check->name) ? submission_main(submission)->name : inside + strlen(PIECE_HERE "/");
    const SourceFile *source = submission_find(submission, name);
    char *path = submission_path(submission, name);
    free(*excerpt);
    *excerpt = source ? source_file_excerpt(source, line) : NULL;
    // A sandboxed program must not be able to have us quote a file for it.
    if (!source && check_reads_folder(check)) *excerpt = excerpt_from_disk(path, line);
    free(*file);
    *file = path;
}

void places_resolve(const Check *check, Findings *findings) {
    VEC_EACH(finding, findings) {
        resolve(check, &finding->file, finding->line, &finding->excerpt);
        VEC_EACH(related, &finding->related) resolve(check, &related->file, related->line, &related->excerpt);
    }
}

void places_resolve_record(const Check *check, json_t *record) {
    JSON_EACH(item, record) places_resolve_record(check, item);
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(record, key, value) places_resolve_record(check, value);
    char *file = field_copy(record, "file"), *excerpt = NULL;
    if (!file) return;
    resolve(check, &file, field_count(record, "line"), &excerpt);
    json_object_set_new(record, "file", json_from_string(file));
    if (excerpt) json_object_set_new(record, "excerpt", json_from_string(excerpt));
    free(excerpt);
    free(file);
}
