#include "runner/grade/policy/assignment.h"

#include <ctype.h>
#include <string.h>

#include "runner/course/settings.h"
#include "runner/grade/intake/names.h"

enum { ASSIGNMENT_FORMAT = 1, MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR };

typedef struct {
    Settings settings;
    Assignment *assignment;
    Error *error;
} Loader;

#define REFUSE(loader, setting, ...) settings_fail(&(loader)->settings, setting, (loader)->error, __VA_ARGS__)

static const Setting *find(Loader *loader, const char *section, const char *key) {
    return settings_find(&loader->settings, section, key);
}

// From the command line, or else from the file, whose paths start at its own folder. The caller frees it.
static char *find_path(Loader *loader, const char *key, const char *given) {
    const Setting *setting = find(loader, "assignment", key);
    if (given || !setting) return string_copy(given);
    SCOPED_FREE char *folder = path_folder(loader->settings.path);
    return path_join(folder, setting->value);
}

// quantity := NUMBER ' '* UNIT?
// Gives the unit, which the caller frees; or NULL when there is no number.
static char *split_quantity(const char *value, double *number) {
    size_t length = strspn(value, "+0123456789.,");
    SCOPED_FREE char *digits = xstrndup(value, length);
    bool valid = sheet_number(digits, number) && *number < 1e6;
    return valid ? string_trim(value + length, strlen(value + length)) : NULL;
}

static bool read_share(Loader *loader, const char *key, double *share) {
    const Setting *setting = find(loader, "late", key);
    if (!setting) return true;
    SCOPED_FREE char *unit = split_quantity(setting->value, share);
    *share /= 100;
    return (unit && (!strcmp(unit, "%") || (!*unit && *share == 0)) && *share <= 1) ||
           REFUSE(loader, setting, "`%s` must be from 0%% to 100%%, with the %% sign, not `%s`", key, setting->value);
}

// The unit in seconds, or 0 when this is no length of time.
static int parse_duration(const char *value, double *count) {
    SCOPED_FREE char *unit = split_quantity(value, count);
    size_t length = unit ? strlen(unit) : 0;
    if (!length) return 0;
    if (!strncasecmp(unit, "minutes", length)) return MINUTE;
    if (!strncasecmp(unit, "hours", length)) return HOUR;
    return !strncasecmp(unit, "days", length) ? DAY : 0;
}

static bool read_late(Loader *loader) {
    Assignment *assignment = loader->assignment;
    const Setting *grace = find(loader, "late", "grace");
    double count = 0;
    int unit = grace ? parse_duration(grace->value, &count) : MINUTE;
    if (grace && (!unit || count * unit > 365 * DAY))
        return REFUSE(loader, grace, "`grace` must be a time such as `15 minutes`, not `%s`", grace->value);
    assignment->grace_seconds = (int)(count * unit);
    return read_share(loader, "flat", &assignment->flat) && read_share(loader, "per-day", &assignment->per_day) &&
           read_share(loader, "most", &assignment->most);
}

static bool read_due(Loader *loader) {
    Assignment *assignment = loader->assignment;
    const Setting *dates = find(loader, "assignment", "dates"), *due = find(loader, "assignment", "due");
    if (dates && strcmp(dates->value, "day-first") && strcmp(dates->value, "month-first"))
        return REFUSE(loader, dates, "`dates` is day-first or month-first, not `%s`", dates->value);
    if (dates) assignment->dates = dates->value[0] == 'd' ? DATES_DAY_FIRST : DATES_MONTH_FIRST;
    assignment->has_due = due != NULL;
    return !due || date_time_parse(due->value, NULL, assignment->dates, &assignment->due, loader->error) ||
           REFUSE(loader, due, "%s", loader->error->message);
}

