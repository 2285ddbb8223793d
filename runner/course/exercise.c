#include "runner/course/exercise.h"

#include <ctype.h>
#include <string.h>

#include "protocol/codes.h"
#include "runner/course/sections.h"

enum { MAX_CHOICES = 6, LARGEST_SETTING = 1000000 };

static const char *const kind_names[] = {"bug", "write", "optimize"};

const char *exercise_kind_name(ExerciseKind kind) {
    return kind_names[kind];
}

static bool parse_codes(const char *list, const char *separators, FindingCodes *codes, Error *error) {
    SCOPED(strings_free) Strings names = {0};
    strings_split(&names, list, separators);
    bool valid = true;
    VEC_EACH(name, &names) {
        VEC_PUSH(codes, finding_code_parse(*name));
        if (valid && !VEC_LAST(codes))
            valid = error_set(error, "`%s` is not a finding code; `warpbook explain` lists them", *name);
    }
    return valid;
}

bool expectation_parse(const char *value, Expectation *expectation, Error *error) {
    *expectation = (Expectation){.kind = EXPECT_FAIL};
    if (!strcmp(value, "pass")) expectation->kind = EXPECT_PASS;
    if (!strcmp(value, "any")) expectation->kind = EXPECT_ANY;
    if (!strcmp(value, "skip")) expectation->kind = EXPECT_SKIP;
    if (expectation->kind != EXPECT_FAIL) return true;

    size_t length = strcspn(value, " \t");
    SCOPED_FREE char *codes = xstrndup(value, length);
    bool known = parse_codes(codes, "|", &expectation->codes, error);
    const char *words = value + length + strspn(value + length, " \t");
    if (*words) expectation->words = xstrdup(words);
    return expectation->codes.count ? known : error_set(error, "expected pass, any, skip or a finding code");
}

void expectation_free(Expectation *expectation) {
    VEC_FREE(&expectation->codes);
    free(expectation->words);
    *expectation = (Expectation){0};
}

bool course_check_format(Settings *settings, const char *section, Error *error) {
    int format = 0;
    if (!settings_require_number(settings, section, "format", 1, LARGEST_SETTING, &format, error)) return false;
    if (format <= COURSE_FORMAT) return true;
    const Setting *setting = settings_find(settings, section, "format");
    return settings_fail(settings, setting, error,
                         "this course has format %d, but this warpbook reads format %d; update warpbook", format,
                         COURSE_FORMAT);
}

static bool read_kind(Settings *settings, Exercise *exercise, Error *error) {
    SCOPED_FREE char *name = NULL;
    if (!settings_require(settings, "exercise", "kind", &name, error)) return false;
    size_t kind = 0;
    while (kind < COUNT_OF(kind_names) && strcasecmp(name, kind_names[kind]) != 0) kind++;
    exercise->kind = (ExerciseKind)kind;
    const Setting *setting = settings_find(settings, "exercise", "kind");
    return kind < COUNT_OF(kind_names) ||
           settings_fail(settings, setting, error, "`kind` must be bug, write or optimize, not `%s`", setting->value);
}

static bool read_codes(Settings *settings, const char *key, FindingCodes *codes, Error *error) {
    const Setting *setting = settings_find(settings, "exercise", key);
    return !setting || parse_codes(setting->value, " \t,", codes, error) ||
           settings_fail(settings, setting, error, "%s", error->message);
}

static bool read_expectation(Settings *settings, const char *device, Expectation *expectation, Error *error) {
    SCOPED_FREE char *value = NULL;
    if (!settings_require(settings, "starter", device, &value, error)) return false;
    return expectation_parse(value, expectation, error) ||
           settings_fail(settings, settings_find(settings, "starter", device), error, "%s", error->message);
}

static bool read_prediction(Settings *settings, Prediction *prediction, Error *error) {
    bool present = false;
    VEC_EACH(entry, &settings->entries) present = present || !strcasecmp(entry->section, "predict");
    if (!present) return true;
    for (char letter[] = "a"; letter[0] < 'a' + MAX_CHOICES; letter[0]++) {
        const Setting *choice = settings_find(settings, "predict", letter);
        if (!choice) continue;
        if (prediction->choices.count != (size_t)(letter[0] - 'a'))
            return settings_fail(settings, choice, error, "choices run from `a` without gaps, and `%c` is missing",
                                 (char)('a' + prediction->choices.count));
        strings_add(&prediction->choices, choice->value);
    }
    SCOPED_FREE char *letter = NULL;
    if (!settings_require(settings, "predict", "question", &prediction->question, error) ||
        !settings_require(settings, "predict", "explanation", &prediction->explanation, error) ||
        !settings_require(settings, "predict", "answer", &letter, error))
        return false;
    prediction->answer = letter[1] ? MAX_CHOICES : (size_t)(tolower((unsigned char)letter[0]) - 'a');
    const Setting *answer = settings_find(settings, "predict", "answer");
    if (prediction->choices.count < 2)
        return settings_fail(settings, answer, error, "a question needs at least the choices `a` and `b`");
    return prediction->answer < prediction->choices.count ||
           settings_fail(settings, answer, error, "`answer` must be a letter from a to %c, not `%s`",
                         (char)('a' + prediction->choices.count - 1), answer->value);
}

