#include "runner/workbook/search.h"

#include <string.h>

#include "runner/workbook/lab.h"

enum { EXCERPT_LEAD = 30 };

static const char *const show_names[SHOW_COUNT] = {"all", "unfinished", "todo", "tried", "passed", "skipped"};

const char *show_name(Show show) {
    return show_names[show];
}

bool show_parse(const char *name, Show *show, Error *error) {
    for (*show = SHOW_ALL; *show < SHOW_COUNT; ++*show)
        if (!strcmp(name, show_names[*show])) return true;
    return error_set(error, "'%s' is not one of all, unfinished, todo, tried, passed and skipped", name);
}

static bool is_shown(Status status, Show show) {
    if (show == SHOW_UNFINISHED) return status != STATUS_PASSED;
    return show == SHOW_ALL || !strcmp(show_name(show), status_name(status));
}

static char *excerpt_at(const char *text, const char *hit) {
    const char *start = hit;
    while (start > text && start[-1] != '\n' && (hit - start < EXCERPT_LEAD || start[-1] != ' ')) start--;
    start += strspn(start, "# ");
    return xstrndup(start, strcspn(start, "\n"));
}

static bool has_words(const Strings *words, Match *match) {
    const Exercise *exercise = match->exercise;
    SCOPED(text_free) Text about = {0}, lesson = {0};
    text_addf(&about, "%s %s %s", exercise->name, exercise->title, exercise->chapter->title);
    VEC_EACH(code, &exercise->treats) text_addf(&about, " %s", finding_code_name(*code));
    if (words->count) file_read_text(exercise->lesson_path, COURSE_FILE_LIMIT, &lesson, IGNORE_ERROR);
    bool all = true;
    VEC_EACH(word, words) {
        const char *hit = strcasestr(text_string(&lesson), *word);
        all = all && (hit || strcasestr(text_string(&about), *word));
        if (hit && !match->excerpt) match->excerpt = excerpt_at(text_string(&lesson), hit);
    }
    return all;
}

Matches search_exercises(const Workbook *workbook, Show show, const char *words) {
    Matches matches = {0};
    SCOPED(strings_free) Strings wanted = {0};
    if (words) strings_split(&wanted, words, " \t");
    VEC_EACH(exercise, &workbook->course.exercises) {
        Match match = {.exercise = exercise};
        if (lab_offers(workbook, exercise) && is_shown(workbook_progress(workbook, exercise)->status, show) &&
            has_words(&wanted, &match)) {
            VEC_PUSH(&matches, match);
        } else {
            free(match.excerpt);
        }
    }
    return matches;
}

void matches_free(Matches *matches) {
    VEC_EACH(match, matches) free(match->excerpt);
    VEC_FREE(matches);
}
