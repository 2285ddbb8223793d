#include "runner/store/database.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runner/os/files/files.h"
#include "runner/os/locks/lease.h"

enum { BUSY_MILLISECONDS = 15000, QUICK_TO_VERIFY_PAGES = 1024 };

struct Database {
    sqlite3 *connection;
    char *path;
    const DatabaseFormat *format;
    Lease lease;
    bool migrated, verified, failed;
    Error error;
};

static void fail_as_damaged(Database *database, const char *cause) {
    database->failed = true;
    error_format(&database->error, "%s is damaged (%s), and was left as it is. %s", database->path, cause,
                 database->format->if_damaged);
}

static const char *remedy_for(int code) {
    switch (code) {
    case SQLITE_BUSY: return "Another program is holding it: close that and try again.";
    case SQLITE_FULL: return "Free some disk space and try again.";
    case SQLITE_READONLY:
    case SQLITE_CANTOPEN:
    case SQLITE_PERM: return "You need to be able to write both this file and its folder.";
    default: return "Check the disk and your quota, and try again.";
    }
}

// SQLite's own words for a quota that is used up, or a journal that it cannot make, name no cause.
static bool has_usable_folder(const Database *database, Error *error) {
    SCOPED_FREE char *folder = path_folder(database->path);
    return folder_takes_writes(folder, error) ||
           error_set(error, "cannot use %s: %s.", path_name(database->path), error->message);
}

static bool succeeded(Database *database, int code) {
    if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE) return true;
    if (database->failed) return false;
    const char *cause = sqlite3_errmsg(database->connection);
    // Our SQL is fixed, so a plain error means that a table is not as its format says.
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR) {
        fail_as_damaged(database, cause);
    } else if ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && !has_usable_folder(database, &database->error)) {
        database->failed = true;
    } else {
        database->failed = true;
        error_format(&database->error, "cannot use %s: %s. %s", database->path, cause, remedy_for(code));
    }
    return false;
}

static void execute(Database *database, const char *script) {
    if (!database->failed) succeeded(database, sqlite3_exec(database->connection, script, NULL, NULL, NULL));
}

static int bind_value(sqlite3_stmt *statement, int index, char type, va_list *values) {
    if (type == 'i') return sqlite3_bind_int64(statement, index, va_arg(*values, int64_t));
    if (type == 'd') return sqlite3_bind_double(statement, index, va_arg(*values, double));
    if (type == 's') return sqlite3_bind_text(statement, index, va_arg(*values, const char *), -1, SQLITE_STATIC);
    const Text *text = va_arg(*values, const Text *);
    return sqlite3_bind_blob64(statement, index, text_string(text), text->length, SQLITE_STATIC);
}

static sqlite3_stmt *prepare(Database *database, const char *sql, const char *types, va_list *values) {
    sqlite3_stmt *statement = NULL;
    if (database->failed || !succeeded(database, sqlite3_prepare_v2(database->connection, sql, -1, &statement, NULL)))
        return NULL;
    for (int i = 0; types[i]; i++) succeeded(database, bind_value(statement, i + 1, types[i], values));
    return statement;
}

sqlite3_stmt *database_query(Database *database, const char *sql, const char *types, ...) {
    va_list values;
    va_start(values, types);
    sqlite3_stmt *statement = prepare(database, sql, types, &values);
    va_end(values);
    return statement;
}

bool database_next(Database *database, sqlite3_stmt *statement) {
    int code = database->failed ? SQLITE_DONE : sqlite3_step(statement);
    if (code == SQLITE_ROW) return true;
    succeeded(database, code);
    sqlite3_finalize(statement);
    return false;
}

int64_t database_run(Database *database, const char *sql, const char *types, ...) {
    va_list values;
    va_start(values, types);
    sqlite3_stmt *statement = prepare(database, sql, types, &values);
    va_end(values);
    int64_t result = 0;
    while (database_next(database, statement)) result = sqlite3_column_int64(statement, 0);
    return result;
}

