#include "runner/store/database.h"

#include <stdio.h>

#include "tests/unit/support/unit.h"

static const char *const migrations[] = {
    "CREATE TABLE notes (text TEXT UNIQUE)",
    "ALTER TABLE notes ADD COLUMN stars INTEGER DEFAULT 5",
    "DELETE FROM notes; this is not SQL",
};

static const DatabaseFormat formats[] = {
    {7, migrations, 1, "", false}, {7, migrations, 2, "", false}, {7, migrations, 3, "", false}};

static void make_first_format(void) {
    Error error;
    Database *database = database_open("notes.db", &formats[0], &error);
    assert_non_null(database);
    database_begin(database, DATABASE_WRITE);
    database_run(database, "INSERT INTO notes VALUES (?)", "s", "'); DROP TABLE notes; --");
    assert_true(database_end(database, &error));
    database_close(database);
}

static void assert_query(const DatabaseFormat *format, const char *sql, int64_t expected) {
    Error error;
    Database *database = database_open("notes.db", format, &error);
    assert_non_null(database);
    database_begin(database, DATABASE_READ);
    assert_int_equal(database_run(database, sql, ""), expected);
    assert_true(database_end(database, &error));
    database_close(database);
}

static void an_older_file_is_migrated_and_then_too_new(void **state) {
    (void)state;
    Error error;
    make_first_format();
    assert_query(&formats[1], "SELECT sum(stars) FROM notes", 5);
    assert_null(database_open("notes.db", &formats[0], &error));
    assert_contains(error.message, "format 2; this one reads up to 1");
}

static void a_failed_migration_changes_nothing(void **state) {
    (void)state;
    Error error;
    make_first_format();
    assert_null(database_open("notes.db", &formats[2], &error));
    assert_query(&formats[0], "SELECT count(*) FROM notes", 1);
}

static void a_full_disk_undoes_the_whole_transaction(void **state) {
    (void)state;
    Error error;
    make_first_format();
    Database *database = database_open("notes.db", &formats[0], &error);
    database_begin(database, DATABASE_WRITE);
    database_run(database, "PRAGMA max_page_count = 4", "");
    database_run(database, "INSERT INTO notes VALUES ('small')", "");
    database_run(database, "INSERT INTO notes VALUES (zeroblob(100000))", "");
    database_run(database, "INSERT INTO notes VALUES ('after')", "");
    assert_false(database_end(database, &error));
    assert_contains(error.message, "Free some disk space");

    database_begin(database, DATABASE_READ);
    assert_int_equal(database_run(database, "SELECT count(*) FROM notes", ""), 1);
    assert_true(database_end(database, &error));
    database_close(database);
}

static void assert_write_fails(Database *database, const char *words) {
    Error error;
    database_begin(database, DATABASE_WRITE);
    database_run(database, "INSERT INTO notes (text) VALUES ('late')", "");
    assert_false(database_end(database, &error));
    assert_contains(error.message, words);
    database_close(database);
}

static void a_file_that_is_upgraded_while_open_is_not_written(void **state) {
    (void)state;
    make_first_format();
    Database *older = database_open("notes.db", &formats[0], &(Error){0});
    assert_query(&formats[1], "SELECT count(*) FROM notes", 1);
    assert_write_fails(older, "newer warpbook");
}

static void a_file_that_is_replaced_while_open_is_not_written(void **state) {
    (void)state;
    make_first_format();
    Database *stale = database_open("notes.db", &formats[0], &(Error){0});
    assert_int_equal(remove("notes.db"), 0);
    make_first_format();
    assert_write_fails(stale, "was deleted or replaced");
}

static void rebuilding_a_table_keeps_the_rows_that_refer_to_it(void **state) {
    (void)state;
    static const char *const steps[] = {
        "CREATE TABLE rounds (id INTEGER PRIMARY KEY); CREATE TABLE marks (round REFERENCES rounds ON DELETE CASCADE);"
        "INSERT INTO rounds VALUES (1); INSERT INTO marks VALUES (1)",
        "CREATE TABLE wider (id INTEGER PRIMARY KEY, title); INSERT INTO wider SELECT id, '' FROM rounds;"
        "DROP TABLE rounds; ALTER TABLE wider RENAME TO rounds",
        "DELETE FROM rounds",
    };
    assert_query(&(DatabaseFormat){7, steps, 2, "", false}, "SELECT count(*) FROM marks", 1);
    assert_null(database_open("notes.db", &(DatabaseFormat){7, steps, 3, "", false}, &(Error){0}));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(an_older_file_is_migrated_and_then_too_new),
        scratch_test(a_failed_migration_changes_nothing),
        scratch_test(a_full_disk_undoes_the_whole_transaction),
        scratch_test(a_file_that_is_upgraded_while_open_is_not_written),
        scratch_test(a_file_that_is_replaced_while_open_is_not_written),
        scratch_test(rebuilding_a_table_keeps_the_rows_that_refer_to_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
