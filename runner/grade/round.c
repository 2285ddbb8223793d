// Every run drafts a whole round from its inputs. If that equals a round that is there, the draft is dropped and that
// round goes on: this is all there is to resuming.

#include "runner/grade/grading.h"
#include "runner/grade/intake/intake.h"
#include "runner/grade/policy/policy.h"

static char *absolute_or_null(const char *path) {
    return path ? path_absolute(path) : NULL;
}

static void describe(const Grading *grading, int64_t id) {
    const AssignmentSources *sources = &grading->sources;
    SCOPED(round_free)
    GradingRound round = {.id = id,
                          .seed = grading->grader.seed,
                          .title = string_copy(grading->assignment.title),
                          .toolkit = xstrdup(grading->grader.toolkit),
                          .devices = xstrdup(devices_name(grading->grader.devices)),
                          .course = absolute_or_null(sources->course),
                          .assignment = absolute_or_null(sources->file),
                          .roster = absolute_or_null(sources->roster),
                          .times = absolute_or_null(sources->times),
                          .chosen = string_copy(sources->chosen),
                          .groups = absolute_or_null(sources->groups),
                          .gradebook = absolute_or_null(sources->gradebook)};
    grades_describe_round(grading->grades, &round);
}

static void add_question(const Grading *grading, int64_t round, const Exercise *exercise, double weight) {
    SCOPED(text_free) Text starter = {0};
    file_read_source(exercise->starter_path, COURSE_FILE_LIMIT, &starter, IGNORE_ERROR);
    Question question = {exercise->name, exercise->title, grader_fingerprint(&grading->grader, exercise), weight,
                         store_add_source(grading->grades, &starter)};
    grades_add_question(grading->grades, round, &question);
    free(question.fingerprint);
}

static bool add_questions(const Grading *grading, int64_t round, Error *error) {
    const Assignment *assignment = &grading->assignment;
    size_t count = assignment->assigned.count;
    VEC_EACH(assigned, &assignment->assigned) add_question(grading, round, assigned->exercise, assigned->weight);
    VEC_EACH(exercise, &assignment->course.exercises) {
        if (assignment->assigned.count || !grades_has_submissions(grading->grades, round, exercise->name)) continue;
        add_question(grading, round, exercise, exercise->points);
        count++;
    }
    grades_notice_unassigned(grading->grades, round);
    return count || error_set(error,
                              "no file is named after an exercise of the course in %s. Name the right course with "
                              "--course, or the exercises with --exercise",
                              assignment->course.root);
}

static bool require_same(const Grading *grading, const char *what, const char *before, const char *now, Error *error) {
    return string_equal(before, now) ||
           error_set(error,
                     "the marks in %s come from %s %s, and this run would use %s. Go back to that, or grade "
                     "everyone again with `warpbook regrade`",
                     grading->request->database, what, before, now);
}

static bool check_same_way(const Grading *grading, Error *error) {
    const GradingRound *base = &grading->base;
    const Grader *grader = &grading->grader;
    if (!grades_has_verdicts(grading->grades, base->id)) return true;
    bool same = require_same(grading, "CUDA", base->toolkit, grader->toolkit, error) &&
                require_same(grading, "the device", base->devices, devices_name(grader->devices), error) &&
                (base->seed == grader->seed || require_same(grading, "the seed", "that is recorded", "another", error));
    SCOPED(questions_free) Questions questions = {0};
    grades_questions(grading->grades, base->id, &questions);
    VEC_EACH(question, &questions) {
        const Exercise *exercise = course_find(&grading->assignment.course, question->name);
        SCOPED_FREE char *fingerprint = exercise ? grader_fingerprint(grader, exercise) : NULL;
        if (same && !string_equal(fingerprint, question->fingerprint))
            same = error_set(error,
                             "the checker of %s, its limits or warpbook itself have changed since the marks in %s "
                             "were given. Grade everyone again with `warpbook regrade`",
                             question->name, grading->request->database);
    }
    return same;
}

// A regrade keeps results only for the exercises that it was not asked about.
static bool carry_results(const Grading *grading, int64_t round, Error *error) {
    const GradingRequest *request = grading->request;
    SCOPED(questions_free) Questions questions = {0};
    SCOPED(strings_free) Strings again = {0}, set = {0};
    grades_questions(grading->grades, round, &questions);
    strings_split(&again, request->only ? request->only : "", " ,");
    VEC_EACH(question, &questions) {
        strings_add(&set, question->name);
        if (request->input || (request->only && !strings_contain(&again, question->name)))
            grades_carry_results(grading->grades, round, grading->base.id, question->name);
    }
    VEC_EACH(name, &again) {
        if (!strings_contain(&set, *name)) return error_set(error, "the assignment has no exercise '%s'", *name);
    }
    return true;
}

// A team's name stands for the id under which its files are kept.
static bool read_input(const Grading *grading, int64_t round, Error *error) {
    const char *word = grading->request->student, *id = word;
    SCOPED(students_free) Students students = {0};
    if (word) grades_students(grading->grades, grading->base.id, NULL, &students);
    VEC_EACH(student, &students) {
        if (!student_is_in_team(&students, student, word)) continue;
        if (!student->work || (id != word && !string_equal(id, student->work)))
            return error_set(error, "the team `%s` has no one hand-in to replace; give --student each member's id",
                             word);
        id = student->work;
    }
    return intake_read(grading->grades, round, &grading->assignment, grading->request->input, id, error);
}

static bool is_unfinished(Database *grades, int64_t round) {
    SCOPED_FREE PendingSources pending = {0};
    grades_pending(grades, round, &pending);
    return pending.count > 0;
}

bool grading_choose_round(Grading *grading, Error *error) {
    const GradingRequest *request = grading->request;
    Database *grades = grading->grades;
    int64_t proposed = grades_find_round(grades, ROUND_PROPOSED), draft = grades_add_round(grades, grading->base.id);
    describe(grading, draft);
    if (request->input && !check_same_way(grading, error)) return false;
    grading->request_was_wrong =
        (request->input && !read_input(grading, draft, error)) || !add_questions(grading, draft, error) ||
        !policy_apply(&grading->assignment, grades, draft, error) || !carry_results(grading, draft, error);
    if (grading->request_was_wrong) return false;

    int64_t earlier = request->input ? grading->base.id : is_unfinished(grades, proposed) ? proposed : 0;
    bool resumes = earlier && grades_same_rounds(grades, draft, earlier);
    grading->round = resumes ? earlier : draft;
    if (resumes) describe(grading, earlier); // its files may have moved
    grades_remove_round(grades, resumes ? draft : proposed);
    if (request->input) grades_make_current(grades, grading->round);
    return true;
}
