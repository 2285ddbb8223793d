// Times, class lists, the late policy and gradebooks.
#include "runner/grade/policy/policy.h"

#include <string.h>

#include "runner/grade/output/gradebook.h"
#include "tests/unit/support/unit.h"

#define ZONE "America/New_York"
#define DUE "[assignment]\ndue = 2026-10-31 23:59 " ZONE "\n" // the clocks go back that night

static void reads_times(void **state) {
    (void)state;
    static const char *const same[] = {"2026-03-16 14:05:00",
                                       "2026-03-16T18:05:00Z",
                                       "2026-03-16 11:05:00 -0700",
                                       "2026-03-16T23:35:00.250+05:30",
                                       "Monday, 16 March 2026, 2:05:00 PM",
                                       "Mar 16th, 2026 at 2:05:00pm",
                                       "3/16/26 2:05:00 PM",
                                       "16/03/2026 14:05:00",
                                       "16.3.2026 14:05:00",
                                       "16-Mar-2026 14:05:00",
                                       "2026 16 Mar 14:05:00",
                                       "16 2026 Mar 14:05:00",
                                       "Mar 2026 16 14:05:00",
                                       "2026/03/16 19:05:00 Europe/Berlin",
                                       "Mon Mar 16 18:05:00 UTC 2026",
                                       "2026-03-16 19:05:00 GMT+1",
                                       "3/16/2026, 2:05:00\u202fPM",
                                       "2026年3月16日 14:05:00",
                                       "1773684300"};
    static const char *const refused[][2] = {{"3/4/2026 10:00", "either number"},
                                             {"2026-02-30 10:00", "no such date"},
                                             {"2026-03-16 25:00", "no such date"},
                                             {"2026-03-16 10:00:3600", "no such date"},
                                             {"16 March 20226", "no such date"},
                                             {"2026-03-16 10:00 IST", "`IST`"},
                                             {"2026-03-16 10:00 Mars/Olympus", "no time zone"},
                                             {"46097.58", "write a date"}};
    DateTime moment;
    Error error;
    for (size_t i = 0; i < COUNT_OF(same); i++) {
        if (!date_time_parse(same[i], ZONE, DATES_UNKNOWN, &moment, &error) || moment.time != 1773684300)
            fail_msg("%s", same[i]);
    }
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        assert_false(date_time_parse(refused[i][0], ZONE, DATES_UNKNOWN, &moment, &error));
        assert_contains(error.message, refused[i][1]);
    }
    assert_false(date_time_parse("2026-03-16 14:05", NULL, DATES_UNKNOWN, &moment, &error));
    assert_true(date_time_parse("Thurs 3 Sept 2026 0:05 AM UTC", NULL, DATES_UNKNOWN, &moment, &error));
    assert_int_equal(moment.earliest, 1788393900);
}

typedef struct {
    Database *grades;
    int64_t round;
    Error error;
} Class;

static Class make_class(const Student *students, size_t count) {
    Class class;
    class.grades = grades_open(":memory:", &class.error);
    database_begin(class.grades, DATABASE_WRITE);
    class.round = grades_add_round(class.grades, 0);
    for (size_t i = 0; i < count; i++) grades_put_student(class.grades, class.round, &students[i]);
    return class;
}

// `expected` is each student's penalty in percent, or words of the refusal.
static void assert_penalties(const char *settings, const char *times, const char *expected) {
    static const Student students[] = {
        {.id = "1", .origin = ORIGIN_CANVAS, .given_name = "earlyann"},
        {.id = "2", .origin = ORIGIN_CANVAS, .given_name = "núñezbo", .marked_late = true},
        {.id = "3", .origin = ORIGIN_CANVAS, .given_name = "latecy", .marked_late = true}};
    Class class = make_class(students, COUNT_OF(students));
    scratch_write("a.ini", settings);
    if (times) scratch_write("times.csv", times);
    Assignment assignment;
    AssignmentSources sources = {
        .file = "a.ini", .course = WARPBOOK_SOURCE_DIR "/tests/fixtures/course", .times = times ? "times.csv" : NULL};
    bool applied = assignment_load(&sources, &assignment, &class.error) &&
                   policy_apply(&assignment, class.grades, class.round, &class.error);
    Students judged = {0};
    Text shown = {0};
    grades_students(class.grades, class.round, NULL, &judged);
    VEC_EACH(student, &judged)
        text_addf(&shown, "[%s]", student->lateness_unknown ? "?" : points_show(100 * student->penalty).string);
    assert_contains(applied ? shown.data : class.error.message, expected);
    text_free(&shown);
    students_free(&judged);
    assignment_free(&assignment);
    database_close(class.grades);
}

static void applies_the_late_policy(void **state) {
    (void)state;
    const char *times =
        "ID,Submitted\n1,2026-10-31 23:59:59\n2,2026-11-01 23:58\n3,2026-11-09 00:00\n3,2026-10-01 00:00\n";
    assert_penalties(DUE "[late]\nper-day = 10%\n", times, "[0][10][90]");
    assert_penalties("[assignment]\ndue = 2026-10-31 17:00:00 UTC\n[late]\nper-day = 10%\n",
                     "ID,Submitted\n1,2026-10-31 17:00\n2,2026-10-31 17:00:01\n3,2026-10-31 17:01\n", "[0][10][10]");
    assert_penalties(DUE "[late]\nflat = 5%\nper-day = 12,5 %\nmost = 50%\n", times, "[0][17.5][50]");
    assert_penalties(DUE "[late]\nper-day = 10%\ngrace = 5 minutes\n", times, "[0][10][80]");
    assert_penalties(DUE "[late]\nper-day = 10%\n[extensions]\nNunez, Bo = 1 day\n3 = 2026-11-07\n", times,
                     "[0][0][20]");
    assert_penalties(DUE "[late]\nflat = \"20%\" # as agreed\n[extensions]\n3 = waived\n", NULL, "[0][20][0]");
    assert_penalties(DUE "[late]\nper-day = 10%\n", "Name;When\nBo Núñez;Monday, 2 November 2026, 9:00\n",
                     "[0][20][?]");
    assert_penalties(DUE "[late]\nper-day = 10%\n", "ID,Time\n2,11/2/2026 9:00\n3,10/31/2026 9:00\n", "[0][20][0]");
    assert_penalties(DUE "[late]\nper-day = 10%\n", "Student,Submitted\n2,2026-11-02 9:00\n", "[0][20][?]");
}

