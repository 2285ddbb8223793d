#include "runner/present/history.h"

#include "runner/os/process/host.h"
#include "runner/text/code.h"
#include "runner/text/table.h"

enum { DIFF_CONTEXT = 3 };

void present_attempt_heading(Line *line) {
    line_addf(line, STYLE_DIM, "%4s  %-16s  %-7s  %-8s  %s", "no.", "when", "verdict", "device", "first finding");
}

void present_attempt(const Attempt *attempt, Line *line) {
    SCOPED(text_free) Text when = {0};
    text_add_time(&when, "%F %R", (double)attempt->time);
    line_addf(line, STYLE_PLAIN, "%4d  %-16s  ", attempt->number, text_string(&when));
    Verdict verdict;
    if (!verdict_parse(attempt->verdict, &verdict)) {
        line_addf(line, STYLE_DIM, "your file as it was before a %s", attempt->kind);
        return;
    }
    const Style styles[] = {STYLE_GOOD, STYLE_BAD, STYLE_WARNING};
    line_addf(line, styles[verdict], "%-7s", attempt->verdict);
    line_addf(line, STYLE_PLAIN, "  %-8s  %s", *attempt->device ? attempt->device : "-", attempt->code);
}

// Number 0 is the work file. The caller frees the name.
static char *name_attempt(int number) {
    return number ? xasprintf("attempt %d", number) : xstrdup("your file");
}

// An editor's choice of encoding is no change. What is not text at all is compared as it is.
static Text as_text(const Text *bytes) {
    Text text = {0};
    text_add_bytes(&text, text_string(bytes), bytes->length);
    file_decode_source(&text, IGNORE_ERROR);
    return text;
}

bool present_changes(const char *old_name, const Text *old, const char *new_name, const Text *new, int context,
                     int width, Lines *lines) {
    SCOPED(text_free) Text before = as_text(old), after = as_text(new);
    size_t key = lines->count;
    lines_add(lines);
    bool differs = diff_render(&before, &after, context, width, lines);
    Line *line = &lines->items[key];
    if (differs) {
        line_addf(line, STYLE_REMOVED, "     - only in %s", old_name);
        line_addf(line, STYLE_ADDED, "     + only in %s", new_name);
    } else {
        line_addf(line, STYLE_DIM, "There is no difference between %s and %s.", old_name, new_name);
    }
    return differs;
}

bool present_attempt_changes(Workbook *workbook, const Exercise *exercise, int from, int to, int width, Lines *lines,
                             Error *error) {
    SCOPED(text_free) Text old = {0}, new = {0};
    if (!history_source(workbook, exercise, from, &old, error) || !history_source(workbook, exercise, to, &new, error))
        return false;
    SCOPED_FREE char *old_name = name_attempt(from), *new_name = name_attempt(to);
    present_changes(old_name, &old, new_name, &new, DIFF_CONTEXT, width, lines);
    return true;
}

static void add_teachers(const Workbook *workbook, FindingCode code, Table *table) {
    SCOPED(text_free) Text names = {0};
    VEC_EACH(exercise, &workbook->course.exercises) {
        if (!finding_codes_contain(&exercise->treats, code)) continue;
        text_addf(&names, "%s%s", names.length ? ", " : "", exercise->name);
        if (workbook_progress(workbook, exercise)->status == STATUS_PASSED) text_add(&names, " (passed)");
    }
    table_addf(table, STYLE_PLAIN, "%s", names.length ? names.data : "-");
}

static void add_mistakes(const Workbook *workbook, const Mistakes *mistakes, int width, Lines *lines) {
    static const char *const headings[] = {"mistake", "versions", "exercises", "taught in"};
    Table table = {.columns = COUNT_OF(headings), .right_aligned = 1U << 1 | 1U << 2};
    for (size_t i = 0; i < COUNT_OF(headings); i++) table_addf(&table, STYLE_STRONG, "%s", headings[i]);
    VEC_EACH(mistake, mistakes) {
        table_addf(&table, STYLE_CODE, "%s", mistake->code);
        table_addf(&table, STYLE_PLAIN, "%d", mistake->versions);
        table_addf(&table, STYLE_PLAIN, "%d", mistake->exercises);
        add_teachers(workbook, finding_code_parse(mistake->code), &table);
    }
    lines_addf(lines, STYLE_PLAIN, width, "In how many of your own versions of a file, and in how many exercises:");
    lines_add(lines);
    table_render(&table, width, lines);
    lines_add(lines);
    lines_addf(lines, STYLE_PLAIN, width, "`warpbook explain %s` says more about the commonest.",
               mistakes->items[0].code);
}

void present_summary(const Workbook *workbook, const Summary *summary, int width, Lines *lines) {
    const Totals *totals = &summary->totals;
    line_add(lines_add(lines), STYLE_HEADING, "So far");
    lines_addf(lines, STYLE_PLAIN, width, "%d of %d exercises passed, for %d of %d points.", totals->passed,
               totals->exercises, totals->points, totals->max_points);
    lines_addf(lines, STYLE_PLAIN, width, "%d check%s, %d hint%s, and %d solution%s seen before a pass.",
               summary->checks, plural(summary->checks), summary->hints, plural(summary->hints),
               summary->early_solutions, plural(summary->early_solutions));
    if (summary->predictions)
        lines_addf(lines, STYLE_PLAIN, width, "Right predictions: %d of %d.", summary->right_predictions,
                   summary->predictions);
    lines_add(lines);
    line_add(lines_add(lines), STYLE_HEADING, "Your commonest mistakes");
    if (summary->mistakes.count) {
        add_mistakes(workbook, &summary->mistakes, width, lines);
    } else {
        lines_addf(lines, STYLE_PLAIN, width, "None yet. The bugs that the starters came with do not count.");
    }
}
