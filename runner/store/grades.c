// The format, and rounds. What a round holds is in grades_content.c.
#include "runner/store/grades.h"

#include <math.h>
#include <time.h>

// A released entry never changes. To change the format, add one, and a dump of it in tests/fixtures/formats.
// Numbers in `state`, `origin` and `kind` are the values of RoundState, Origin and NoticeKind.
static const char *const migrations[] = {
    "CREATE TABLE sources (id INTEGER PRIMARY KEY, hash TEXT NOT NULL UNIQUE, content BLOB NOT NULL);\n"
    "CREATE TABLE rounds (id INTEGER PRIMARY KEY, time INTEGER NOT NULL, state INTEGER NOT NULL, seed INTEGER,\n"
    "  title TEXT, toolkit TEXT, devices TEXT, course TEXT, assignment TEXT, roster TEXT, times TEXT, chosen TEXT);\n"
    "CREATE TABLE questions (round INTEGER NOT NULL REFERENCES rounds ON DELETE CASCADE, position INTEGER NOT NULL,\n"
    "  name TEXT NOT NULL, title TEXT NOT NULL, fingerprint TEXT NOT NULL, weight REAL NOT NULL,\n"
    "  starter INTEGER REFERENCES sources, PRIMARY KEY (round, name));\n"
    "CREATE TABLE students (round INTEGER NOT NULL REFERENCES rounds ON DELETE CASCADE, id TEXT NOT NULL,\n"
    "  origin INTEGER NOT NULL, given_name TEXT, marked_late INTEGER NOT NULL, digest TEXT, doubt TEXT, name TEXT,\n"
    "  penalty REAL NOT NULL DEFAULT 0, lateness TEXT, lateness_unknown INTEGER NOT NULL DEFAULT 0,\n"
    "  PRIMARY KEY (round, id));\n"
    "CREATE TABLE submissions (round INTEGER NOT NULL REFERENCES rounds ON DELETE CASCADE, student TEXT NOT NULL,\n"
    "  exercise TEXT NOT NULL, path TEXT, source INTEGER REFERENCES sources, problem TEXT, copy TEXT,\n"
    "  PRIMARY KEY (round, student, exercise));\n"
    "CREATE TABLE notices (round INTEGER NOT NULL REFERENCES rounds ON DELETE CASCADE, kind INTEGER NOT NULL,\n"
    "  student TEXT, path TEXT, cause TEXT NOT NULL, serious INTEGER NOT NULL);\n"
    "CREATE INDEX notices_by_student ON notices (round, student);\n"
    "CREATE TABLE results (round INTEGER NOT NULL REFERENCES rounds ON DELETE CASCADE, exercise TEXT NOT NULL,\n"
    "  source INTEGER NOT NULL REFERENCES sources, time INTEGER NOT NULL, verdict TEXT NOT NULL, score REAL NOT NULL,\n"
    "  max_score REAL NOT NULL, summary TEXT, review INTEGER NOT NULL, isolation TEXT NOT NULL, report TEXT NOT NULL,\n"
    "  PRIMARY KEY (round, exercise, source));\n"
    "CREATE TABLE overrides (id INTEGER PRIMARY KEY, student TEXT NOT NULL, exercise TEXT, score REAL,\n"
    "  reason TEXT NOT NULL, author TEXT, time INTEGER NOT NULL);\n"
    "CREATE INDEX overrides_by_student ON overrides (student);",

    "ALTER TABLE rounds ADD COLUMN group_list TEXT;\n"
    "ALTER TABLE rounds ADD COLUMN gradebook TEXT;\n"
    "ALTER TABLE students ADD COLUMN team TEXT;\n"
    "ALTER TABLE students ADD COLUMN work TEXT;\n"
    "ALTER TABLE students ADD COLUMN team_doubt TEXT;\n"
    "ALTER TABLE overrides ADD COLUMN adjusts INTEGER NOT NULL DEFAULT 0;",
};

static const DatabaseFormat format = {
    .application_id = 0x57415247, // "WARG"
    .migrations = migrations,
    .version = COUNT_OF(migrations),
    .if_damaged = "Put back a copy of it, or name another file with --db and grade again.",
    .is_private = true, // it holds marks and the seed
};

Database *grades_open(const char *path, Error *error) {
    return database_open(path, &format, error);
}

int64_t grades_find_round(Database *grades, RoundState state) {
    return database_run(grades, "SELECT min(id) FROM rounds WHERE state = ?", "i", (int64_t)state);
}

int64_t grades_read_round(Database *grades, int64_t id, GradingRound *round) {
    *round = (GradingRound){0};
    sqlite3_stmt *row = database_query(grades,
                                       "SELECT time, state, seed, title, toolkit, devices, course, assignment, "
                                       "roster, times, chosen, group_list, gradebook FROM rounds WHERE id = ?",
                                       "i", id);
    while (database_next(grades, row)) {
        *round = (GradingRound){id,
                                sqlite3_column_int64(row, 0),
                                sqlite3_column_int(row, 1),
                                (uint64_t)sqlite3_column_int64(row, 2),
                                column_copy(row, 3),
                                column_copy(row, 4),
                                column_copy(row, 5),
                                column_copy(row, 6),
                                column_copy(row, 7),
                                column_copy(row, 8),
                                column_copy(row, 9),
                                column_copy(row, 10),
                                column_copy(row, 11),
                                column_copy(row, 12)};
    }
    return round->id;
}

