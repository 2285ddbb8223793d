#include "runner/grade/intake/copies.h"

#include <ctype.h>
#include <string.h>

// A run is so many words or tokens in a row. With fewer new runs than the least, a match proves nothing.
enum { COMMENT_RUN = 5, CODE_RUN = 8, LEAST_COMMENT_RUNS = 4, LEAST_CODE_RUNS = 100 };
static const double COPIED_COMMENTS = 0.5, COPIED_CODE = 0.9;

typedef struct {
    uint64_t recent[CODE_RUN];
    size_t count, length;
    Map *runs;
} TokenWindow;

static void slide(TokenWindow *window, const char *token, size_t length) {
    window->recent[window->count++ % window->length] = hash_bytes(token, length);
    if (window->count < window->length) return;
    uint64_t hash = 0;
    for (size_t i = 0; i < window->length; i++)
        hash = hash_mix(hash, window->recent[(window->count + i) % window->length]);
    map_at(window->runs, hash);
}

static size_t word_length(const char *text) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_') length++;
    return length;
}

static Original find_runs(const Text *source) {
    Original runs = {0};
    TokenWindow words = {.length = COMMENT_RUN, .runs = &runs.comments},
                tokens = {.length = CODE_RUN, .runs = &runs.code};
    const char *closer = NULL; // of the comment that we are in
    size_t step = 0;
    for (const char *at = text_string(source); *at; at += step) {
        size_t word = word_length(at);
        step = word ? word : 1;
        if (closer && string_starts_with(at, closer)) {
            step = strlen(closer);
            closer = NULL;
        } else if (closer) {
            if (word) slide(&words, at, word);
        } else if (at[0] == '/' && (at[1] == '/' || at[1] == '*')) {
            closer = at[1] == '/' ? "\n" : "*/";
            step = 2;
        } else if (!isspace((unsigned char)*at)) {
            slide(&tokens, at, step);
        }
    }
    return runs;
}

static void add_new_runs(Map *into, const Map *runs, const Map *known) {
    for (size_t i = 0; i < runs->capacity; i++) {
        if (runs->entries[i].used && !map_find(known, runs->entries[i].key)) map_at(into, runs->entries[i].key);
    }
}

void original_learn(Original *original, const Text *starter, const Text *solution) {
    SCOPED(original_free) Original given = find_runs(starter), all = find_runs(solution);
    *original = (Original){0};
    add_new_runs(&original->comments, &all.comments, &given.comments);
    add_new_runs(&original->code, &all.code, &given.code);
}

static bool shares(const Map *wanted, const Map *runs, size_t least, double share) {
    SCOPED(map_free) Map absent = {0};
    add_new_runs(&absent, wanted, runs);
    double found = (double)(wanted->count - absent.count);
    return wanted->count >= least && found >= share * (double)wanted->count;
}

const char *original_compare(const Original *original, const Text *source) {
    SCOPED(original_free) Original runs = find_runs(source);
    bool comments = shares(&original->comments, &runs.comments, LEAST_COMMENT_RUNS, COPIED_COMMENTS);
    bool code = shares(&original->code, &runs.code, LEAST_CODE_RUNS, COPIED_CODE);
    if (comments) return code ? "it has the solution's code and comments" : "it has the solution's comments";
    return code ? "it has the solution's code" : NULL;
}

void original_free(Original *original) {
    map_free(&original->comments);
    map_free(&original->code);
}
