#include "runner/course/explain.h"

#include <string.h>

#include "base/nearest.h"
#include "protocol/codes.h"
#include "runner/course/course.h"
#include "runner/course/sections.h"
#include "runner/os/files/install.h"

static void refuse_code(const char *code, Error *error) {
    Nearest nearest = {.typed = code};
    for (FindingCode known = FINDING_NONE + 1; known < FINDING_CODE_COUNT; known++)
        nearest_offer(&nearest, finding_code_name(known));
    if (nearest.best)
        error_format(error, "there is no finding code '%s'; did you mean '%s'?", code, nearest.best);
    else
        error_format(error, "there is no finding code '%s'; `warpbook explain` lists them", code);
}

char *explain_finding(const char *code, Error *error) {
    if (!finding_code_parse(code)) {
        refuse_code(code, error);
        return NULL;
    }
    const char *path = install_data_path("docs/findings.md");
    SCOPED(text_free) Text page = {0};
    if (!file_read_text(path, COURSE_FILE_LIMIT, &page, error)) return NULL;
    SCOPED(sections_free) Sections sections = {0};
    sections_split(text_string(&page), &sections);
    VEC_EACH(section, &sections) {
        if (strcmp(section->heading, code) == 0) return xstrdup(section->body);
    }
    error_format(error, "%s has no section on %s; install warpbook again", path, code);
    return NULL;
}
