// Stands in for a later warpbook: takes a course.db from format 1 to a made-up format 2, which rebuilds a table.
#include <stdio.h>

#include "runner/store/database.h"

static const char *const migrations[] = {
    "a file in format 1 never runs this",
    "CREATE TABLE rebuilt (id INTEGER PRIMARY KEY, hash TEXT NOT NULL UNIQUE, starter INTEGER NOT NULL,"
    "  content BLOB NOT NULL, bytes INTEGER NOT NULL);"
    "INSERT INTO rebuilt SELECT *, length(content) FROM sources;"
    "DROP TABLE sources;"
    "ALTER TABLE rebuilt RENAME TO sources;"
    "CREATE INDEX attempts_by_time ON attempts (time)",
};

int main(void) {
    const DatabaseFormat format = {0x57415250, migrations, COUNT_OF(migrations), "", false};
    Error error;
    Database *database = database_open("course.db", &format, &error);
    if (!database) {
        fprintf(stderr, "%s\n", error.message);
        return 3;
    }
    database_close(database);
    return 0;
}
