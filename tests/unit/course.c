#include <stdio.h>

#include "runner/course/attempt.h"
#include "tests/unit/support/unit.h"

#define HEAD "[exercise]\nformat = 1\ntitle = T\norder = 10\n"
#define BODY "points = 5\ndifficulty = 2\nkind = bug\n"
#define STARTER "[starter]\nsim = race|uninitialized in block\ngpu = any\n"

static void write_exercise(const char *name, const char *settings, const char *hints) {
    const char *const files[][2] = {{"exercise.ini", settings}, {"hints.md", hints}, {"lesson.md", "# T\n"}};
    char path[200];
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        snprintf(path, sizeof path, "exercises/01-first/%s/%s", name, files[i][0]);
        scratch_write(path, files[i][1]);
    }
    snprintf(path, sizeof path, "exercises/01-first/%s/%s.cu", name, name);
    scratch_write(path, "int main() {}\n");
    scratch_write("exercises/01-first/chapter.ini", "[chapter]\nformat = 1\ntitle = First\n");
}

static void reads_settings_hints_and_order(void **state) {
    (void)state;
    write_exercise("b",
                   "\xef\xbb\xbf" HEAD BODY "flags = -rdc=true  -O2 ; why\r\n" STARTER
                   "[predict]\nquestion = Long\n    question\na = x\nb = y\nanswer = B\nexplanation = e\n",
                   "## 1\r\n\r\nOne\r\n```\r\n## not a heading\r\n```\r\n## race\r\nRace\r\n## 2\r\nTwo\r\n");
    write_exercise("a", "[exercise]\nformat = 1\ntitle = T\norder\xc2\xa0= 20\n" BODY STARTER, "## 1\nOne\n");
    Course course;
    Error error;
    assert_true(course_load(".", &course, &error));
    const Exercise *first = &course.exercises.items[0];
    assert_string_equal(first->name, "b");
    assert_string_equal(first->chapter->name, "first");
    assert_int_equal(first->flags.count, 2);
    assert_int_equal(first->starter_sim.codes.count, 2);
    assert_string_equal(first->starter_sim.words, "in block");
    assert_string_equal(first->prediction.question, "Long question");
    assert_int_equal(first->prediction.answer, 1);
    assert_string_equal(first->hints.items[0], "One\n```\n## not a heading\n```");
    assert_string_equal(first->hints.items[1], "Two");
    assert_string_equal(first->finding_hints[FINDING_RACE], "Race");
    assert_ptr_equal(course_look_up(&course, "work/a.cu", &error), first + 1);
    course_free(&course);
}

