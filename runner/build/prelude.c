#include "runner/build/prelude.h"

#include <string.h>

enum { TEXT_LIMIT = 16 << 20 };

static const struct {
    const char *text, *macros;
} FILES[] = {[PRELUDE_DEVICE] = {ARTIFACT_DEVICE_TEXT, ARTIFACT_DEVICE_MACROS},
             [PRELUDE_HOST] = {ARTIFACT_HOST_TEXT, ARTIFACT_HOST_MACROS}};

// Where the preprocessor's output has got to.
typedef struct {
    const char *path; // with its quotes
    int path_length;
    const char *flags; // those that say what kind of header it is
    long line;
} Position;

Artifact *prelude_new(const Artifact *artifact) {
    Artifact *prelude = xmalloc(sizeof *prelude);
    *prelude = (Artifact){.kind = ARTIFACT_PRELUDE,
                          .name = xstrdup("prelude.cu"),
                          .relocatable = artifact->relocatable,
                          .untrusted = artifact->untrusted};
    strings_add_all(&prelude->flags, &artifact->flags);
    return prelude;
}

// The lines from the compiler's own definitions up to the source's first. Those before them name the file and folder.
static bool find_headers(const char *output, const char *name, const char **start, const char **end) {
    SCOPED_FREE char *first_line = xasprintf("\n# 1 \"%s\"\n", name);
    const char *built_in = strstr(output, " \"<built-in>\"\n");
    *start = built_in ? memrchr(output, '\n', (size_t)(built_in - output)) : NULL;
    *end = *start ? strstr(*start, first_line) : NULL;
    return *end != NULL;
}

// marker := '#' line '"' path '"' flag*     where 1 enters a file, 3 marks a system header, and 4 one in C
static bool read_marker(const char *line, const char *end, Position *position) {
    const char *open = memchr(line, '"', (size_t)(end - line));
    if (!string_starts_with(line, "# ") || !open) return false;
    const char *close = memrchr(line, '"', (size_t)(end - line));
    size_t rest = (size_t)(end - close);
    const char *flags = memchr(close, '4', rest) ? " 3 4" : memchr(close, '3', rest) ? " 3" : "";
    *position = (Position){open, (int)(close + 1 - open), flags, strtol(line + 1, NULL, 10)};
    return true;
}

// Each macro keeps its place, since compilers go easier on the text of a system header's.
static bool divide(const char *output, const char *name, Text *text, Text *macros) {
    static const char first_header[] = "/cuda_runtime.h\"";
    const char *line = NULL, *last = NULL;
    if (!find_headers(output, name, &line, &last)) return false;
    Position position = {0}, next_macro = {0};
    bool in_headers = false;
    while (line < last) {
        const char *end = strchrnul(++line, '\n');
        bool is_macro = string_starts_with(line, "#define ") || string_starts_with(line, "#undef ");
        text_add_char(text, '\n');
        if (!is_macro) text_add_bytes(text, line, (size_t)(end - line));
        if (is_macro && in_headers) {
            if (position.path != next_macro.path || position.line != next_macro.line)
                text_addf(macros, "# %ld %.*s%s\n", position.line, position.path_length, position.path, position.flags);
            text_addf(macros, "%.*s\n", (int)(end - line), line);
            next_macro = position;
            next_macro.line++;
        }
        if (read_marker(line, end, &position))
            in_headers |= memmem(line, (size_t)(end - line), first_header, strlen(first_header)) != NULL;
        else
            position.line++;
        line = end;
    }
    return macros->length > 0;
}

// Whether all that the header leaves behind in the preprocessor shows as #define and #undef.
static bool leaves_only_macros(const char *path) {
    SCOPED(text_free) Text header = {0};
    if (!file_read(path, TEXT_LIMIT, &header, IGNORE_ERROR)) return false;
    const char *source = text_string(&header);
    return !strstr(source, "pragma once") && !strstr(source, "pop_macro") && !strstr(source, "__COUNTER__");
}

static bool can_be_repeated(const char *text) {
    static const char entry[] = "\n# 1 \"/";
    SCOPED(strings_free) Strings seen = {0};
    for (const char *marker = text; (marker = strstr(marker, entry)); marker++) {
        const char *start = marker + strlen(entry) - 1;
        SCOPED_FREE char *path = xstrndup(start, strcspn(start, "\""));
        if (strings_contain(&seen, path)) continue;
        if (!leaves_only_macros(path)) return false;
        strings_add(&seen, path);
    }
    return true;
}

// The kept text begins with the options that made it.
bool prelude_keep(const Artifact *prelude, PreludePass pass, const char *options, const char *path) {
    SCOPED(text_free) Text output = {0}, text = {0}, macros = {0};
    text_add(&text, options);
    return file_read(path, TEXT_LIMIT, &output, IGNORE_ERROR) &&
           divide(text_string(&output), prelude->name, &text, &macros) && can_be_repeated(text_string(&text)) &&
           artifact_write(prelude, FILES[pass].text, &text, IGNORE_ERROR) &&
           artifact_write(prelude, FILES[pass].macros, &macros, IGNORE_ERROR);
}

bool prelude_copy_macros(const Artifact *prelude, PreludePass pass, const char *path, Error *error) {
    SCOPED_FREE char *kept = artifact_file(prelude, FILES[pass].macros);
    SCOPED(text_free) Text macros = {0};
    return file_read(kept, TEXT_LIMIT, &macros, error) && file_write_scratch(path, macros.data, macros.length, error);
}

bool prelude_insert(const Artifact *prelude, PreludePass pass, const char *options, const char *name,
                    const char *path) {
    SCOPED(text_free) Text output = {0}, kept = {0}, whole = {0};
    const char *start = NULL, *end = NULL;
    if (!file_read(path, TEXT_LIMIT, &output, IGNORE_ERROR) || !find_headers(text_string(&output), name, &start, &end))
        return false;
    size_t length = strlen(options);
    if (!artifact_read(prelude, FILES[pass].text, &kept) || !string_starts_with(text_string(&kept), options) ||
        kept.data[length] != '\n')
        return false;
    text_add_bytes(&whole, output.data, (size_t)(start - output.data));
    text_add_bytes(&whole, kept.data + length, kept.length - length);
    text_add_bytes(&whole, end, output.length - (size_t)(end - output.data));
    return file_write_scratch(path, whole.data, whole.length, IGNORE_ERROR);
}
