// What a course's author writes: settings, hints and attempts, and Markdown and code through to styled lines.
// Parts: one of `FILES`, which takes the place of that file in a sound course; or else a page of Markdown.
#include "runner/course/attempt.h"
#include "runner/text/code.h"
#include "runner/text/markdown.h"
#include "tests/fuzz/support/shown.h"

#define SAMPLE_SOURCE "int a;\n\nint b;\nint a;\nvoid f() {\n}\n"

static const struct {
    const char *name, *path;
    char *sound;
} FILES[] = {
    {"chapter", "exercises/1-c/chapter.ini", "[chapter]\nformat = 1\ntitle = t\n"},
    {"exercise", "exercises/1-c/e/exercise.ini",
     "[exercise]\nformat = 1\ntitle = t\norder = 1\npoints = 1\ndifficulty = 1\nkind = bug\n"
     "[starter]\nsim = race\ngpu = any\n"},
    {"hints", "exercises/1-c/e/hints.md", "## 1\nLook.\n"},
    {"starter", "exercises/1-c/e/e.cu", SAMPLE_SOURCE},
    {"solution", "solutions/1-c/e.cu", SAMPLE_SOURCE},
    {"edit", "attempts/e/a.edit", NULL},
    {"attempt", "attempts/e/b.cu", NULL},
};

// Tables and deep lists have a least width, so lines need not fit.
static void show_markdown(const char *markdown, int width) {
    Lines lines = {0};
    markdown_render(markdown, width, &lines);
    require_lines(&lines, 0);
}

static void show_attempt(const StatedAttempt *attempt, const Text *solution, int width) {
    REQUIRE(attempt->sim.kind != EXPECT_UNSET && (attempt->sim.kind != EXPECT_FAIL || attempt->sim.codes.count));
    Lines lines = {0};
    bool differs = diff_render(solution, &attempt->source, 2, width, &lines);
    REQUIRE(differs == (lines.count > 0) &&
            !(differs && !strcmp(text_string(solution), text_string(&attempt->source))));
    code_render(&attempt->source, true, width, &lines);
    require_lines(&lines, width);
}

// A mistake is reported with its file.
static void require_place(const Error *error) {
    require_cause(error);
    size_t i = 0;
    while (i < COUNT_OF(FILES) && !strstr(error->message, FILES[i].path)) i++;
    REQUIRE_OF(error->message, i < COUNT_OF(FILES));
}

static void show_exercise(const Exercise *exercise, int width) {
    const Prediction *prediction = &exercise->prediction;
    size_t hints = exercise->hints.count;
    for (FindingCode code = 0; code < FINDING_CODE_COUNT; code++) hints += exercise->finding_hints[code] != NULL;
    REQUIRE(*exercise->title && exercise->points > 0 && hints);
    REQUIRE(!prediction->question || prediction->answer < prediction->choices.count);
    VEC_EACH(hint, &exercise->hints) show_markdown(*hint, width);
    StatedAttempts attempts = {0};
    Error error = {""};
    if (stated_attempts_load(exercise, "attempts", &attempts, &error)) {
        VEC_EACH(attempt, &attempts) show_attempt(attempt, &attempts.items->source, width);
    } else {
        require_place(&error);
    }
    stated_attempts_free(&attempts);
}

static void load_course(const Part *const *given, int width) {
    scratch_enter();
    scratch_put("exercises/1-c/e/lesson.md", &(Part){"", 0});
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        if (given[i])
            scratch_put(FILES[i].path, given[i]);
        else if (FILES[i].sound)
            scratch_put(FILES[i].path, &(Part){FILES[i].sound, strlen(FILES[i].sound)});
    }
    Course course;
    Error error = {""};
    if (course_load(".", &course, &error))
        show_exercise(course.exercises.items, width);
    else
        require_place(&error);
    course_free(&course);
    scratch_leave();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int width = screen_choose(size);
    Parts parts = parts_split(data, size);
    const Part *given[COUNT_OF(FILES)] = {0};
    bool has_files = false;
    VEC_EACH(part, &parts) {
        size_t i = 0;
        while (i < COUNT_OF(FILES) && !part_is(part, FILES[i].name)) i++;
        if (i < COUNT_OF(FILES)) {
            given[i] = part;
            has_files = true;
        } else {
            show_markdown(part->text, width);
        }
    }
    if (has_files) load_course(given, width);
    parts_free(&parts);
    return 0;
}