static bool read_extension(Loader *loader, const Setting *setting) {
    Assignment *assignment = loader->assignment;
    Extension extension = {.waived = !strcasecmp(setting->value, "waived"), .due = assignment->due};
    if (!extension.waived && !assignment->has_due)
        return REFUSE(loader, setting, "an extension needs `due` in [assignment]");
    double count = 0;
    int unit = parse_duration(setting->value, &count);
    if (unit == DAY && count == (int)count)
        extension.due.time = date_time_add_days(&assignment->due, (int)count);
    else if (unit)
        extension.due.time += (time_t)(count * unit);
    else if (!extension.waived &&
             !date_time_parse(setting->value, assignment->due.zone, assignment->dates, &extension.due, loader->error))
        return REFUSE(loader, setting, "an extension is a new time, `2 days` or `waived`; %s", loader->error->message);
    if (extension.due.time < assignment->due.time) return REFUSE(loader, setting, "this extension ends before `due`");
    extension.student = xstrdup(setting->key);
    VEC_PUSH(&assignment->extensions, extension);
    return true;
}

static bool assign(Assignment *assignment, const char *name, double weight, Error *error) {
    const Exercise *exercise = course_look_up(&assignment->course, name, error);
    if (!exercise) return false;
    VEC_EACH(assigned, &assignment->assigned) {
        if (assigned->exercise == exercise) return true;
    }
    VEC_PUSH(&assignment->assigned, (Assigned){exercise, weight < 0 ? exercise->points : weight});
    return true;
}

static bool read_exercise(Loader *loader, const Setting *setting) {
    double weight = -1;
    SCOPED_FREE char *unit = setting->value[0] ? split_quantity(setting->value, &weight) : xstrdup("");
    if (!unit || *unit)
        return REFUSE(loader, setting, "`%s` must be a number of points, not `%s`", setting->key, setting->value);
    for (char *letter = setting->key; *letter; letter++) *letter = (char)tolower((unsigned char)*letter);
    return assign(loader->assignment, setting->key, weight, loader->error) ||
           REFUSE(loader, setting, "%s", loader->error->message);
}

bool assignment_includes(const Assignment *assignment, const Exercise *exercise) {
    VEC_EACH(assigned, &assignment->assigned) {
        if (assigned->exercise == exercise) return true;
    }
    return !assignment->assigned.count;
}

static bool read_file_name(Loader *loader, const Setting *setting) {
    Assignment *assignment = loader->assignment;
    const char *dot = strrchr(setting->key, '.');
    if (!dot || dot == setting->key || strcasecmp(dot, ".cu") || strchr(setting->key, '/'))
        return REFUSE(loader, setting, "a line of [files] is `NAME.cu = EXERCISE`, and `%s` is no such name",
                      setting->key);
    for (char *letter = setting->value; *letter; letter++) *letter = (char)tolower((unsigned char)*letter);
    const Exercise *exercise = course_look_up(&assignment->course, setting->value, loader->error);
    if (!exercise) return REFUSE(loader, setting, "%s", loader->error->message);
    if (!assignment_includes(assignment, exercise))
        return REFUSE(loader, setting, "%s is not in the assignment", exercise->name);
    VEC_PUSH(&assignment->files, (ListedFile){xstrndup(setting->key, (size_t)(dot - setting->key)), exercise});
    return true;
}

static bool read_section(Loader *loader, const char *section, bool (*read)(Loader *, const Setting *)) {
    VEC_EACH(setting, &loader->settings.entries) {
        if (strcasecmp(setting->section, section)) continue;
        find(loader, section, setting->key);
        if (!read(loader, setting)) return false;
    }
    return true;
}

static bool read_number(Loader *loader, const char *key, int lowest, int highest, int *number) {
    return !find(loader, "assignment", key) ||
           settings_require_number(&loader->settings, "assignment", key, lowest, highest, number, loader->error);
}

// Only a title or a path can hold a #, so elsewhere it starts a comment even with no space around it.
static void cut_comments(Settings *settings) {
    SCOPED(strings_free) Strings texts = {0};
    strings_split(&texts, "title course roster times groups", " ");
    VEC_EACH(setting, &settings->entries) {
        SCOPED_FREE char *key = name_fold(setting->key);
        if (!strcasecmp(setting->section, "assignment") && strings_contain(&texts, key)) continue;
        SCOPED_FREE char *whole = setting->value;
        setting->value = string_trim(whole, strcspn(whole, "#"));
    }
}