int64_t grades_add_round(Database *grades, int64_t base) {
    database_run(grades, "INSERT INTO rounds (time, state) VALUES (?, ?)", "ii", (int64_t)time(NULL),
                 (int64_t)ROUND_PROPOSED);
    int64_t round = database_run(grades, "SELECT max(id) FROM rounds", "");
    database_run(grades,
                 "INSERT INTO students (round, id, origin, given_name, marked_late, digest, doubt) "
                 "SELECT ?, id, origin, given_name, marked_late, digest, doubt FROM students "
                 "WHERE round = ? AND origin != ?",
                 "iii", round, base, (int64_t)ORIGIN_ROSTER);
    database_run(grades,
                 "INSERT INTO submissions SELECT ?, student, exercise, path, source, problem, copy "
                 "FROM submissions WHERE round = ?",
                 "ii", round, base);
    database_run(grades,
                 "INSERT INTO notices SELECT ?, kind, student, path, cause, serious FROM notices "
                 "WHERE round = ? AND kind = ?",
                 "iii", round, base, (int64_t)NOTICE_INTAKE);
    return round;
}

void grades_describe_round(Database *grades, const GradingRound *round) {
    database_run(grades,
                 "UPDATE rounds SET seed = ?, title = ?, toolkit = ?, devices = ?, course = ?, assignment = ?, "
                 "roster = ?, times = ?, chosen = ?, group_list = ?, gradebook = ? WHERE id = ?",
                 "issssssssssi", (int64_t)round->seed, round->title, round->toolkit, round->devices, round->course,
                 round->assignment, round->roster, round->times, round->chosen, round->groups, round->gradebook,
                 round->id);
}

#define ONLY_IN_FIRST(columns, table, key) \
    "SELECT count(*) FROM (SELECT " columns " FROM " table " WHERE " key " = ? EXCEPT SELECT " columns " FROM " table \
    " WHERE " key " = ?)"

bool grades_same_rounds(Database *grades, int64_t first, int64_t second) {
    static const char *const differences[] = {
        ONLY_IN_FIRST("seed, title, toolkit, devices", "rounds", "id"),
        ONLY_IN_FIRST("position, name, title, fingerprint, weight", "questions", "round"),
        ONLY_IN_FIRST("id, origin, marked_late, digest, doubt, name, penalty, lateness, team, work, team_doubt",
                      "students", "round"),
        ONLY_IN_FIRST("student, exercise, path, source, problem", "submissions", "round"),
        ONLY_IN_FIRST("student, path, cause", "notices", "round"),
    };
    for (size_t i = 0; i < COUNT_OF(differences); i++) {
        if (database_run(grades, differences[i], "ii", first, second) ||
            database_run(grades, differences[i], "ii", second, first))
            return false;
    }
    return true;
}

void grades_carry_results(Database *grades, int64_t round, int64_t base, const char *exercise) {
    int64_t ways = database_run(grades,
                                "SELECT count(*) FROM (SELECT DISTINCT seed, toolkit, devices, fingerprint "
                                "FROM rounds JOIN questions ON round = id WHERE id IN (?, ?) AND name = ?)",
                                "iis", round, base, exercise);
    if (ways != 1) return;
    database_run(grades,
                 "INSERT OR IGNORE INTO results SELECT ?1, exercise, source, time, verdict, score, max_score, "
                 "summary, review, isolation, report FROM results WHERE round = ?2 AND exercise = ?3 "
                 "AND verdict != 'error' AND source IN (SELECT source FROM submissions WHERE round = ?1)",
                 "iis", round, base, exercise);
}

void grades_make_current(Database *grades, int64_t round) {
    database_run(grades, "UPDATE rounds SET state = CASE id WHEN ?1 THEN ?2 ELSE ?3 END WHERE id = ?1 OR state = ?2",
                 "iii", round, (int64_t)ROUND_CURRENT, (int64_t)ROUND_PAST);
}

void grades_remove_round(Database *grades, int64_t round) {
    database_run(grades, "DELETE FROM rounds WHERE id = ?", "i", round);
}

void round_free(GradingRound *round) {
    char *strings[] = {round->title,  round->toolkit, round->devices, round->course, round->assignment,
                       round->roster, round->times,   round->chosen,  round->groups, round->gradebook};
    for (size_t i = 0; i < COUNT_OF(strings); i++) free(strings[i]);
    *round = (GradingRound){0};
}

void grades_add_override(Database *grades, const char *student, const char *exercise, const Override *override,
                         const char *author) {
    database_run(grades,
                 "INSERT INTO overrides (student, exercise, score, adjusts, reason, author, time) "
                 "VALUES (?, ?, CASE WHEN ? THEN ? END, ?, ?, ?, ?)",
                 "ssidissi", student, exercise, (int64_t)!isnan(override->score), override->score,
                 (int64_t) override->adjusts, override->reason, author, (int64_t)time(NULL));
}

bool grades_has_override(Database *grades, const char *student) {
    return database_run(grades,
                        "SELECT count(score) FROM overrides WHERE id IN "
                        "(SELECT max(id) FROM overrides WHERE student = ? GROUP BY exercise)",
                        "s", student);
}

Override grades_override(Database *grades, const char *student, const char *exercise) {
    Override override = {0};
    sqlite3_stmt *row =
        database_query(grades,
                       "SELECT score, reason, adjusts FROM overrides WHERE student = ? AND exercise IS ? "
                       "ORDER BY id DESC LIMIT 1",
                       "ss", student, exercise);
    while (database_next(grades, row)) {
        if (sqlite3_column_type(row, 0) != SQLITE_NULL)
            override = (Override){column_copy(row, 1), sqlite3_column_double(row, 0), sqlite3_column_int(row, 2)};
    }
    return override;
}
