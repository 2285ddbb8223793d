#include "runner/course/sections.h"

#include <string.h>

#include "base/text.h"

static void close_section(Sections *sections, const char *start, const char *end) {
    if (sections->count) VEC_LAST(sections).body = string_trim(start, (size_t)(end - start));
}

void sections_split(const char *markdown, Sections *sections) {
    const char *line = markdown, *body = markdown;
    bool fenced = false;
    for (int number = 1; *line; number++) {
        const char *end = strchrnul(line, '\n'), *next = *end ? end + 1 : end;
        const char *start = line + strspn(line, " ");
        if (string_starts_with(start, "```") || string_starts_with(start, "~~~")) fenced = !fenced;
        if (!fenced && string_starts_with(line, "## ")) {
            close_section(sections, body, line);
            VEC_PUSH(sections, (Section){.heading = string_trim(line + 2, (size_t)(end - line - 2)), .line = number});
            body = next;
        }
        line = next;
    }
    close_section(sections, body, line);
}

void sections_free(Sections *sections) {
    VEC_EACH(section, sections) {
        free(section->heading);
        free(section->body);
    }
    VEC_FREE(sections);
}
