#include "runner/grade/bundle.h"

#include <string.h>

#include "runner/data/fields.h"
#include "runner/grade/intake/names.h"
#include "runner/grade/intake/unpack.h"
#include "runner/grade/zip.h"

bool bundle_write(const Workbook *workbook, const Exercises *exercises, const char *student, const char *path,
                  Error *error) {
    Zip zip;
    zip_start(&zip);
    json_t *files = json_array();
    VEC_EACH(exercise, exercises) {
        SCOPED(text_free) Text source = {0};
        SCOPED_FREE char *name = xasprintf("%s.cu", (*exercise)->name);
        zip.failed = zip.failed || !workbook_read(workbook, *exercise, &source, &zip.error);
        zip_add(&zip, name, &source, false);
        json_array_append_new(files, json_pack("{ss ss}", "name", (*exercise)->name, "file", name));
    }
    json_auto_t *manifest = json_pack("{si ss so so}", "format", BUNDLE_FORMAT, "warpbook", WARPBOOK_VERSION, "student",
                                      json_from_string(student), "exercises", files);
    SCOPED_FREE char *dumped = json_dumps(manifest, JSON_INDENT(2));
    SCOPED(text_free) Text text = {0};
    text_addf(&text, "%s\n", dumped);
    zip_add(&zip, BUNDLE_MANIFEST, &text, false);
    return zip_finish(&zip, path, error);
}

char *bundle_usual_name(const char *student) {
    SCOPED_FREE char *stem = name_for_file(student);
    // Canvas numbers a resubmission before the last dot, so there is only one.
    for (char *dot = stem; (dot = strchr(dot, '.'));) *dot = '-';
    return xasprintf("%s.zip", stem);
}
