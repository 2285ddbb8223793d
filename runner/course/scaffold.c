#include "runner/course/scaffold.h"

#include <ctype.h>
#include <string.h>

#include "runner/course/attempt.h"
#include "runner/course/exercise.h"
#include "runner/os/files/install.h"

#define FIRST_CHAPTER "exercises"

enum { ORDER_STEP = 10, LONGEST_NAME = 64, LAST_CHAPTER_NUMBER = 99 };

// A word of the templates, and what takes its place.
typedef struct {
    const char *word, *value;
} Blank;

static const Chapter *find_chapter(const Course *course, const char *typed) {
    if (!typed) return course->chapters.count ? &VEC_LAST(&course->chapters) : NULL;
    VEC_EACH(chapter, &course->chapters) {
        if (string_equal(chapter->folder, typed) || string_equal(chapter->name, typed)) return chapter;
    }
    return NULL;
}

static bool check_name(const char *what, const char *name, Error *error) {
    if (exercise_name_is_valid(name) && isalnum((unsigned char)name[0]) && strlen(name) <= LONGEST_NAME) return true;
    return error_set(error, "'%s' cannot name %s; use up to %d lower-case letters, digits and hyphens, as in row-sums",
                     name, what, LONGEST_NAME);
}

static bool is_numbered(const char *chapter) {
    return chapter_name_in(chapter) != chapter;
}

static long highest_chapter_number(const Course *course) {
    long highest = 0;
    VEC_EACH(chapter, &course->chapters) {
        long number = strtol(chapter->folder, NULL, 10);
        if (number > highest) highest = number;
    }
    return highest;
}

bool scaffold_accepts(const Course *course, const char *name, const char *chapter, Error *error) {
    if (!check_name("an exercise", name, error)) return false;
    const Exercise *twin = course_find(course, name);
    if (twin) return error_set(error, "chapter %s already has an exercise '%s'", twin->chapter->folder, name);
    if (!chapter || find_chapter(course, chapter)) return true;

    if (!check_name("a chapter", chapter, error) || !check_name("a chapter", chapter_name_in(chapter), error))
        return false;
    const Chapter *namesake = find_chapter(course, chapter_name_in(chapter));
    if (namesake) return error_set(error, "there is no chapter '%s'; did you mean '%s'?", chapter, namesake->folder);
    return is_numbered(chapter) || highest_chapter_number(course) < LAST_CHAPTER_NUMBER ||
           error_set(error, "no number of two digits is left for '%s'; give it one, as in 50-%s", chapter, chapter);
}

static char *new_chapter_folder(const Course *course, const char *typed) {
    if (!typed) typed = FIRST_CHAPTER;
    return is_numbered(typed) ? xstrdup(typed) : xasprintf("%02ld-%s", highest_chapter_number(course) + 1, typed);
}

// "Row sums" for "row-sums".
static char *title_of(const char *name) {
    char *title = xstrdup(name);
    for (char *hyphen = title; (hyphen = strchr(hyphen, '-'));) *hyphen = ' ';
    title[0] = (char)toupper((unsigned char)title[0]);
    return title;
}

static int next_order(const Course *course, const Chapter *chapter) {
    int last = 0;
    VEC_EACH(exercise, &course->exercises) {
        if (exercise->chapter == chapter) last = exercise->order;
    }
    return last + ORDER_STEP;
}

static bool fill_in(Text *content, const char *template, const Blank *blanks, Error *error) {
    SCOPED_FREE char *path = xasprintf("%s/runner/course/template/%s", install_data_folder(), template);
    SCOPED(text_free) Text source = {0};
    bool found = file_read_text(path, COURSE_FILE_LIMIT, &source, error);
    for (const char *at = text_string(&source); *at;) {
        const Blank *blank = blanks;
        while (blank->word && !string_starts_with(at, blank->word)) blank++;
        if (blank->word)
            text_add(content, blank->value);
        else
            text_add_char(content, *at);
        at += blank->word ? strlen(blank->word) : 1;
    }
    return found;
}

static bool plan_chapter(const Course *course, const char *folder, NewFiles *files, Error *error) {
    SCOPED_FREE char *title = title_of(chapter_name_in(folder));
    return fill_in(new_files_add(files, "%s/exercises/%s/chapter.ini", course->root, folder), "chapter.ini",
                   (const Blank[]){{"@TITLE@", title}, {0}}, error);
}

static bool plan_exercise(const Course *course, const char *chapter, const char *name, const Blank *blanks,
                          NewFiles *files, Error *error) {
    static const char *const texts[] = {"lesson.md", "hints.md", "exercise.ini"};
    static const char *const attempts[] = {"no-guard.edit", "one-thread.edit", "grid-stride.edit"};
    const char *root = course->root;
    SCOPED_FREE char *folder = xasprintf("%s/exercises/%s/%s", root, chapter, name);
    SCOPED_FREE char *all_attempts = attempts_folder(course);
    bool planned = fill_in(new_files_add(files, "%s/%s.cu", folder, name), "starter.cu", blanks, error);
    for (size_t i = 0; planned && i < COUNT_OF(texts); i++)
        planned = fill_in(new_files_add(files, "%s/%s", folder, texts[i]), texts[i], blanks, error);
    planned =
        planned &&
        fill_in(new_files_add(files, "%s/solutions/%s/%s.cu", root, chapter, name), "solution.cu", blanks, error) &&
        fill_in(new_files_add(files, "%s/kernels/%s/%s.cu", root, chapter, name), "checker.cu", blanks, error);
    for (size_t i = 0; planned && i < COUNT_OF(attempts); i++)
        planned =
            fill_in(new_files_add(files, "%s/%s/%s", all_attempts, name, attempts[i]), attempts[i], blanks, error);
    return planned;
}

bool scaffold_plan(const Course *course, const char *name, const char *chapter, NewFiles *files, Error *error) {
    const Chapter *existing = find_chapter(course, chapter);
    SCOPED_FREE char *folder = existing ? xstrdup(existing->folder) : new_chapter_folder(course, chapter);
    SCOPED_FREE char *title = title_of(name), *order = xasprintf("%d", next_order(course, existing));
    const Blank blanks[] = {{"@TITLE@", title}, {"@ORDER@", order}, {0}};
    return (existing || plan_chapter(course, folder, files, error)) &&
           plan_exercise(course, folder, name, blanks, files, error);
}
