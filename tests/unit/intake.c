#include "runner/grade/intake/intake.h"

#include <archive.h>
#include <archive_entry.h>
#include <string.h>

#include "runner/grade/intake/copies.h"
#include "runner/grade/intake/names.h"
#include "runner/grade/intake/unpack.h"
#include "runner/grade/zip.h"
#include "tests/unit/support/unit.h"

#define EXERCISE(word) \
    { .name = word, .starter_path = "starter.cu", .solution_path = "solution.cu" }

static Exercise exercises[] = {EXERCISE("shared-init"), EXERCISE("scan"), EXERCISE("scan-2")};
static const Course course = {.exercises = {exercises, COUNT_OF(exercises), 0}};

static void matches_files_to_exercises(void **state) {
    (void)state;
    static const char *const cases[][2] = {{"Shared_Init (1).CU", "shared-init"},
                                           {"shared init - Copy (2).cu", "shared-init"},
                                           {"SharedInit.cu.txt", "shared-init"},
                                           {"Copy of shared-init copy 2.cu", "shared-init"},
                                           {"shared-init.cu-3.cu", "shared-init"},
                                           {"scan (2).cu", "scan"},
                                           {"scan-2.cu", "scan-2"},
                                           {"scan-2 (1).cu", "scan-2"},
                                           {"shared-init-old.cu", NULL},
                                           {"kernel.cu", NULL},
                                           {"(1).cu", NULL},
                                           {"-.cu", NULL}};
    Error error;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Exercise *found = name_match_exercise(&course, cases[i][0], false, &error);
        if (!string_equal(found ? found->name : NULL, cases[i][1])) fail_msg("%s", cases[i][0]);
    }
    assert_null(name_match_exercise(&course, "scan-2.cu", true, &error));
    assert_contains(error.message, "scan-2, or scan handed in again");
}

static void reads_platforms_names(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"núñezzoë_LATE_12_345_a_1_2_b.cu", "12|núñezzoë|a_1_2_b.cu|late"},
        {"de_la_cruz_12_345_LATE_x.cu", "12|de_la_cruz|LATE_x.cu|"},
        {"LATE_anon_aB3xZ_345_x.cu", "anon_aB3xZ||x.cu|late"},
        {"doe_12_text.html", "12|doe|text.html|"},
        {"Jo Doe_77_assignsubmission_file_", "77|Jo Doe||"},
        {"Jo Doe_77_assignsubmission_file_x_1_2_y.cu", "77|Jo Doe|x_1_2_y.cu|"},
        {"doe_12_345_Jo_77_assignsubmission_file_x.cu", "12|doe|Jo_77_assignsubmission_file_x.cu|"},
        {"Default group_assignsubmission_file_x_1_2_y.cu", "group-default|Default group|x_1_2_y.cu|"},
        {"Year 2_assignsubmission_file", "group-default|Year 2||"},
        {"doe_12_x.cu", NULL}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        PlatformName name;
        assert_int_equal(platform_name_parse(cases[i][0], &name), cases[i][1] != NULL);
        if (!cases[i][1]) continue;
        char *shown = xasprintf("%s|%s|%s|%s", name.id, name.person, name.file, name.late ? "late" : "");
        assert_string_equal(shown, cases[i][1]);
        free(shown);
        platform_name_free(&name);
    }
}

static void assert_gives(char *actual, const char *expected) {
    assert_string_equal(actual, expected);
    free(actual);
}

static void folds_names(void **state) {
    (void)state;
    assert_gives(name_fold("Núñez, Zoë"), "nunezzoe");
    assert_gives(name_fold("Zoe\xcc\x88 O’Neil"), "zoeoneil");
    assert_gives(name_fold("ИВАН 李"), "иван李");
    assert_gives(name_for_file("Zoë 12"), "Zoë 12");
    char *first = name_for_file("../a"), *second = name_for_file("./.a");
    assert_true(first[0] != '.' && !strchr(first, '/') && strcmp(first, second));
    free(first);
    free(second);
}

