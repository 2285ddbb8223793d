// CSV and JUnit XML.
#include "runner/data/sheet.h"
#include "runner/grade/output/output.h"
#include "runner/grade/policy/policy.h"

static void add_note(Text *notes, const char *subject, const char *note) {
    if (note) text_addf(notes, "%s%s: %s", notes->length ? "; " : "", subject, note);
}

static void add_row(const MarkBook *book, const Scorecard *scorecard, Text *row) {
    const Student *student = scorecard->student;
    SCOPED(text_free) Text notes = {0};
    sheet_add_cell(row, student->id);
    text_add_char(row, ',');
    sheet_add_cell(row, student_name(student));
    text_addf(row, ",%s,%s,%s", scorecard->settled ? scorecard_show(scorecard).string : "",
              points_show(book->max_score).string, points_show(100 * student->penalty).string);
    add_note(&notes, "team", student->team);
    add_note(&notes, "override", scorecard->override.reason);
    add_note(&notes, "lateness", student->lateness);
    VEC_EACH(mark, &scorecard->marks) {
        text_addf(row, ",%s,%s", mark->review ? "" : mark_show(mark).string, mark_verdict_name(mark->verdict));
        add_note(&notes, mark->question->name, mark->review ? mark->review : mark->override.reason);
        add_note(&notes, mark->question->name, mark->answer.copy);
    }
    text_add_char(row, ',');
    sheet_add_cell(row, text_string(&notes));
}

void output_csv(const MarkBook *book, FILE *stream) {
    fputs("id,name,score,max_score,penalty_percent", stream);
    VEC_EACH(question, &book->questions) fprintf(stream, ",%s,%s verdict", question->name, question->name);
    fputs(",notes\n", stream);
    for (Scorecard scorecard = {0}; book_next_scorecard(book, &scorecard);) {
        SCOPED(text_free) Text row = {0};
        add_row(book, &scorecard, &row);
        fprintf(stream, "%s\n", row.data);
    }
}

static void print_case(const Student *student, const Mark *mark, FILE *stream) {
    static const char *const elements[] = {[MARK_FAIL] = "failure", [MARK_ERROR] = "error", [MARK_MISSING] = "skipped"};
    markup_print(stream, "    <testcase classname=\"%s\" name=\"%s\">", student->id, mark->question->name);
    const char *element = elements[mark->verdict], *message = mark->review ? mark->review : mark->answer.result.summary;
    SCOPED(text_free) Text text = {0};
    feedback_describe(mark, &text);
    if (element)
        markup_print(stream, "<%s message=\"%s\">%s</%s>", element,
                     message ? message : mark_verdict_name(mark->verdict), text_string(&text), element);
    fputs("</testcase>\n", stream);
}

void output_junit(const MarkBook *book, FILE *stream) {
    markup_print(stream, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"%s\">\n",
                 book->round.title ? book->round.title : "warpbook");
    for (Scorecard scorecard = {0}; book_next_scorecard(book, &scorecard);) {
        size_t counts[MARK_VERDICTS] = {0};
        VEC_EACH(mark, &scorecard.marks) counts[mark->verdict]++;
        markup_print(stream,
                     "  <testsuite name=\"%s\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n",
                     student_name(scorecard.student), scorecard.marks.count, counts[MARK_FAIL], counts[MARK_ERROR],
                     counts[MARK_MISSING]);
        VEC_EACH(mark, &scorecard.marks) print_case(scorecard.student, mark, stream);
        fputs("  </testsuite>\n", stream);
    }
    fputs("</testsuites>\n", stream);
}