static void refuses_an_unclear_policy(void **state) {
    (void)state;
    assert_penalties(DUE "[late]\nper-day = 10%\n", NULL, "needs a CSV");
    assert_penalties(DUE "[late]\nper-day = 10%\n", "ID,Time\n2,11/2/2026 9:00\n", "times.csv, row 2: ");
    assert_penalties(DUE "[late]\nper-day = 10%\n", "ID,Date\n2,2026-11-02\n", "no time of day");
    assert_penalties(DUE "[late]\nflat = 0.2\n", NULL, "a.ini:4: `flat` must be");
    assert_penalties(DUE "[late]\nflatt = 2%\n", NULL, "has no setting `flatt`");
    assert_penalties(DUE "[extensions]\n2 = 1 day\nnunezbo = 2 days\n", NULL, "the same student");
    assert_penalties("[assignment]\ndue = 2026-10-31 23:59\n", NULL, "needs a zone");
}

// Everyone has 7.5 of 10. `expected` is the whole filled file, or words of the refusal.
static void assert_filled(const Student *students, size_t count, const char *sheet, const char *expected) {
    Class class = make_class(students, count);
    int64_t starter = store_add_source(class.grades, &(Text){0});
    grades_add_question(class.grades, class.round, &(Question){"twice", "", "", 10, starter});
    for (size_t i = 0; i < count; i++)
        grades_add_override(class.grades, students[i].id, NULL, &(Override){"", 7.5, false}, NULL);
    scratch_write("book.csv", sheet);
    MarkBook book;
    Gradebook gradebook;
    Strings notes = {0};
    Text text = {0};
    assert_true(book_open(&book, class.grades, class.round, &class.error));
    if (gradebook_load("book.csv", NULL, NULL, &gradebook, &class.error) &&
        gradebook_fill(&gradebook, &book, false, &notes, &class.error)) {
        sheet_write(&gradebook.roster.sheet, &text);
        assert_string_equal(text.data, expected);
    } else {
        assert_contains(class.error.message, expected);
    }
    text_free(&text);
    strings_free(&notes);
    gradebook_free(&gradebook);
    book_close(&book);
    database_close(class.grades);
}

static void fills_only_the_right_cells(void **state) {
    (void)state;
    static const Student canvas[] = {{.id = "1", .origin = ORIGIN_CANVAS},
                                     {.id = "2", .origin = ORIGIN_CANVAS, .given_name = "doejo"}};
    assert_filled(
        canvas, 2,
        "Export\n\nStudent;ID;Section;Lab (7)\n Points Possible;;;5,00\n\"A;\n\"\"B\"\"\"; 01 ;x\nDoe, Jo;9;x;1\n;;;",
        "Export\n\nStudent;ID;Section;Lab (7)\n Points Possible;;;5,00\n\"A;\n\"\"B\"\"\"; 01 ;x;3,75\nDoe, "
        "Jo;9;x;1\n;;;");
    assert_filled(canvas, 2, "Student,ID,Section,Lab (7),Quiz (8)\nA,1,x,,\n", "--column: \"Lab (7)\", \"Quiz (8)\"");
    assert_filled(canvas, 2, "Student,ID,Section,Lab (7)\nA,5,x,\n", "nobody in book.csv");
    assert_filled(canvas, 2, "Student,ID,Section,Lab (7)\n\"A,1,x,\nB,2,x,\n", "never closed");

    static const Student folders[] = {{.id = "JDoe"}, {.id = "Zoe Nunez"}, {.id = "Al Smith"}};
#define FOLDER_ROWS(first, second) \
    "Student,ID,SIS Login ID,Section,Lab (7)\nX,1,jdoe,x," first "\n\"Núñez, Zoë\",2,z,x," second \
    "\n\"Smith, Al\",3,a1,x,\n\"Smith, Al\",4,a2,x,\n"
    assert_filled(folders, 3, FOLDER_ROWS("", ""), FOLDER_ROWS("7.5", "7.5"));

    static const Student moodle[] = {{.id = "41", .origin = ORIGIN_MOODLE}};
#define GERMAN_ROWS(mark) \
    "ID,Vollständiger Name,Status,Bewertung,Bestwertung,Zuletzt geändert\nTeilnehmer/in41,A,x," mark \
    ",\"20,00\",-\nTeilnehmer/in42,B,x,,\"20,00\",-\n"
    assert_filled(moodle, 1, GERMAN_ROWS(""), GERMAN_ROWS("15"));
    assert_filled(moodle, 1, "Grade,Maximum Grade,Identifier\n,2E+1,Participant 41\n",
                  "Grade,Maximum Grade,Identifier\n15,2E+1,Participant 41\n");
    assert_filled(moodle, 1, "Identifier,Grade,Maximum Grade\nParticipant 41,,#REF!\n", "no one number as the maximum");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(reads_times), scratch_test(applies_the_late_policy),
                                       scratch_test(refuses_an_unclear_policy),
                                       scratch_test(fills_only_the_right_cells)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
