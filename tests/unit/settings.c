#include "runner/course/settings.h"

#include "tests/unit/support/unit.h"

static void load(const char *section, const char *key, const char *value, Settings *settings) {
    SCOPED_FREE char *text = xasprintf("[%s]\n%s = %s\n", section, key, value);
    scratch_write("a.ini", text);
    assert_true(settings_load("a.ini", settings, &(Error){0}));
}

static void reads_values_as_meant(void **state) {
    (void)state;
    static const char *const cases[][4] = {
        {"exercise", "kind", "\"bug\"", "bug"},
        {"exercise", "kind", "'bug' #or write", "bug"},
        {"exercise", "kind", "bug\t# or write", "bug"},
        {"exercise", "flags", "-DA=\"x\" # one\n  -DB # two", "-DA=\"x\" -DB"},
        {"exercise", "title", "“Twice”", "Twice"},
        {"exercise", "title", "\"A long\n  title\"", "A long title"},
        {"exercise", "title", "\"Fast\" is not \"right\"", "\"Fast\" is not \"right\""},
        {"exercise", "title", "'\"Hello\"'", "\"Hello\""},
        {"exercise", "title", "#pragma and the # sign", "#pragma and the # sign"},
        {"chapter", "summary", "'Tis the # of threads", "'Tis the # of threads"},
        {"predict", "a", "\"abc\"", "\"abc\""},
        {"predict", "answer", "\"b\" # not a", "b"},
        {"starter", "sim", "compile-error expected a #endif", "compile-error expected a #endif"},
        {"assignment", "title", "Lab\u00a01", "Lab 1"},
        {"assignment", "title", "\"Scan ; sort\" ; the first", "Scan ; sort"},
        {"assignment", "title", "Lab #1 # the first", "Lab #1"},
        {"assignment", "title", "\"Lab # 1\" # the first", "Lab # 1"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCOPED(settings_free) Settings settings = {0};
        load(cases[i][0], cases[i][1], cases[i][2], &settings);
        assert_string_equal(settings_find(&settings, cases[i][0], cases[i][1])->value, cases[i][3]);
    }
}

static int number_in(const char *value) {
    SCOPED(settings_free) Settings settings = {0};
    load("exercise", "order", value, &settings);
    int number = 0;
    return settings_require_number(&settings, "exercise", "order", 0, 99, &number, &(Error){0}) ? number : -1;
}

static void reads_numbers_as_meant(void **state) {
    (void)state;
    static const char *const tens[] = {"\"10\"", "10 # early", "10 #early", "10# early", "'10' ; early"};
    for (size_t i = 0; i < COUNT_OF(tens); i++) assert_int_equal(number_in(tens[i]), 10);
    static const char *const refused[] = {"\"10", "# 10", "\"#10\"", "10 20 # early"};
    for (size_t i = 0; i < COUNT_OF(refused); i++) assert_int_equal(number_in(refused[i]), -1);
}

int main(void) {
    const struct CMUnitTest tests[] = {scratch_test(reads_values_as_meant), scratch_test(reads_numbers_as_meant)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
