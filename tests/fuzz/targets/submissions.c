// A class's download and the instructor's files, through to each form of the marks.
// Parts: one of `FILES`; `moment` and a time; or else a file in the download, with its path on the first line.
#include <archive.h>
#include <archive_entry.h>

#include "runner/grade/intake/intake.h"
#include "runner/grade/intake/names.h"
#include "runner/grade/output/gradebook.h"
#include "runner/grade/output/output.h"
#include "runner/grade/policy/policy.h"
#include "tests/fuzz/support/shown.h"

#define FIXTURE WARPBOOK_SOURCE_DIR "/tests/fixtures/course"
#define EXERCISE(word) \
    { \
        .name = word, .title = word, .starter_path = FIXTURE "/exercises/01-basics/twice/twice.cu", \
        .solution_path = FIXTURE "/solutions/01-basics/twice.cu" \
    }
#define DOWNLOAD "class.tar"

enum { ASSIGNMENT, ROSTER, TIMES, GRADEBOOK, GROUPS, FILE_COUNT };
static const char *const FILES[FILE_COUNT] = {"assignment", "roster", "times", "gradebook", "groups"};

static Exercise exercises[] = {EXERCISE("twice"), EXERCISE("twice-2")};
static const Course course = {.exercises = {exercises, COUNT_OF(exercises), 0}};

// A time that is understood is shown in a form that is understood as the same minute.
static void read_moment(const Part *typed) {
    DateTime moment, again;
    Error error = {""};
    if (!date_time_parse(typed->text, "UTC0", date_time_date_order(typed->text), &moment, &error)) {
        require_cause(&error);
        return;
    }
    char *shown = date_time_show(moment.time, moment.zone);
    bool reads_back = date_time_parse(shown, NULL, DATES_UNKNOWN, &again, &error);
    REQUIRE_OF(shown, reads_back ? again.time / 60 == moment.time / 60 : strtol(shown, NULL, 10) < 2001);
    free(shown);
}

static void require_safe_file_name(const char *name) {
    char *safe = name_for_file(name);
    Text text = {safe, strlen(safe), 0};
    require_visible(&text);
    REQUIRE_OF(safe, *safe && *safe != '.' && !strpbrk(safe, "/\\\n\t") && text.length < 100);
    free(safe);
}

static void hand_in(struct archive *download, const Part *part) {
    char *path = xstrndup(part->text, strcspn(part->text, "\n"));
    size_t start = strlen(path) + (strlen(path) < part->length);
    require_safe_file_name(path);
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, path);
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_size(entry, (la_int64_t)(part->length - start));
    if (*path && archive_write_header(download, entry) >= ARCHIVE_WARN)
        archive_write_data(download, part->text + start, part->length - start);
    archive_entry_free(entry);
    free(path);
}

static void require_output(void (*output)(const MarkBook *, FILE *), const MarkBook *book) {
    Text text = {0};
    FILE *stream = open_memstream(&text.data, &text.length);
    output(book, stream);
    fclose(stream);
    require_visible(&text);
    if (output == output_json) {
        json_t *json = json_loadb(text.data, text.length, 0, NULL);
        REQUIRE_OF(text.data, json_array_size(json_object_get(json, "students")) == book->students.count);
        require_json(json);
    } else if (output == output_csv) {
        Sheet sheet;
        REQUIRE_OF(text.data,
                   sheet_parse(&text, ',', &sheet, &(Error){0}) && sheet.rows.count == book->students.count + 1);
        VEC_EACH(row, &sheet.rows) {
            REQUIRE_OF(text.data, row->count == sheet.rows.items->count);
            VEC_EACH(cell, row) REQUIRE_OF(text.data, !cell->value[0] || !strchr("=+-@", cell->value[0]));
        }
        sheet_free(&sheet);
    }
    text_free(&text);
}

// Filling in a column changes no other.
static void require_only_marks_changed(const Gradebook *gradebook) {
    const Sheet *before = &gradebook->roster.sheet;
    Text text = {0};
    Sheet after;
    sheet_write(before, &text);
    REQUIRE(file_decode_text(&text, &(Error){0}));
    REQUIRE_OF(text.data,
               sheet_parse(&text, before->separator, &after, &(Error){0}) && after.rows.count == before->rows.count);
    for (size_t row = 1; row < after.rows.count; row++) {
        for (size_t column = 0; column < before->rows.items[row].count; column++)
            REQUIRE_OF(text.data, !strcmp(sheet_cell(before, row, column), sheet_cell(&after, row, column)));
    }
    sheet_free(&after);
    text_free(&text);
}

