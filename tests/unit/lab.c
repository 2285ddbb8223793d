#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "runner/lab/opening.h"
#include "runner/lab/room.h"
#include "tests/unit/support/unit.h"

#define FIXTURE WARPBOOK_SOURCE_DIR "/tests/fixtures/formats/lab-1/"

static Text read_whole(const char *path) {
    Text text = {0};
    assert_true(file_read(path, 1 << 20, &text, &(Error){0}));
    return text;
}

static Text fixture_record(void) {
    return read_whole(FIXTURE "drop/0c4e7d1fa2b8493e95d06f3a7c18b5e2.0");
}

static void end_times_are_read_as_people_type_them(void **state) {
    (void)state;
    setenv("TZ", "UTC", 1);
    tzset();
    const double noon = 1893499200; // of 2030-01-01
    static const struct {
        const char *typed;
        int minutes; // 0 if it is refused
    } cases[] = {{"90m", 90},    {"+1h30m", 90},  {"1h 30min", 90},           {"1.5h", 90},
                 {"15:30", 210}, {"3:30pm", 210}, {"2030-01-02 12:00", 1440}, {"3 PM", 180},
                 {"3:30", 0},    {"90", 0},       {"2030-02-30 12:00", 0},    {"", 0},
                 {"1e99h", 0},   {"25:00", 0},    {"01/02/2030 12:00", 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double ends = 0;
        bool parsed = opening_parse_end(cases[i].typed, noon, &ends, &(Error){0});
        assert_int_equal(parsed ? (int)(ends - noon) / 60 : 0, cases[i].minutes);
    }
}

static void format_1_is_written_as_it_is_read(void **state) {
    (void)state;
    Text kept = fixture_record(), written = {0};
    ProgressRecord record;
    size_t start = progress_record_parse(kept.data, kept.length, kept.length, &record, &(Error){0});
    progress_record_write(&record, kept.data + start, kept.length - start, &written);
    assert_string_equal(written.data, kept.data);
    progress_record_free(&record);
    text_free(&written);
    text_free(&kept);

    LabPlan plan;
    kept = read_whole(FIXTURE PLAN_FILE);
    assert_true(plan_parse(&kept, &plan, &(Error){0}));
    plan_write(&plan, &written);
    assert_string_equal(written.data, kept.data);
    plan_free(&plan);
    text_free(&written);
    text_free(&kept);
}

static void put(const char *path, const Text *content, size_t length) {
    assert_true(file_write_scratch(path, content->data, length, &(Error){0}));
    chmod(path, 0644);
}

static Room open_fixture(void) {
    Text plan = read_whole(FIXTURE PLAN_FILE);
    assert_true(folder_make("lab/drop", &(Error){0}));
    put("lab/" PLAN_FILE, &plan, plan.length);
    text_free(&plan);
    Room room;
    assert_true(room_open(&room, "lab", &(Error){0}));
    return room;
}

static void a_write_cut_anywhere_leaves_the_other_file_standing(void **state) {
    (void)state;
    Room room = open_fixture();
    Text record = fixture_record();
    put("lab/drop/name.0", &record, record.length);
    for (size_t length = 0; length < record.length; length += 7) {
        put("lab/drop/name.1", &record, length);
        assert_true(room_refresh(&room, &(Error){0}));
        assert_non_null(room.drop.files.items[1].fault);
        assert_int_equal(room.learners.count, 1);
        assert_int_equal(room.learners.items[0].passed, 1);
    }
    text_free(&record);
    room_close(&room);
}

// The sanitizers are the judge of the damaged files that still parse.
static void a_damaged_record_is_used_or_skipped(void **state) {
    (void)state;
    Room room = open_fixture();
    Text record = fixture_record();
    size_t used = 0, skipped = 0;
    for (size_t i = 0; i < record.length; i++) {
        char path[32], original = record.data[i];
        snprintf(path, sizeof path, "lab/drop/%zu", i);
        record.data[i] = "x9\"{"[i % 4];
        put(path, &record, record.length);
        record.data[i] = original;
        assert_true(room_refresh(&room, &(Error){0}));
        json_decref(room_to_json(&room, false));
        Text source = {0};
        Report report = {0};
        if (room.learners.count) room_read_work(&room, room.learners.items, 0, &source, &report, &(Error){0});
        used += room.learners.count;
        skipped += room.drop.files.items[0].fault != NULL;
        report_free(&report);
        text_free(&source);
        path_remove(path);
    }
    assert_int_equal(used + skipped, record.length);
    assert_true(used > 0 && skipped > 0);
    text_free(&record);
    room_close(&room);
}

static void a_flood_of_files_is_not_read(void **state) {
    (void)state;
    Room room = open_fixture();
    for (int i = 0; i < 300; i++) {
        char path[32];
        snprintf(path, sizeof path, "lab/drop/%d", i);
        scratch_write(path, "junk");
    }
    assert_true(room_refresh(&room, &(Error){0}));
    assert_int_in_range(room.drop.files.count, 1, 100);
    assert_int_in_range(room.notes.count, 1, 12);
    room_close(&room);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(end_times_are_read_as_people_type_them),
        cmocka_unit_test(format_1_is_written_as_it_is_read),
        scratch_test(a_write_cut_anywhere_leaves_the_other_file_standing),
        scratch_test(a_damaged_record_is_used_or_skipped),
        scratch_test(a_flood_of_files_is_not_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
