// An SQLite file with a format version: opening, migrating, transactions and bound statements.
// A file that is damaged, newer or another program's is refused and left as it is.
//
// A failure is remembered, and later statements do nothing, until database_end reports it. So a transaction is written
// as straight-line code with one check at its end.
#pragma once

#include <sqlite3.h>
#include <stdint.h>

#include "base/error.h"
#include "base/text.h"

typedef struct {
    int32_t application_id;
    const char *const *migrations; // the SQL at index N takes format N to N + 1. Only ever append
    int version;                   // how many there are
    const char *if_damaged;        // the remedy, as a sentence
    bool is_private;               // only its owner may read a new file
} DatabaseFormat;

typedef struct Database Database;

// Makes the file if there is none, and brings an older one up to date.
Database *database_open(const char *path, const DatabaseFormat *format, Error *error);
void database_close(Database *database);

// Before its first write a file is searched for damage, if it is small enough for nobody to notice the wait.
typedef enum {
    DATABASE_READ,
    DATABASE_WRITE,
    DATABASE_WRITE_CAREFULLY, // whatever its size: for what will have no other copy
} DatabaseAccess;

void database_begin(Database *database, DatabaseAccess access);
// Fails the transaction for a reason of the caller's, unless it has failed already: then it is false.
bool database_refuse(Database *database, const Error *reason);
// Whether what it has read since database_begin cannot be trusted.
bool database_has_failed(const Database *database);
// Commits, or undoes everything and reports the first failure.
bool database_end(Database *database, Error *error);

// `types` has a letter for each `?`: s for a string or NULL, i for an int64_t, d for a double, t for a Text *.
// The values must outlive the statement.
sqlite3_stmt *database_query(Database *database, const char *sql, const char *types, ...);
// Moves to the next row. After the last it frees the statement, so always walk to the end.
bool database_next(Database *database, sqlite3_stmt *statement);
// Runs a statement to its end. Gives the first column of its last row, or 0.
int64_t database_run(Database *database, const char *sql, const char *types, ...);

// "" for NULL. It lasts until the next row.
const char *column_string(sqlite3_stmt *statement, int column);
// NULL for NULL. The caller frees it.
char *column_copy(sqlite3_stmt *statement, int column);
void column_add_bytes(sqlite3_stmt *statement, int column, Text *text);

// database_open leaves no such file, even if it is killed, but would take one for a new database.
bool database_is_empty(const char *path);
// Whether that file is any SQLite database. Not for one that this process has open, whose locks it would drop.
bool database_is_at(const char *path);
