#include "runner/workbook/work_files.h"

#include <string.h>

static char *absolute_file(const Workbook *workbook, const Exercise *exercise) {
    return xasprintf("%s/work/%s.cu", workbook->folder, exercise->name);
}

char *workbook_file(const Workbook *workbook, const Exercise *exercise) {
    char *file = absolute_file(workbook, exercise), *here = path_absolute(".");
    size_t length = strlen(here);
    if (length > 1 && string_starts_with(file, here) && file[length] == '/')
        memmove(file, file + length + 1, strlen(file + length));
    free(here);
    return file;
}

bool workbook_read(const Workbook *workbook, const Exercise *exercise, Text *source, Error *error) {
    SCOPED_FREE char *file = workbook_file(workbook, exercise);
    return file_read(file, SOURCE_FILE_LIMIT, source, error);
}

bool workbook_submission(const Workbook *workbook, const Exercise *exercise, Submission *submission, Error *error) {
    SCOPED_FREE char *file = workbook_file(workbook, exercise);
    *submission = submission_of(file, &(Text){0});
    return workbook_read(workbook, exercise, &submission->files.items[0].bytes, error);
}

// 0 when the file cannot be read, or holds a text that the store has never seen.
static int64_t stored_source_of(Database *store, const char *path) {
    SCOPED(text_free) Text content = {0};
    return file_read(path, SOURCE_FILE_LIMIT, &content, IGNORE_ERROR) ? store_find_source(store, &content) : 0;
}

bool workbook_is_edited(const Workbook *workbook, const Exercise *exercise) {
    SCOPED_FREE char *file = absolute_file(workbook, exercise);
    database_begin(workbook->store, DATABASE_READ);
    bool edited = stored_source_of(workbook->store, file) != workbook_progress(workbook, exercise)->starter;
    database_end(workbook->store, IGNORE_ERROR);
    return edited;
}

static bool is_stale(const Workbook *workbook, const Exercise *exercise) {
    SCOPED_FREE char *file = absolute_file(workbook, exercise);
    int64_t known = workbook_progress(workbook, exercise)->course_starter;
    return !known || !path_exists(file) || stored_source_of(workbook->store, exercise->starter_path) != known;
}

static bool write_source(Database *store, int64_t source, const char *file, Error *error) {
    SCOPED(text_free) Text content = {0};
    store_read_source(store, source, &content);
    // A store that has failed finds nothing, and says why when the transaction ends.
    if (store_find_source(store, &content) == source)
        return file_write(file, text_string(&content), content.length, error);
    return error_set(error, "the copy of %s in course.db is damaged; `warpbook reset` makes a new file", file);
}

// The learner's own version that was checked last, or 0.
static int64_t last_own_source(Database *store, const Exercise *exercise, const Progress *progress) {
    int64_t source = store_last_check(store, exercise->name).source;
    return source == progress->starter ? 0 : source;
}

// Gives the source to write to the work file, or 0 to leave it alone.
static int64_t choose_source(Workbook *workbook, const Exercise *exercise, const char *file, int64_t starter,
                             Progress *progress) {
    if (!path_exists(file)) {
        int64_t own = last_own_source(workbook->store, exercise, progress);
        if (!own) return progress->starter = starter;
        strings_addf(&workbook->notes, "work/%s.cu was missing, and is back as it was at its last check.",
                     exercise->name);
        return own;
    }
    int64_t present = stored_source_of(workbook->store, file);
    if (!progress->starter || present == starter) {
        progress->starter = starter;
    } else if (present == progress->starter) {
        strings_addf(&workbook->notes, "work/%s.cu had no edits, and now holds the course's new starter.",
                     exercise->name);
        return progress->starter = starter;
    } else if (progress->course_starter != starter) {
        strings_addf(
            &workbook->notes,
            "The course has a new starter for %s. Your edits were kept; `warpbook reset %s` takes the new one.",
            exercise->name, exercise->name);
    }
    return 0;
}

static bool update_file(Workbook *workbook, const Exercise *exercise, Error *error) {
    SCOPED(text_free) Text content = {0};
    if (!file_read(exercise->starter_path, COURSE_FILE_LIMIT, &content, error)) return false;
    SCOPED_FREE char *file = absolute_file(workbook, exercise);
    Progress progress = store_progress(workbook->store, exercise->name);
    int64_t starter = store_add_source(workbook->store, &content);
    store_mark_starter(workbook->store, starter);
    size_t told = workbook->notes.count;
    int64_t wanted = choose_source(workbook, exercise, file, starter, &progress);
    bool updated = !wanted || write_source(workbook->store, wanted, file, error);
    while (!updated && workbook->notes.count > told) free(workbook->notes.items[--workbook->notes.count]);
    progress.course_starter = starter;
    if (updated) store_set_progress(workbook->store, exercise->name, &progress);
    return updated;
}

bool work_files_update(Workbook *workbook, Error *error) {
    SCOPED_FREE char *work = path_join(workbook->folder, "work"), *settings = path_join(work, ".vscode");
    folder_sweep(work);
    folder_sweep(settings);
    SCOPED_FREE VEC(const Exercise *) stale = {0};
    database_begin(workbook->store, DATABASE_READ);
    VEC_EACH(exercise, &workbook->course.exercises) {
        if (is_stale(workbook, exercise)) VEC_PUSH(&stale, exercise);
    }
    bool updated = database_end(workbook->store, error);
    if (updated && stale.count) {
        updated = folder_make(work, error);
        database_begin(workbook->store, DATABASE_WRITE);
        VEC_EACH(exercise, &stale) updated = updated && update_file(workbook, *exercise, error);
        updated = workbook_commit(workbook, error) && updated;
    }
    if (updated) editor_files_write(workbook->folder);
    return updated;
}