static void mistakes_have_a_file_and_line(void **state) {
    (void)state;
    static const char *const mistakes[][3] = {
        {HEAD "points = ten\n", "## 1\nx", "exercise.ini:5: `points` must be a whole number"},
        {HEAD BODY "flag = -O2\n" STARTER, "## 1\nx", "exercise.ini:8: [exercise] has no setting `flag`; it has flags"},
        {HEAD BODY "order = 3\n", "## 1\nx", "exercise.ini:8: `order` was already set on line 4"},
        {HEAD "points\n", "## 1\nx", "exercise.ini:5: expected `key = value`"},
        {HEAD BODY "[starter]\nsim = races\n", "## 1\nx", "exercise.ini:9: `races` is not a finding code"},
        {HEAD BODY "[starter]\nsim = pass\ngup = pass\n", "## 1\nx",
         "exercise.ini:10: [starter] needs a line `gpu = ...`; is `gup` meant to be that?"},
        {HEAD BODY "[starter]\nsim = pass\n", "## 1\nx", "exercise.ini:9: [starter] needs a line `gpu = ...`"},
        {"[exercise]\nformat = 2\n", "## 1\nx", "exercise.ini:2: this course has format 2"},
        {HEAD BODY STARTER "[predict]\nquestion = q\na = 1\nb = 2\nanswer = c\nexplanation = e\n", "## 1\nx",
         "exercise.ini:15: `answer` must be a letter from a to b"},
        {HEAD BODY STARTER, "## 1\nx\n## 3\ny", "hints.md:3: expected `## 2`"},
        {HEAD BODY STARTER, "## 1\n\n", "hints.md:1: the hint under `## 1` is empty"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        write_exercise("a", mistakes[i][0], mistakes[i][1]);
        Course course;
        Error error;
        assert_false(course_load(".", &course, &error));
        assert_contains(error.message, mistakes[i][2]);
    }
}

static void assert_decodes(const char *bytes, size_t length, const char *expected) {
    Text text = {0};
    Error error;
    text_add_bytes(&text, bytes, length);
    assert_int_equal(file_decode_text(&text, &error), expected != NULL);
    if (expected) assert_string_equal(text.data, expected);
    text_free(&text);
}

#define DECODES(bytes, expected) assert_decodes(bytes, sizeof(bytes) - 1, expected)

static void text_is_read_as_editors_save_it(void **state) {
    (void)state;
    DECODES("\xef\xbb\xbfx\r\ny\rz", "x\ny\nz");
    DECODES("\xff\xfex\0\xe9\0\r\0\n\0", "x\xc3\xa9\n");
    DECODES("\xfe\xff\0x", "x");
    DECODES("x\0y\0", "xy");
    DECODES("caf\xe9", "caf\xc3\xa9");
    DECODES("\177ELF\2\1\0\0", NULL);
}

static void utf8_in_a_source_outlasts_a_stray_byte(void **state) {
    (void)state;
    static const char *const sources[][2] = {
        {"\"3 \xc2\xb5s\" // caf\xe9", "\"3 \xc2\xb5s\" // caf\xc3\xa9"},
        {"\xef\xbb\xbf\x80\x81\x80\r\n\xc3", "\xe2\x82\xac\xc2\x81\xe2\x82\xac\n\xc3\x83"},
    };
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        Text text = {0};
        text_add(&text, sources[i][0]);
        assert_true(file_decode_source(&text, &(Error){0}));
        assert_string_equal(text.data, sources[i][1]);
        text_free(&text);
    }
}

static void assert_edit(const char *edits, bool works, const char *expected) {
    Text source = {0};
    Error error;
    text_add(&source, "f() {\n  x;\n\n}\ng() {\n  x;\n}\n");
    assert_int_equal(edits_apply(edits, &source, &error), works);
    assert_string_equal(works ? source.data : error.message, expected);
    text_free(&source);
}

static void edits_replace_one_place(void **state) {
    (void)state;
    assert_edit("// why\n@@ replace\nf() {\n...\n}\n@@ with\n@@ replace\n  x;\n@@ with\n  y;\n", true,
                "g() {\n  y;\n}\n");
    assert_edit("\n@@ replace\n  x;\n@@ with\n", false, "2: these lines match in 2 places; give more of them");
    assert_edit("@@ replace\nx;\n@@ with\n", false, "1: these lines are not in the file that is being edited");
    assert_edit("@@ replace\nf() {\n", false, "1: expected `@@ replace`, some lines, and `@@ with`");
}

static void built_in_course_and_its_attempts_load(void **state) {
    (void)state;
    Course course;
    Error error = {""};
    bool loaded = course_load(NULL, &course, &error);
    assert_string_equal(error.message, "");
    assert_true(loaded);
    char *folder = attempts_folder(&course);
    StatedAttempts attempts = {0};
    VEC_EACH(exercise, &course.exercises) {
        if (!stated_attempts_load(exercise, folder, &attempts, &error)) fail_msg("%s", error.message);
    }
    assert_true(attempts.count > 2 * course.exercises.count);
    stated_attempts_free(&attempts);
    free(folder);
    course_free(&course);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(reads_settings_hints_and_order),  scratch_test(mistakes_have_a_file_and_line),
        scratch_test(text_is_read_as_editors_save_it), cmocka_unit_test(utf8_in_a_source_outlasts_a_stray_byte),
        scratch_test(edits_replace_one_place),         scratch_test(built_in_course_and_its_attempts_load),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
