#include "runner/workbook/health.h"

#include "runner/workbook/workbook.h"

static bool add(Diagnoses *diagnoses, const char *name, Health health, const char *detail) {
    VEC_PUSH(diagnoses, (Diagnosis){name, health, xstrdup(detail)});
    return health != HEALTH_PROBLEM;
}

static void add_course(Diagnoses *diagnoses, const Course *course) {
    size_t count = course->exercises.count;
    char *detail = xasprintf("%zu exercise%s in %s", count, plural(count), course->root);
    VEC_PUSH(diagnoses, (Diagnosis){"course", HEALTH_OK, detail});
}

static bool examine_built_in_course(Diagnoses *diagnoses) {
    SCOPED(course_free) Course course = {0};
    Error error;
    if (!course_load(NULL, &course, &error)) return add(diagnoses, "course", HEALTH_PROBLEM, error.message);
    add_course(diagnoses, &course);
    return true;
}

static bool can_record(const Workbook *workbook, Error *error) {
    SCOPED_FREE char *work = path_join(workbook->folder, "work");
    if (!folder_takes_writes(workbook->folder, error) || !folder_takes_writes(work, error)) return false;
    database_begin(workbook->store, DATABASE_WRITE_CAREFULLY);
    // Only a write shows that the file itself is writable. This one changes nothing.
    SCOPED_FREE char *place = store_setting(workbook->store, "place");
    store_set_setting(workbook->store, "place", place);
    return database_end(workbook->store, error);
}

static bool examine_workspace(const char *folder, Diagnoses *diagnoses) {
    SCOPED(workbook_close) Workbook workbook = {0};
    Error error;
    bool opened = workbook_open(&workbook, folder, &error), sound = opened && can_record(&workbook, &error);
    add(diagnoses, "workspace", sound ? HEALTH_OK : HEALTH_PROBLEM, sound ? workbook.folder : error.message);
    if (opened) add_course(diagnoses, &workbook.course);
    return sound;
}

bool health_examine(const char *named, Diagnoses *diagnoses) {
    SCOPED_FREE char *folder = workspace_find(named);
    if (folder && workspace_exists(folder)) return examine_workspace(folder, diagnoses);
    add(diagnoses, "workspace", HEALTH_ABSENT, "there is none yet; `warpbook init DIR` makes one");
    return examine_built_in_course(diagnoses);
}