// `files` is "PATH=CONTENT PATH=CONTENT ...". Gives each student's answer to scan, then the serious notices.
static char *take_in_for(const Assignment *assignment, const char *input, const char *files) {
    Strings words = {0};
    strings_split(&words, files, " ");
    Zip zip;
    Error error;
    zip_start(&zip);
    VEC_EACH(word, &words) {
        char *content = strchr(*word, '=');
        *content++ = '\0';
        zip_add(&zip, *word, &(Text){content, strlen(content), 0}, false);
    }
    assert_true(zip_finish(&zip, input, &error));
    strings_free(&words);
    scratch_write("starter.cu", "starter");

    Database *grades = grades_open(":memory:", &error);
    database_begin(grades, DATABASE_WRITE);
    int64_t round = grades_add_round(grades, 0);
    Text shown = {0};
    if (!intake_read(grades, round, assignment, input, NULL, &error)) text_add(&shown, "refused");
    Students students = {0};
    grades_students(grades, round, NULL, &students);
    VEC_EACH(student, &students) {
        Answer answer;
        grades_answer(grades, round, student->id, "scan", &answer);
        text_addf(&shown, "%s%s=", shown.length ? " " : "", student->id);
        store_read_source(grades, answer.source, &shown);
        if (!answer.source) text_add(&shown, answer.problem || student->doubt ? "review" : "missing");
        answer_free(&answer);
    }
    Notices notices = {0};
    grades_notices(grades, round, NULL, &notices);
    VEC_EACH(notice, &notices) {
        if (notice->serious) text_addf(&shown, " !%s", notice->path);
    }
    assert_true(database_end(grades, &error));
    notices_free(&notices);
    students_free(&students);
    database_close(grades);
    return text_take(&shown);
}

static char *take_in(const char *input, const char *files) {
    return take_in_for(&(Assignment){.course = course}, input, files);
}

static void finds_whose_work_it_is(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"a/scan.cu=1 b/x/y/scan.cu=2 c/notes.txt=3", "a=1 b=2 c=missing"},
        {"outer/inner/a/scan.cu=1 outer/inner/b/scan.cu=2 list.csv=0", "a=1 b=2"},
        {"class/a/scan.cu=1", "a=1"},
        {"a/one/scan.cu=1 a/two/shared-init.cu=2", "a=1"},
        {"a/scan.cu=1 scan.cu=2", "a=1 !scan.cu"},
        {"a\\work\\scan.cu=1 b/scan.cu=2", "a=1 b=2"},
        {"scan.cu=1", "refused !scan.cu"},
        {"scan.cu=1 warpbook-submission.json={\"student\":\"me\"}", "me=1"},
        {"monday/a_1_5_scan.cu=1 monday/b_2_6_scan.cu=2 friday/c_3_7_scan.cu=3 friday/d_4_8_link.txt=4",
         "1=1 2=2 3=3 4=missing"},
        {"A_1_assignsubmission_file_scan.cu=1 B_2_assignsubmission_file/scan.cu=2", "1=1 2=2"},
        {"a_2026_03_lab/scan.cu=1 b_2026_03_lab/scan.cu=2", "a_2026_03_lab=1 b_2026_03_lab=2"},
        // Nothing inside a student's own folder can make it someone else's.
        {"a/scan.cu=1 a/warpbook-submission.json={\"student\":\"b\"} b/scan.cu=2", "a=1 b=2"},
        {"a/x_7_1_scan.cu=1 a/y_8_1_scan.cu=1 7/scan.cu=2", "a=review 7=2 !a/x_7_1_scan.cu !a/y_8_1_scan.cu"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) assert_gives(take_in("class.zip", cases[i][0]), cases[i][1]);
}

// Neither Windows nor macOS marks how a name is encoded, and in this locale libarchive does not either.
static void reads_unmarked_names(void **state) {
    (void)state;
    struct archive *zip = archive_write_new();
    archive_write_set_format_zip(zip);
    assert_int_equal(archive_write_open_filename(zip, "names.zip"), ARCHIVE_OK);
    static const char *const names[] = {"José.txt", "Zo\x89.txt"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct archive_entry *entry = archive_entry_new();
        archive_entry_set_pathname(entry, names[i]);
        archive_entry_set_filetype(entry, AE_IFREG);
        assert_int_equal(archive_write_header(zip, entry), ARCHIVE_OK);
        archive_entry_free(entry);
    }
    archive_write_free(zip);
    DownloadItems items = {0};
    assert_true(unpack("names.zip", NULL, &items, &(Error){0}));
    assert_int_equal(items.count, 2);
    assert_string_equal(items.items[0].path, "José.txt");
    assert_string_equal(items.items[1].path, "Zoë.txt");
    download_items_free(&items);
}