static bool read_basics(Loader *loader) {
    Assignment *assignment = loader->assignment;
    const Setting *title = find(loader, "assignment", "title"), *device = find(loader, "assignment", "device");
    assignment->title = title ? xstrdup(title->value) : NULL;
    assignment->device = device ? xstrdup(device->value) : NULL;
    int format = ASSIGNMENT_FORMAT;
    if (!read_number(loader, "format", 1, INT16_MAX, &format)) return false;
    if (format > ASSIGNMENT_FORMAT)
        return error_set(loader->error, "%s is in format %d; update warpbook to read it", loader->settings.path,
                         format);
    return read_number(loader, "time-limit", 1, HOUR, &assignment->limits.seconds) &&
           read_number(loader, "compile-time-limit", 1, HOUR, &assignment->limits.compile_seconds) &&
           read_number(loader, "memory-limit", 64, 1 << 20, &assignment->limits.memory_mib);
}

static bool read_files(Loader *loader, const AssignmentSources *sources) {
    Assignment *assignment = loader->assignment;
    SCOPED_FREE char *course = find_path(loader, "course", sources->course);
    SCOPED_FREE char *roster = find_path(loader, "roster", sources->roster);
    SCOPED_FREE char *times = find_path(loader, "times", sources->times);
    SCOPED_FREE char *groups = find_path(loader, "groups", sources->groups);
    // It may be gone by now, and whoever fills it in says what is wrong with it.
    if (sources->gradebook && !roster_load(sources->gradebook, &assignment->gradebook, IGNORE_ERROR))
        roster_free(&assignment->gradebook);
    return course_load(course, &assignment->course, loader->error) &&
           (!roster || roster_load(roster, &assignment->roster, loader->error)) &&
           (!times || roster_load(times, &assignment->times, loader->error)) &&
           (!groups || roster_load(groups, &assignment->groups, loader->error));
}

static bool read_chosen(Assignment *assignment, const char *chosen, Error *error) {
    if (!chosen) return true;
    if (assignment->assigned.count)
        return error_set(error, "the assignment file lists the exercises, so leave out --exercise");
    SCOPED(strings_free) Strings names = {0};
    strings_split(&names, chosen, " ,");
    bool known = true;
    VEC_EACH(name, &names) known = known && assign(assignment, *name, -1, error);
    return known;
}

bool assignment_load(const AssignmentSources *sources, Assignment *assignment, Error *error) {
    *assignment = (Assignment){.most = 1};
    Loader loader = {.assignment = assignment, .error = error};
    bool loaded = !sources->file || settings_load(sources->file, &loader.settings, error);
    cut_comments(&loader.settings);
    loaded = loaded && read_basics(&loader) && read_files(&loader, sources) && read_due(&loader) &&
             read_late(&loader) && read_section(&loader, "exercises", read_exercise) &&
             read_section(&loader, "files", read_file_name) && read_section(&loader, "extensions", read_extension) &&
             settings_all_used(&loader.settings, error) && read_chosen(assignment, sources->chosen, error);
    settings_free(&loader.settings);
    if (loaded && assignment->times.path && !assignment->has_due)
        return error_set(error,
                         "%s gives times, but nothing says when the work was due: set `due` in an assignment file",
                         assignment->times.path);
    return loaded;
}

char *assignment_roster_path(const char *file) {
    Loader loader = {.error = IGNORE_ERROR};
    char *path = settings_load(file, &loader.settings, loader.error) ? find_path(&loader, "roster", NULL) : NULL;
    settings_free(&loader.settings);
    return path;
}

void assignment_free(Assignment *assignment) {
    VEC_EACH(extension, &assignment->extensions) free(extension->student);
    VEC_FREE(&assignment->extensions);
    VEC_FREE(&assignment->assigned);
    roster_free(&assignment->roster);
    roster_free(&assignment->times);
    roster_free(&assignment->groups);
    roster_free(&assignment->gradebook);
    VEC_EACH(file, &assignment->files) free(file->stem);
    VEC_FREE(&assignment->files);
    course_free(&assignment->course);
    free(assignment->title);
    free(assignment->device);
    *assignment = (Assignment){0};
}