const char *column_string(sqlite3_stmt *statement, int column) {
    const char *string = (const char *)sqlite3_column_text(statement, column);
    return string ? string : "";
}

char *column_copy(sqlite3_stmt *statement, int column) {
    return sqlite3_column_type(statement, column) == SQLITE_NULL ? NULL : xstrdup(column_string(statement, column));
}

void column_add_bytes(sqlite3_stmt *statement, int column, Text *text) {
    const void *bytes = sqlite3_column_blob(statement, column);
    if (bytes) text_add_bytes(text, bytes, (size_t)sqlite3_column_bytes(statement, column));
}

static void verify(Database *database) {
    sqlite3_stmt *row = database_query(database, "PRAGMA quick_check(1)", "");
    while (database_next(database, row))
        if (strcmp(column_string(row, 0), "ok")) fail_as_damaged(database, "it fails SQLite's integrity check");
    database->verified = !database->failed;
}

bool database_refuse(Database *database, const Error *reason) {
    if (database->failed) return false;
    database->error = *reason;
    database->failed = true;
    return true;
}

bool database_has_failed(const Database *database) {
    return database->failed;
}

bool database_end(Database *database, Error *error) {
    execute(database, "COMMIT");
    if (!database->failed) return true;
    sqlite3_exec(database->connection, "ROLLBACK", NULL, NULL, NULL);
    database->failed = false;
    *error = database->error;
    return false;
}

// 0 for a file with nothing in it yet.
static int read_version(Database *database) {
    int64_t id = database_run(database, "PRAGMA application_id", "");
    int64_t version = database_run(database, "PRAGMA user_version", "");
    int64_t tables = database_run(database, "SELECT count(*) FROM sqlite_master", "");
    if (database->failed || (id == 0 && version == 0 && tables == 0)) return 0;
    if (version > database->format->version && (id == database->format->application_id || id == 0)) {
        database->failed = true;
        error_format(&database->error,
                     "%s was written by a newer warpbook (format %lld; this one reads up to %d), and was left as it "
                     "is. Update warpbook to use it.",
                     database->path, (long long)version, database->format->version);
    } else if (id != database->format->application_id || version < 1) {
        database->failed = true;
        error_format(&database->error, "%s is some other kind of database, and was left as it is. %s", database->path,
                     database->format->if_damaged);
    }
    return (int)version;
}

