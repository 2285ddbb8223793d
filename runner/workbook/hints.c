#include "runner/workbook/hints.h"

#include "runner/workbook/history.h"
#include "runner/workbook/lab.h"

// The store knows a hint by its heading in hints.md. The text is NULL if the course no longer has it.
static Hint hint_called(const Exercise *exercise, const char *key) {
    Hint hint = {.number = (int)strtol(key, NULL, 10), .code = finding_code_parse(key)};
    bool numbered = hint.number > 0 && (size_t)hint.number <= exercise->hints.count;
    hint.text = numbered ? exercise->hints.items[hint.number - 1] : exercise->finding_hints[hint.code];
    return hint;
}

static bool read_keys(Workbook *workbook, const Exercise *exercise, Strings *keys, Error *error) {
    database_begin(workbook->store, DATABASE_READ);
    store_hints(workbook->store, exercise->name, keys);
    return database_end(workbook->store, error);
}

bool hints_seen(Workbook *workbook, const Exercise *exercise, Hints *seen, Error *error) {
    SCOPED(strings_free) Strings keys = {0};
    bool read = read_keys(workbook, exercise, &keys, error);
    VEC_EACH(key, &keys) {
        Hint hint = hint_called(exercise, *key);
        if (hint.text) VEC_PUSH(seen, hint);
    }
    return read;
}

static char *next_key(Workbook *workbook, const Exercise *exercise, const Strings *seen, bool *held) {
    SCOPED(report_free) Report report = {0};
    SCOPED(strings_free) Strings wanted = {0};
    history_last_report(workbook, exercise, NULL, &report);
    VEC_EACH(finding, &report.findings) {
        if (exercise->finding_hints[finding->code]) strings_add(&wanted, finding_name(finding));
    }
    for (size_t i = 0; i < exercise->hints.count; i++) strings_addf(&wanted, "%zu", i + 1);
    VEC_EACH(key, &wanted) {
        if (strings_contain(seen, *key)) continue;
        *held = !lab_allows_hint(workbook, exercise, (int)strtol(*key, NULL, 10));
        if (!*held) return xstrdup(*key);
    }
    return NULL;
}

bool hints_reveal(Workbook *workbook, const Exercise *exercise, Hints *seen, bool *revealed, Error *error) {
    SCOPED(strings_free) Strings keys = {0};
    bool done = read_keys(workbook, exercise, &keys, error), held = false;
    SCOPED_FREE char *key = done ? next_key(workbook, exercise, &keys, &held) : NULL;
    *revealed = key != NULL;
    if (key) {
        database_begin(workbook->store, DATABASE_WRITE);
        store_add_hint(workbook->store, exercise->name, key);
        done = workbook_commit(workbook, error);
    }
    return done && hints_seen(workbook, exercise, seen, error) &&
           (!held || error_set(error, "the instructor has not released %s for %s",
                               seen->count ? "another hint" : "a hint", exercise->name));
}