static void fill_gradebook(const MarkBook *book, const char *title) {
    Gradebook gradebook;
    Strings notes = {0};
    Error error = {""};
    if (gradebook_load(FILES[GRADEBOOK], NULL, title, &gradebook, &error) &&
        gradebook_fill(&gradebook, book, gradebook.comments != NO_COLUMN, &notes, &error))
        require_only_marks_changed(&gradebook);
    else
        require_cause(&error);
    strings_free(&notes);
    gradebook_free(&gradebook);
}

static void report(Database *grades, int64_t round, const char *title, size_t choice) {
    void (*const outputs[])(const MarkBook *, FILE *) = {output_json, output_csv, output_text, output_junit,
                                                         output_html};
    VEC_EACH(exercise, &course.exercises)
        grades_add_question(grades, round,
                            &(Question){exercise->name, exercise->title, "", 10, store_add_source(grades, &(Text){0})});
    MarkBook book;
    Error error;
    REQUIRE_OF(error.message, book_open(&book, grades, round, &error) || database_end(grades, &error));
    VEC_EACH(student, &book.students) {
        REQUIRE(student->penalty >= 0 && student->penalty <= 1);
        if (student == book.students.items)
            grades_add_override(grades, student->id, NULL, &(Override){"why", 7.5, false}, "who");
    }
    require_output(outputs[choice % COUNT_OF(outputs)], &book);
    if (path_exists(FILES[GRADEBOOK])) fill_gradebook(&book, title);
    book_close(&book);
}

// One database serves every input, since each transaction is undone. Nothing in an input may make it fail earlier.
static void grade(const Assignment *assignment, size_t choice) {
    static Database *grades;
    Error error = {""};
    if (!grades) grades = grades_open(":memory:", &error);
    REQUIRE_OF(error.message, grades);
    database_begin(grades, DATABASE_WRITE);
    int64_t round = grades_add_round(grades, 0);
    grades_describe_round(grades,
                          &(GradingRound){.id = round, .title = assignment->title, .toolkit = "13", .devices = "sim"});
    if (intake_read(grades, round, &(Assignment){.course = course}, DOWNLOAD, NULL, &error) &&
        policy_apply(assignment, grades, round, &error))
        report(grades, round, assignment->title, choice);
    else
        require_cause(&error);
    database_refuse(grades, &(Error){"undone"});
    REQUIRE_OF(error.message, !database_end(grades, &error) && !strcmp(error.message, "undone"));
}

// An assignment that speaks of a file gets the one here, so that it cannot name another on this machine.
static const char *source_for(int file, const Part *assignment) {
    bool may_name =
        assignment && (strlen(assignment->text) < assignment->length || strcasestr(assignment->text, FILES[file]));
    return may_name || path_exists(FILES[file]) ? FILES[file] : NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    screen_choose(size);
    scratch_enter();
    Parts parts = parts_split(data, size);
    const Part *settings = NULL;
    struct archive *download = archive_write_new();
    archive_write_set_format_gnutar(download);
    REQUIRE(archive_write_open_filename(download, DOWNLOAD) == ARCHIVE_OK);
    VEC_EACH(part, &parts) {
        int file = 0;
        while (file < FILE_COUNT && !part_is(part, FILES[file])) file++;
        if (file == ASSIGNMENT) settings = part;
        if (file < FILE_COUNT)
            scratch_put(FILES[file], part);
        else if (part_is(part, "moment"))
            read_moment(part);
        else
            hand_in(download, part);
    }
    archive_write_free(download);

    AssignmentSources sources = {settings ? FILES[ASSIGNMENT] : NULL,
                                 FIXTURE,
                                 source_for(ROSTER, settings),
                                 source_for(TIMES, settings),
                                 NULL,
                                 source_for(GROUPS, settings),
                                 FILES[GRADEBOOK]};
    Assignment assignment;
    Error error = {""};
    if (assignment_load(&sources, &assignment, &error))
        grade(&assignment, size);
    else
        require_cause(&error);
    assignment_free(&assignment);
    parts_free(&parts);
    scratch_leave();
    return 0;
}
