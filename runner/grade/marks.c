#include "runner/grade/marks.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "runner/grade/policy/policy.h"

bool book_open(MarkBook *book, Database *grades, int64_t round, Error *error) {
    *book = (MarkBook){.grades = grades};
    if (!grades_read_round(grades, round ? round : grades_find_round(grades, ROUND_CURRENT), &book->round))
        return round ? error_set(error, "there is no round %" PRId64, round)
                     : error_set(error, "nothing has been graded yet");
    grades_questions(grades, book->round.id, &book->questions);
    grades_students(grades, book->round.id, NULL, &book->students);
    VEC_EACH(question, &book->questions) book->max_score = points_round(book->max_score + question->weight);
    return true;
}

void book_close(MarkBook *book) {
    round_free(&book->round);
    questions_free(&book->questions);
    students_free(&book->students);
}

const char *mark_verdict_name(MarkVerdict verdict) {
    return verdict == MARK_MISSING ? "missing" : verdict_name((Verdict)verdict);
}

static void decide(Mark *mark, const Student *student) {
    const Answer *answer = &mark->answer;
    const Result *result = &answer->result;
    Verdict verdict = VERDICT_ERROR;
    if (verdict_parse(result->verdict, &verdict)) {
        if (result->review) mark->review = result->summary ? result->summary : "the check failed";
        if (!result->review && result->max_score > 0)
            mark->score = points_round(mark->question->weight * result->score / result->max_score);
    } else if (answer->source) {
        mark->pending = true;
        mark->review = "it has not been graded yet; run `warpbook grade` again";
    } else {
        mark->review = answer->problem ? answer->problem : student->doubt;
    }
    mark->verdict = answer->path || mark->review ? (MarkVerdict)verdict : MARK_MISSING;
    if (mark->override.reason) {
        mark->review = NULL;
        mark->score = mark->override.score;
    }
}

const char *scorecard_lateness_review(const Scorecard *scorecard) {
    return scorecard->student->lateness_unknown && !scorecard->override.reason ? scorecard->student->lateness : NULL;
}

Scorecard book_scorecard(const MarkBook *book, const Student *student) {
    Scorecard scorecard = {.student = student, .override = grades_override(book->grades, student->id, NULL)};
    scorecard.settled = !scorecard_lateness_review(&scorecard);
    VEC_EACH(question, &book->questions) {
        Mark mark = {.question = question, .override = grades_override(book->grades, student->id, question->name)};
        grades_answer(book->grades, book->round.id, student->id, question->name, &mark.answer);
        decide(&mark, student);
        scorecard.earned = points_round(scorecard.earned + mark.score);
        scorecard.settled &= !mark.review;
        VEC_PUSH(&scorecard.marks, mark);
    }
    scorecard.score = points_round(scorecard.earned * (1 - student->penalty));
    if (scorecard.override.reason) {
        scorecard.settled = true;
        scorecard.score = scorecard.override.score;
    }
    return scorecard;
}

bool book_next_scorecard(const MarkBook *book, Scorecard *scorecard) {
    size_t next = scorecard->student ? (size_t)(scorecard->student - book->students.items) + 1 : 0;
    scorecard_free(scorecard);
    if (next < book->students.count) *scorecard = book_scorecard(book, &book->students.items[next]);
    return next < book->students.count;
}

void scorecard_free(Scorecard *scorecard) {
    VEC_EACH(mark, &scorecard->marks) {
        answer_free(&mark->answer);
        free(mark->override.reason);
    }
    VEC_FREE(&scorecard->marks);
    free(scorecard->override.reason);
}

Report mark_report(const Mark *mark) {
    Report report;
    report_deserialize(mark->answer.result.report, &report);
    return report;
}

double points_round(double points) {
    return round(points * 100 + 1e-7) / 100; // a half goes up, even when binary fractions leave it a hair short
}

Points points_show(double points) {
    Points shown;
    snprintf(shown.string, sizeof shown.string, "%.12g", points_round(points));
    return shown;
}

Points scorecard_show(const Scorecard *scorecard) {
    return scorecard->settled ? points_show(scorecard->score) : (Points){"review"};
}

Points mark_show(const Mark *mark) {
    return mark->review ? (Points){"review"} : points_show(mark->score);
}

static bool check_override(const MarkBook *book, const Student *student, const OverrideRequest *request, Error *error) {
    double most = request->exercise ? -1 : book->max_score;
    VEC_EACH(question, &book->questions) {
        if (string_equal(question->name, request->exercise)) most = question->weight;
    }
    if (most < 0) return error_set(error, "the assignment has no exercise '%s'", request->exercise);
    if (request->score)
        return (*request->score >= 0 && *request->score <= most) ||
               error_set(error, "the score must be from 0 to %s", points_show(most).string);
    SCOPED_FREE char *reason = grades_override(book->grades, student->id, request->exercise).reason;
    return reason || error_set(error, "%s has no override of %s", student->id,
                               request->exercise ? request->exercise : "the total");
}

const Student *book_override(const MarkBook *book, const OverrideRequest *request, Error *error) {
    bool several = false;
    const Student *student = student_find(&book->students, NULL, request->student, &several);
    if (!student)
        error_format(error, "%s student is called '%s'; `warpbook report` lists their ids",
                     several ? "more than one" : "no", request->student);
    if (!student || !check_override(book, student, request, error)) return NULL;
    double score = request->score ? points_round(*request->score) : 0;
    grades_add_override(book->grades, student->id, request->exercise, request->score ? &score : NULL, request->reason,
                        request->author);
    return student;
}
