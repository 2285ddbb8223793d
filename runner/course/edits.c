#include <string.h>

#include "runner/course/attempt.h"

typedef struct {
    char *const *items;
    size_t count;
} Span;

// Unlike strings_split, this keeps empty lines.
static Strings lines_of(const char *text) {
    Strings lines = {0};
    while (*text) {
        size_t length = strcspn(text, "\n");
        strings_addf(&lines, "%.*s", (int)length, text);
        text += length + (text[length] == '\n');
    }
    return lines;
}

static bool is_gap(const char *line) {
    return strcmp(line + strspn(line, " \t"), "...") == 0;
}

static bool fits_at(Span run, const Strings *lines, size_t start) {
    for (size_t i = 0; i < run.count; i++)
        if (start + i >= lines->count || strcmp(run.items[i], lines->items[start + i]) != 0) return false;
    return true;
}

// Whether the pattern fits the lines from `start`, and where it then ends. The run after a gap takes the first place
// that it fits, which leaves the most for the rest.
static bool fits(Span pattern, const Strings *lines, size_t start, size_t *end) {
    for (size_t first = 0; first < pattern.count;) {
        Span run = {pattern.items + first, 0};
        while (first + run.count < pattern.count && !is_gap(run.items[run.count])) run.count++;
        while (!fits_at(run, lines, start))
            if (first == 0 || ++start >= lines->count) return false;
        start += run.count;
        first += run.count + 1;
    }
    *end = start;
    return true;
}

static void add_lines(Text *text, char *const *lines, size_t from, size_t to) {
    for (size_t i = from; i < to; i++) text_addf(text, "%s\n", lines[i]);
}

static bool replace(Span pattern, Span replacement, Text *source, Error *error) {
    if (!pattern.count || is_gap(pattern.items[0])) return error_set(error, "start with a line that is to be replaced");
    SCOPED(strings_free) Strings lines = lines_of(text_string(source));
    size_t places = 0, start = 0, end = 0;
    for (size_t i = 0; i < lines.count; i++) {
        if (!fits(pattern, &lines, i, &end)) continue;
        start = i;
        places++;
    }
    if (!places) return error_set(error, "these lines are not in the file that is being edited");
    if (places > 1) return error_set(error, "these lines match in %zu places; give more of them", places);
    text_truncate(source, 0);
    add_lines(source, lines.items, 0, start);
    add_lines(source, replacement.items, 0, replacement.count);
    add_lines(source, lines.items, end, lines.count);
    return true;
}

static size_t next_marker(const Strings *lines, size_t from) {
    while (from < lines->count && !string_starts_with(lines->items[from], "@@ ")) from++;
    return from;
}

bool edits_apply(const char *edits, Text *source, Error *error) {
    SCOPED(strings_free) Strings lines = lines_of(edits);
    size_t start = next_marker(&lines, 0);
    bool valid = start < lines.count || error_set(error, "1: there is no `@@ replace` line");
    while (valid && start < lines.count) {
        size_t middle = next_marker(&lines, start + 1), end = next_marker(&lines, middle + 1);
        if (strcmp(lines.items[start], "@@ replace") != 0 || middle >= lines.count ||
            strcmp(lines.items[middle], "@@ with") != 0)
            valid = error_set(error, "expected `@@ replace`, some lines, and `@@ with`");
        else
            valid = replace((Span){lines.items + start + 1, middle - start - 1},
                            (Span){lines.items + middle + 1, end - middle - 1}, source, error);
        if (!valid) error_format(error, "%zu: %s", start + 1, error->message);
        start = end;
    }
    return valid;
}