// Even reading would do harm: SQLite would take the journal of a new file with that name for its own.
static void refuse_if_moved(Database *database) {
    int moved = 0;
    if (!database->failed) sqlite3_file_control(database->connection, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    if (!moved) return;
    database->failed = true;
    error_format(&database->error, "%s was deleted or replaced while in use. Quit warpbook and start it again.",
                 database->path);
}

void database_begin(Database *database, DatabaseAccess access) {
    if (!database->failed) database->failed = !lease_renew(&database->lease, &database->error);
    refuse_if_moved(database);
    execute(database, access == DATABASE_READ ? "BEGIN" : "BEGIN IMMEDIATE");
    if (access == DATABASE_READ) return;
    // A newer warpbook may have upgraded it since it was opened.
    if (database->migrated) read_version(database);
    if (!database->verified && (access == DATABASE_WRITE_CAREFULLY ||
                                database_run(database, "PRAGMA page_count", "") <= QUICK_TO_VERIFY_PAGES))
        verify(database);
}

// Foreign keys are not yet enforced, so that a migration can rebuild a table without its rows' deletion cascading.
static bool migrate(Database *database, Error *error) {
    const DatabaseFormat *format = database->format;
    database_begin(database, DATABASE_READ);
    int version = read_version(database);
    if (!database_end(database, error)) return false;
    if (version == format->version) return true;

    database_begin(database, DATABASE_WRITE_CAREFULLY);
    // Another process may have got here first.
    for (version = read_version(database); !database->failed && version < format->version; version++)
        execute(database, format->migrations[version]);
    if (database_run(database, "SELECT count(*) FROM pragma_foreign_key_check", ""))
        fail_as_damaged(database, "a row refers to one that is missing");
    SCOPED_FREE char *stamp =
        xasprintf("PRAGMA application_id = %d; PRAGMA user_version = %d", format->application_id, version);
    execute(database, stamp);
    return database_end(database, error);
}

// The journal stays SQLite's default, the rollback journal. WAL does not work on network file systems or in read-only
// folders, and writes here are too rare to gain from it.
static bool connect_to(Database *database, const char *file, Error *error) {
    succeeded(database, sqlite3_open_v2(file, &database->connection, SQLITE_OPEN_READWRITE, NULL));
    sqlite3_busy_timeout(database->connection, BUSY_MILLISECONDS);
    execute(database, "PRAGMA trusted_schema = OFF; PRAGMA cell_size_check = ON; PRAGMA temp_store = MEMORY");
    database->migrated = migrate(database, error);
    if (database->migrated) execute(database, "PRAGMA foreign_keys = ON");
    return database->migrated;
}

// SQLite would play an old journal into the next file of this name.
static void remove_journal(const char *path) {
    SCOPED_FREE char *journal = xasprintf("%s-journal", path);
    unlink(journal);
}

static bool cannot_make(const Database *database, Error *error) {
    int cause = errno;
    return has_usable_folder(database, error) &&
           error_set(error, "cannot make %s: %s", database->path, strerror(cause));
}

// A new file gets its name only when it is whole, so an empty one is never the trace of a kill.
static bool make_file(const Database *database, const char *folder, Error *error) {
    SCOPED_FREE char *draft = xasprintf("%s/.warpbook-new-%s", folder, path_name(database->path));
    unlink(draft);
    remove_journal(draft);
    int made = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, database->format->is_private ? 0600 : 0644);
    if (made < 0) return cannot_make(database, error);
    close(made);
    Database fresh = {.path = database->path, .format = database->format};
    bool whole = connect_to(&fresh, draft, error);
    sqlite3_close(fresh.connection);
    remove_journal(database->path);
    whole = whole && (rename(draft, database->path) == 0 || cannot_make(database, error));
    if (!whole) unlink(draft);
    return whole;
}

static bool make_if_missing(const Database *database, Error *error) {
    struct stat status;
    if (!strcmp(database->path, ":memory:") || lstat(database->path, &status) == 0) return true;
    // Processes take turns by the folder's lock, and the lease keeps other hosts away.
    SCOPED_FREE char *folder = path_folder(database->path);
    int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock >= 0) flock(lock, LOCK_EX);
    bool there = lstat(database->path, &status) == 0 || make_file(database, folder, error);
    if (lock >= 0) close(lock);
    return there;
}

Database *database_open(const char *path, const DatabaseFormat *format, Error *error) {
    Database *database = xcalloc(1, sizeof *database);
    database->path = xstrdup(path);
    database->format = format;
    if (lease_take(&database->lease, path, error) && make_if_missing(database, error) &&
        connect_to(database, path, error))
        return database;
    database_close(database);
    return NULL;
}

void database_close(Database *database) {
    if (!database) return;
    sqlite3_close(database->connection);
    lease_release(&database->lease);
    free(database->path);
    free(database);
}

bool database_is_empty(const char *path) {
    struct stat status;
    // SQLite takes a file of one byte for an empty one.
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size <= 1;
}

bool database_is_at(const char *path) {
    static const char magic[] = "SQLite format 3";
    char start[sizeof magic];
    FILE *file = path_is_file(path) ? fopen(path, "re") : NULL;
    if (!file) return false;
    bool found = fread(start, sizeof start, 1, file) == 1 && !memcmp(start, magic, sizeof magic);
    fclose(file);
    return found;
}
