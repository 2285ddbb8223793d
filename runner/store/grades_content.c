// What a round holds: its questions, students, submissions, notices and results.
#include <time.h>

#include "runner/store/grades.h"

void grades_add_question(Database *grades, int64_t round, const Question *question) {
    database_run(
        grades, "INSERT INTO questions SELECT ?1, count(*), ?2, ?3, ?4, ?5, ?6 FROM questions WHERE round = ?1",
        "isssdi", round, question->name, question->title, question->fingerprint, question->weight, question->starter);
}

void grades_questions(Database *grades, int64_t round, Questions *questions) {
    sqlite3_stmt *row = database_query(grades,
                                       "SELECT name, title, fingerprint, weight, starter FROM questions "
                                       "WHERE round = ? ORDER BY position",
                                       "i", round);
    while (database_next(grades, row)) {
        VEC_PUSH(questions, (Question){column_copy(row, 0), column_copy(row, 1), column_copy(row, 2),
                                       sqlite3_column_double(row, 3), sqlite3_column_int64(row, 4)});
    }
}

void questions_free(Questions *questions) {
    VEC_EACH(question, questions) {
        free(question->name);
        free(question->title);
        free(question->fingerprint);
    }
    VEC_FREE(questions);
}

void grades_put_student(Database *grades, int64_t round, const Student *student) {
    database_run(grades, "REPLACE INTO students VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", "isisisssdsisss",
                 round, student->id, (int64_t)student->origin, student->given_name, (int64_t)student->marked_late,
                 student->digest, student->doubt, student->name, student->penalty, student->lateness,
                 (int64_t)student->lateness_unknown, student->team, student->work, student->team_doubt);
}

void grades_remove_student(Database *grades, int64_t round, const char *id) {
    database_run(grades, "DELETE FROM students WHERE round = ? AND id = ?", "is", round, id);
    database_run(grades, "DELETE FROM submissions WHERE round = ? AND student = ?", "is", round, id);
    database_run(grades, "DELETE FROM notices WHERE round = ? AND student = ?", "is", round, id);
}

void grades_rename_student(Database *grades, int64_t round, const char *id, const char *new_id, StudentOrigin origin) {
    grades_remove_student(grades, round, new_id);
    database_run(grades, "UPDATE students SET id = ?, origin = ? WHERE round = ? AND id = ?", "siis", new_id,
                 (int64_t)origin, round, id);
    database_run(grades, "UPDATE submissions SET student = ? WHERE round = ? AND student = ?", "sis", new_id, round,
                 id);
    database_run(grades, "UPDATE notices SET student = ? WHERE round = ? AND student = ?", "sis", new_id, round, id);
}

bool grades_has_team_folders(Database *grades, int64_t round) {
    return database_run(grades, "SELECT 1 FROM students WHERE round = ? AND origin = ? LIMIT 1", "ii", round,
                        (int64_t)ORIGIN_MOODLE_TEAM);
}

#define SELECT_STUDENTS \
    "SELECT id, origin, given_name, marked_late, digest, doubt, name, penalty, lateness, lateness_unknown, " \
    "team, work, team_doubt FROM students WHERE round = ? "

void grades_students(Database *grades, int64_t round, const char *id, Students *students) {
    sqlite3_stmt *row = id ? database_query(grades, SELECT_STUDENTS "AND id = ?", "is", round, id)
                           : database_query(grades, SELECT_STUDENTS "ORDER BY CAST(id AS INTEGER), id", "i", round);
    while (database_next(grades, row)) {
        VEC_PUSH(students,
                 (Student){column_copy(row, 0), sqlite3_column_int(row, 1), column_copy(row, 2),
                           sqlite3_column_int(row, 3), column_copy(row, 4), column_copy(row, 5), column_copy(row, 6),
                           sqlite3_column_double(row, 7), column_copy(row, 8), sqlite3_column_int(row, 9),
                           column_copy(row, 10), column_copy(row, 11), column_copy(row, 12)});
    }
}

void students_free(Students *students) {
    VEC_EACH(student, students) {
        char *strings[] = {student->id,       student->given_name, student->digest, student->doubt,     student->name,
                           student->lateness, student->team,       student->work,   student->team_doubt};
        for (size_t i = 0; i < COUNT_OF(strings); i++) free(strings[i]);
    }
    VEC_FREE(students);
}

void grades_put_hand_in(Database *grades, int64_t round, const HandIn *hand_in) {
    database_run(grades, "REPLACE INTO submissions VALUES (?, ?, ?, ?, nullif(?, 0), ?, ?)", "isssiss", round,
                 hand_in->student, hand_in->exercise, hand_in->path, hand_in->source, hand_in->problem, hand_in->copy);
}

bool grades_has_submissions(Database *grades, int64_t round, const char *exercise) {
    return database_run(grades, "SELECT 1 FROM submissions WHERE round = ? AND exercise = ? LIMIT 1", "is", round,
                        exercise);
}

