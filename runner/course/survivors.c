#include "runner/course/survivors.h"

#include <string.h>

// A comment is the reason for the mutants below it, as far as a blank line or the next comment.
static bool parse(const char *text, Survivors *survivors, Error *error) {
    SCOPED(text_free) Text reason = {0};
    bool in_comment = false;
    for (int number = 1; *text; number++) {
        const char *end = strchrnul(text, '\n');
        SCOPED_FREE char *line = string_trim(text, (size_t)(end - text));
        text = *end ? end + 1 : end;
        bool comment = string_starts_with(line, "//");
        if (!*line || (comment && !in_comment)) text_truncate(&reason, 0);
        in_comment = comment;
        if (comment) {
            const char *words = line + strspn(line, "/ \t");
            text_addf(&reason, "%s%s", reason.length && *words ? " " : "", words);
        } else if (*line && !strstr(line, " =>")) {
            return error_set(error, "%s:%d: write a `// reason`, or a mutant as `author verify --mutate` prints it",
                             survivors->path, number);
        } else if (*line && !reason.length) {
            return error_set(error, "%s:%d: say why this mutant is right, in a `//` comment just above it",
                             survivors->path, number);
        } else if (*line) {
            VEC_PUSH(&survivors->list, (Survivor){xstrdup(line), xstrdup(reason.data), number});
        }
    }
    return true;
}

bool survivors_load(const Exercise *exercise, const char *attempts, Survivors *survivors, Error *error) {
    *survivors = (Survivors){.path = xasprintf("%s/%s/survivors.txt", attempts, exercise->name)};
    if (!path_exists(survivors->path)) return true;
    SCOPED(text_free) Text text = {0};
    return file_read_text(survivors->path, COURSE_FILE_LIMIT, &text, error) &&
           parse(text_string(&text), survivors, error);
}

const Survivor *survivors_find(const Survivors *survivors, const char *name) {
    VEC_EACH(survivor, &survivors->list) {
        if (string_equal(survivor->name, name)) return survivor;
    }
    return NULL;
}

void survivors_free(Survivors *survivors) {
    VEC_EACH(survivor, &survivors->list) {
        free(survivor->name);
        free(survivor->reason);
    }
    VEC_FREE(&survivors->list);
    free(survivors->path);
}
