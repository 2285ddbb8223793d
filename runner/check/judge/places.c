#include "runner/check/judge/places.h"

#include <string.h>

#include "runner/data/fields.h"

enum { LONGEST_EXCERPT = 200 };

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

void places_find_lines(const Text *source, LineStarts *starts) {
    for (const char *start = text_string(source); start; start = strchr(start, '\n')) {
        start += starts->count > 0;
        VEC_PUSH(starts, start + strspn(start, " \t"));
    }
}

static char *excerpt_of(const LineStarts *starts, int line) {
    if (line < 1 || (size_t)line > starts->count) return NULL;
    const char *start = starts->items[line - 1];
    size_t length = 0;
    while (length <= LONGEST_EXCERPT && start[length] && start[length] != '\n') length++;
    if (length <= LONGEST_EXCERPT) return length ? string_trim(start, length) : NULL;
    for (length = LONGEST_EXCERPT; length && (start[length] & 0xc0) == 0x80;) length--;
    return xasprintf("%.*s...", (int)length, start);
}

static void resolve(const Check *check, char **file, int line, char **excerpt) {
    if (!*file || !places_is_learners(check, *file)) return;
    const char *inside = inside_build(*file), *given = check->request->file;
    char *shown = NULL;
    free(*excerpt);
    *excerpt = NULL;
    if (strcmp(inside, check->name) == 0) {
        shown = xstrdup(given);
        *excerpt = excerpt_of(&check->line_starts, line);
    } else {
        shown = xasprintf("%.*s%s", (int)(path_name(given) - given), given, inside + strlen(PIECE_HERE "/"));
        Text header = {0};
        LineStarts starts = {0};
        Error ignored;
        // A sandboxed program must not be able to have us quote a file for it.
        if (!check->request->confine && path_is_file(shown) &&
            file_read_text(shown, CHECK_SOURCE_LIMIT, &header, &ignored))
            places_find_lines(&header, &starts);
        *excerpt = excerpt_of(&starts, line);
        VEC_FREE(&starts);
        text_free(&header);
    }
    free(*file);
    *file = shown;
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