static bool read_settings(Settings *settings, Exercise *exercise, Error *error) {
    const Setting *flags = settings_find(settings, "exercise", "flags");
    if (flags) strings_split(&exercise->flags, flags->value, " \t");
    return course_check_format(settings, "exercise", error) &&
           settings_require(settings, "exercise", "title", &exercise->title, error) &&
           settings_require_number(settings, "exercise", "order", 0, LARGEST_SETTING, &exercise->order, error) &&
           settings_require_number(settings, "exercise", "points", 1, LARGEST_SETTING, &exercise->points, error) &&
           settings_require_number(settings, "exercise", "difficulty", 1, 5, &exercise->difficulty, error) &&
           read_kind(settings, exercise, error) && read_codes(settings, "treats", &exercise->treats, error) &&
           read_codes(settings, "strict", &exercise->strict, error) &&
           read_expectation(settings, "sim", &exercise->starter_sim, error) &&
           read_expectation(settings, "gpu", &exercise->starter_gpu, error) &&
           read_prediction(settings, &exercise->prediction, error) && settings_all_used(settings, error);
}

static bool add_hint(Exercise *exercise, const char *heading, const char *body, Error *error) {
    if (!*body) return error_set(error, "the hint under `## %s` is empty", heading);
    char *end = NULL;
    if (strtoul(heading, &end, 10) == exercise->hints.count + 1 && !*end) {
        strings_add(&exercise->hints, body);
        return true;
    }
    FindingCode code = finding_code_parse(heading);
    if (!code)
        return error_set(error, "expected `## %zu` or a finding code, not `## %s`", exercise->hints.count + 1, heading);
    if (exercise->finding_hints[code]) return error_set(error, "there is already a hint for `%s`", heading);
    exercise->finding_hints[code] = xstrdup(body);
    return true;
}

static bool read_hints(const char *path, Exercise *exercise, Error *error) {
    SCOPED(text_free) Text text = {0};
    if (!file_read_text(path, COURSE_FILE_LIMIT, &text, error)) return false;
    SCOPED(sections_free) Sections sections = {0};
    sections_split(text_string(&text), &sections);
    VEC_EACH(section, &sections) {
        if (!add_hint(exercise, section->heading, section->body, error))
            return error_set(error, "%s:%d: %s", path, section->line, error->message);
    }
    return sections.count || error_set(error, "%s:1: there is no hint; start one with a line `## 1`", path);
}

static bool require_file(const char *path, const char *role, Error *error) {
    return path_is_file(path) || error_set(error, "%s: this file, the exercise's %s, is missing", path, role);
}

bool exercise_name_is_valid(const char *name) {
    return !name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-")];
}

bool exercise_load(const char *root, const Chapter *chapter, const char *name, Exercise *exercise, Error *error) {
    SCOPED_FREE char *folder = xasprintf("%s/exercises/%s/%s", root, chapter->folder, name);
    *exercise = (Exercise){
        .name = xstrdup(name),
        .chapter = chapter,
        .settings_path = path_join(folder, "exercise.ini"),
        .starter_path = xasprintf("%s/%s.cu", folder, name),
        .lesson_path = path_join(folder, "lesson.md"),
        .solution_path = xasprintf("%s/solutions/%s/%s.cu", root, chapter->folder, name),
        .checker_path = xasprintf("%s/kernels/%s/%s.cu", root, chapter->folder, name),
    };
    SCOPED_FREE char *hints_path = path_join(folder, "hints.md");
    SCOPED(settings_free) Settings settings = {0};
    return (exercise_name_is_valid(name) ||
            error_set(error, "%s: an exercise's name is lower-case letters, digits and hyphens", folder)) &&
           settings_load(exercise->settings_path, &settings, error) && read_settings(&settings, exercise, error) &&
           read_hints(hints_path, exercise, error) && require_file(exercise->starter_path, "starter", error) &&
           require_file(exercise->lesson_path, "lesson", error);
}

bool finding_codes_contain(const FindingCodes *codes, FindingCode code) {
    VEC_EACH(listed, codes) {
        if (*listed == code) return true;
    }
    return false;
}

void exercise_free(Exercise *exercise) {
    char *strings[] = {exercise->name,
                       exercise->title,
                       exercise->settings_path,
                       exercise->starter_path,
                       exercise->lesson_path,
                       exercise->solution_path,
                       exercise->checker_path,
                       exercise->prediction.question,
                       exercise->prediction.explanation};
    for (size_t i = 0; i < COUNT_OF(strings); i++) free(strings[i]);
    strings_free(&exercise->flags);
    strings_free(&exercise->hints);
    strings_free(&exercise->prediction.choices);
    VEC_FREE(&exercise->treats);
    VEC_FREE(&exercise->strict);
    expectation_free(&exercise->starter_sim);
    expectation_free(&exercise->starter_gpu);
    for (FindingCode code = 0; code < FINDING_CODE_COUNT; code++) free(exercise->finding_hints[code]);
}
