// A grades database: all that is kept about one assignment. Sources are kept as in store.h, with its functions.
//
// A round is one whole state of the marks: who handed in what, the policy, and the results. New work, a new policy or
// a regrade makes a new round, and earlier ones stay. Overrides belong to no round, so they outlast them all.
//
// Call these between database_begin and database_end. The caller frees what they fill in; NULL is "not set" throughout.
#pragma once

#include "runner/store/store.h"

Database *grades_open(const char *path, Error *error);

// The numbers in this file's enums are stored, so they never change.
typedef enum { ROUND_PROPOSED = 0, ROUND_CURRENT = 1, ROUND_PAST = 2 } RoundState;

typedef struct {
    int64_t id, time;
    RoundState state;
    uint64_t seed;
    char *title, *toolkit, *devices;
    char *course, *assignment, *roster, *times, *chosen, *groups, *gradebook; // what it was made from, for the next run
} GradingRound;

// Each gives 0 when there is no such round.
int64_t grades_find_round(Database *grades, RoundState state);
int64_t grades_read_round(Database *grades, int64_t id, GradingRound *round);
// Adds a proposed round, which starts with the work that was handed in for `base`.
int64_t grades_add_round(Database *grades, int64_t base);
void grades_describe_round(Database *grades, const GradingRound *round);
// Whether they differ in nothing but results.
bool grades_same_rounds(Database *grades, int64_t first, int64_t second);
// Takes over the results of an exercise, other than errors, if both rounds judge it in the same way.
void grades_carry_results(Database *grades, int64_t round, int64_t base, const char *exercise);
void grades_make_current(Database *grades, int64_t round);
void grades_remove_round(Database *grades, int64_t round);
void round_free(GradingRound *round);

// An exercise as it was set.
typedef struct {
    char *name, *title;
    char *fingerprint; // of all that decides its verdicts, but the toolkit and the devices
    double weight;
    int64_t starter;
} Question;

typedef VEC(Question) Questions;

void grades_add_question(Database *grades, int64_t round, const Question *question);
void grades_questions(Database *grades, int64_t round, Questions *questions);
void questions_free(Questions *questions);

typedef enum {
    ORIGIN_FOLDER = 0,
    ORIGIN_CANVAS = 1,
    ORIGIN_MOODLE = 2,
    ORIGIN_ROSTER = 3,      // only on a list
    ORIGIN_MOODLE_TEAM = 4, // a team's folder, which is no person
    ORIGIN_INSTRUCTOR = 5,  // in no download: the instructor said whose these files are
} StudentOrigin;

typedef struct {
    char *id;
    StudentOrigin origin;
    char *given_name; // in the download
    bool marked_late; // by Canvas
    char *digest;     // of what they handed in
    char *doubt;      // why an exercise that seems to be missing may not be

    // The rest comes from the roster, the late policy and the list of groups.
    char *name;
    double penalty; // the share of the mark that is lost
    char *lateness; // in words
    bool lateness_unknown;
    char *team;       // its name
    char *work;       // the id under which the team's files are kept
    char *team_doubt; // why we cannot tell which work is theirs
} Student;

typedef VEC(Student) Students;

// Adds the student, or changes the one with this id.
void grades_put_student(Database *grades, int64_t round, const Student *student);
// With their submissions and notices.
void grades_remove_student(Database *grades, int64_t round, const char *id);
// Likewise. It takes the place of one that has the new id.
void grades_rename_student(Database *grades, int64_t round, const char *id, const char *new_id, StudentOrigin origin);
bool grades_has_team_folders(Database *grades, int64_t round);
// All of them in order of id, or only the one with this id.
void grades_students(Database *grades, int64_t round, const char *id, Students *students);
void students_free(Students *students);

typedef struct {
    const char *student, *exercise, *path;
    int64_t source;      // 0 when there is a problem
    const char *problem; // why no file could be chosen
    const char *copy;    // how it resembles the solution
} HandIn;

void grades_put_hand_in(Database *grades, int64_t round, const HandIn *hand_in);
bool grades_has_submissions(Database *grades, int64_t round, const char *exercise);
// Whether two students' answers to the round's questions are the same texts.
bool grades_same_work(Database *grades, int64_t round, const char *first, const char *second);

typedef enum { NOTICE_INTAKE = 0, NOTICE_POLICY = 1 } NoticeKind;

// Something that was not used, or was decided, and why.
typedef struct {
    NoticeKind kind;
    char *student, *path, *cause;
    bool serious; // it may be work that has no mark
} Notice;

typedef VEC(Notice) Notices;

void grades_add_notice(Database *grades, int64_t round, const Notice *notice);
// Adds one for each submission that answers none of the round's questions.
void grades_notice_unassigned(Database *grades, int64_t round);
// And one for each id that has an override but is no student of the round.
void grades_notice_stray_overrides(Database *grades, int64_t round);
void grades_remove_unowned_notices(Database *grades, int64_t round);
// The serious ones first. With a student's id, only theirs.
void grades_notices(Database *grades, int64_t round, const char *student, Notices *notices);
void notices_free(Notices *notices);

// One distinct source for one exercise, however many students handed it in.
typedef struct {
    size_t question; // an index into the round's
    int64_t source;
} PendingSource;

typedef VEC(PendingSource) PendingSources;

// What has no result yet, or only an error.
void grades_pending(Database *grades, int64_t round, PendingSources *pending);

typedef struct {
    char *verdict;
    double score, max_score;
    char *summary; // the first error
    bool review;   // the score cannot be trusted
    char *isolation, *report;
} Result;

void grades_put_result(Database *grades, int64_t round, const char *exercise, int64_t source, const Result *result);
// Whether any of its results is a pass or a fail.
bool grades_has_verdicts(Database *grades, int64_t round);
void result_free(Result *result);

// What one student handed in for one exercise, and what came of it. It is zeroed when they handed in nothing.
typedef struct {
    int64_t source;
    char *path, *problem, *copy;
    Result result;
} Answer;

void grades_answer(Database *grades, int64_t round, const char *student, const char *exercise, Answer *answer);
void answer_free(Answer *answer);

typedef struct {
    char *reason; // NULL when there is no override
    double score;
    bool adjusts; // the score is added to the mark, and does not replace it
} Override;

// A NULL exercise means the total. A score of NAN takes an override back; every change stays on record.
void grades_add_override(Database *grades, const char *student, const char *exercise, const Override *override,
                         const char *author);
// Of any mark.
bool grades_has_override(Database *grades, const char *student);
Override grades_override(Database *grades, const char *student, const char *exercise);