static void never_guesses_between_files(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"a/scan.cu=1 a/scan(1).cu=2", "a=review"},
        {"a/scan.cu=1 a/scan(1).cu=1", "a=1"},
        {"a/scan.cu=starter a/scan(1).cu=2", "a=2"},
        {"a/work/scan.cu=starter a/solutions/scan.cu=2 b/scan.cu=3", "a=starter b=3"},
        {"a_1_9_scan.cu=1 a_1_10_scan-1.cu=2", "1=2"},
        {"a/scan.cpp=1", "a=review !a/scan.cpp"},
        {"a/scan.cu=1 a/scan.pdf=2", "a=1"},
        {"a/scan.cu=#include\"mine.h\" a/mine.h=2", "a=review"},
        {"a/work.zip=damaged b/scan.cu=2", "a=review b=2 !a/work.zip"},
        {"a/scan.cu=1 a/../b/scan.cu=2 b/scan.cu=3", "a=1 b=3 !"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) assert_gives(take_in("download.zip", cases[i][0]), cases[i][1]);
}

static void takes_files_of_other_names(void **state) {
    (void)state;
    Assigned assigned[] = {{&exercises[1], 1}, {&exercises[0], 1}};
    ListedFile listed = {"part2", &exercises[1]};
    Assignment assignment = {.course = course, .assigned = {assigned, 1, 0}, .files = {&listed, 1, 0}};
    static const char *const alone[][2] = {
        {"a/template.cu=1 a/report.pdf=2", "a=1"},
        {"a/template.cu=1 a/scan.cu=2", "a=2 !a/template.cu"},
        {"a/template.cu=1 a/test.cu=2", "a=review !a/template.cu !a/test.cu"},
        {"a/template.cu=1 a/template(1).cu=2", "a=review"},
        {"a_1_9_template.cu=1 a_1_10_template-1.cu=2", "1=2"},
        {"a_1_9_template.cu=1 a_1_10_test.cu=2", "1=review !a_1_10_test.cu !a_1_9_template.cu"},
        {"a/test.cu=1 a/scan.cpp=2", "a=review !a/scan.cpp !a/test.cu"},
        {"a/test.cu=1 a/work.zip=damaged", "a=review !a/test.cu !a/work.zip"},
        {"a/template.cu=1 a/scan.cu=starter", "a=1"},
        {"a/shared-init.cu=1", "a=missing"},
    };
    for (size_t i = 0; i < COUNT_OF(alone); i++)
        assert_gives(take_in_for(&assignment, "download.zip", alone[i][0]), alone[i][1]);
    assignment.assigned.count = 2;
    static const char *const of_two[][2] = {
        {"a/template.cu=1", "a=review !a/template.cu"},
        {"a/template.cu=1 a/shared-init.cu=2", "a=1"},
        {"a/shared-init-old.cu=1 a/shared-init.cu=2", "a=review !a/shared-init-old.cu"},
        {"a/Part2(1).CU=1", "a=1"},
        {"a/part2.cu=1 a/scan.cu=2", "a=review"},
    };
    for (size_t i = 0; i < COUNT_OF(of_two); i++)
        assert_gives(take_in_for(&assignment, "download.zip", of_two[i][0]), of_two[i][1]);
}

static const char *compare(const char *starter, const char *solution, const char *source) {
    Original original;
    original_learn(&original, &(Text){(char *)starter, 0, 0}, &(Text){(char *)solution, 0, 0});
    const char *likeness = original_compare(&original, &(Text){(char *)source, 0, 0});
    original_free(&original);
    return likeness;
}

static void tells_copies_from_honest_fixes(void **state) {
    (void)state;
    const char *starter = "// Fill the row, then read it back.\nwrite(); read();";
    const char *solution = "// Fill the row, then read it back.\nwrite();\n"
                           "// Nobody may read before the write is done, so all wait here.\nwait(); read();";
    assert_null(compare(starter, solution, "// Fill the row, then read it back.\nwrite(); wait(); read();"));
    assert_non_null(
        compare(starter, solution, "put(); /* Nobody may read before the\n write is done, so all wait here. */"));
    Text written = {0}, spaced = {0};
    for (int i = 0; i < 40; i++) {
        text_addf(&written, "a[%d]=b;", i);
        text_addf(&spaced, "a[ %d ] = b; // mine\n", i);
    }
    assert_string_equal(compare(starter, written.data, spaced.data), "it has the solution's code");
    assert_null(compare(starter, written.data, "for (int i = 0; i < 40; i++) a[i] = b;"));
    text_free(&written);
    text_free(&spaced);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(matches_files_to_exercises),
                                       cmocka_unit_test(reads_platforms_names),
                                       cmocka_unit_test(folds_names),
                                       scratch_test(finds_whose_work_it_is),
                                       scratch_test(reads_unmarked_names),
                                       scratch_test(never_guesses_between_files),
                                       scratch_test(takes_files_of_other_names),
                                       cmocka_unit_test(tells_copies_from_honest_fixes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