bool grades_same_work(Database *grades, int64_t round, const char *first, const char *second) {
    return !database_run(grades,
                         "SELECT 1 FROM submissions WHERE round = ?1 AND student IN (?2, ?3) "
                         "AND exercise IN (SELECT name FROM questions WHERE round = ?1) "
                         "GROUP BY exercise, source HAVING count(*) = 1",
                         "iss", round, first, second);
}

void grades_add_notice(Database *grades, int64_t round, const Notice *notice) {
    database_run(grades, "INSERT INTO notices VALUES (?, ?, ?, ?, ?, ?)", "iisssi", round, (int64_t)notice->kind,
                 notice->student, notice->path, notice->cause, (int64_t)notice->serious);
}

void grades_notice_unassigned(Database *grades, int64_t round) {
    database_run(grades,
                 "INSERT INTO notices SELECT round, ?1, student, path, 'not used: ' || exercise || "
                 "' is not in the assignment', 0 FROM submissions WHERE round = ?2 "
                 "AND exercise NOT IN (SELECT name FROM questions WHERE round = ?2)",
                 "ii", (int64_t)NOTICE_POLICY, round);
}

void grades_notice_stray_overrides(Database *grades, int64_t round) {
    database_run(grades,
                 "INSERT INTO notices SELECT DISTINCT ?2, ?1, NULL, NULL, 'the override for `' || student || "
                 "'` is not used, since nobody has that id now; if they have another, set it again', 0 FROM overrides "
                 "WHERE score IS NOT NULL AND id IN (SELECT max(id) FROM overrides GROUP BY student, exercise) "
                 "AND student NOT IN (SELECT id FROM students WHERE round = ?2)",
                 "ii", (int64_t)NOTICE_POLICY, round);
}

void grades_remove_unowned_notices(Database *grades, int64_t round) {
    database_run(grades, "DELETE FROM notices WHERE round = ? AND student IS NULL", "i", round);
}

#define SELECT_NOTICES(condition) \
    "SELECT kind, student, path, cause, serious FROM notices WHERE round = ? " condition \
    " ORDER BY serious DESC, student, path"

void grades_notices(Database *grades, int64_t round, const char *student, Notices *notices) {
    sqlite3_stmt *row = student ? database_query(grades, SELECT_NOTICES("AND student = ?"), "is", round, student)
                                : database_query(grades, SELECT_NOTICES(""), "i", round);
    while (database_next(grades, row)) {
        VEC_PUSH(notices, (Notice){sqlite3_column_int(row, 0), column_copy(row, 1), column_copy(row, 2),
                                   column_copy(row, 3), sqlite3_column_int(row, 4)});
    }
}

void notices_free(Notices *notices) {
    VEC_EACH(notice, notices) {
        free(notice->student);
        free(notice->path);
        free(notice->cause);
    }
    VEC_FREE(notices);
}

void grades_pending(Database *grades, int64_t round, PendingSources *pending) {
    sqlite3_stmt *row = database_query(
        grades,
        "SELECT DISTINCT position, source FROM submissions s JOIN questions q ON q.round = ?1 AND name = exercise "
        "WHERE s.round = ?1 AND source IS NOT NULL AND NOT EXISTS (SELECT 1 FROM results r WHERE r.round = ?1 "
        "AND r.exercise = s.exercise AND r.source = s.source AND verdict != 'error') ORDER BY source, position",
        "i", round);
    while (database_next(grades, row))
        VEC_PUSH(pending, (PendingSource){(size_t)sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1)});
}

void grades_put_result(Database *grades, int64_t round, const char *exercise, int64_t source, const Result *result) {
    database_run(grades, "REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", "isiisddsiss", round,
                 exercise, source, (int64_t)time(NULL), result->verdict, result->score, result->max_score,
                 result->summary, (int64_t)result->review, result->isolation, result->report);
}

bool grades_has_verdicts(Database *grades, int64_t round) {
    return database_run(grades, "SELECT 1 FROM results WHERE round = ? AND verdict != 'error' LIMIT 1", "i", round);
}

void result_free(Result *result) {
    char *strings[] = {result->verdict, result->summary, result->isolation, result->report};
    for (size_t i = 0; i < COUNT_OF(strings); i++) free(strings[i]);
    *result = (Result){0};
}

void grades_answer(Database *grades, int64_t round, const char *student, const char *exercise, Answer *answer) {
    *answer = (Answer){0};
    sqlite3_stmt *row = database_query(
        grades,
        "SELECT source, path, problem, copy, verdict, score, max_score, summary, review, isolation, report "
        "FROM submissions LEFT JOIN results USING (round, exercise, source) "
        "WHERE round = ? AND student = ? AND exercise = ?",
        "iss", round, student, exercise);
    while (database_next(grades, row)) {
        *answer =
            (Answer){sqlite3_column_int64(row, 0),
                     column_copy(row, 1),
                     column_copy(row, 2),
                     column_copy(row, 3),
                     {column_copy(row, 4), sqlite3_column_double(row, 5), sqlite3_column_double(row, 6),
                      column_copy(row, 7), sqlite3_column_int(row, 8), column_copy(row, 9), column_copy(row, 10)}};
    }
}

void answer_free(Answer *answer) {
    free(answer->path);
    free(answer->problem);
    free(answer->copy);
    result_free(&answer->result);
}
