#include "runner/grade/output/gradebook.h"

#include <string.h>

#include "runner/grade/intake/names.h"
#include "runner/grade/output/output.h"
#include "runner/grade/policy/group_list.h"
#include "runner/grade/policy/policy.h"

typedef VEC(size_t) ColumnNumbers;

static const char *heading_of(const Roster *roster, size_t column) {
    return sheet_cell(&roster->sheet, roster->heading, column);
}

static size_t column_count(const Roster *roster) {
    return roster->sheet.rows.items[roster->heading].count;
}

// Where Canvas's " (1234)" begins in an assignment's heading, or NULL.
static const char *find_canvas_number(const char *heading) {
    const char *open = strrchr(heading, '(');
    size_t digits = open ? strspn(open + 1, "0123456789") : 0;
    return digits && !strcmp(open + 1 + digits, ")") ? open : NULL;
}

static void find_named(const Roster *roster, const char *name, ColumnNumbers *found) {
    SCOPED_FREE char *wanted = name_fold(name);
    for (size_t column = 0; column < column_count(roster); column++) {
        const char *heading = heading_of(roster, column), *number = find_canvas_number(heading);
        SCOPED_FREE char *title = xstrndup(heading, number ? (size_t)(number - heading) : strlen(heading));
        SCOPED_FREE char *folded = name_fold(title), *id = number ? name_fold(number) : NULL;
        if (!strcasecmp(heading, name) || (wanted[0] && !strcmp(folded, wanted)) || string_equal(id, name))
            VEC_PUSH(found, column);
    }
}

// The number that every person has in this column, or 0.
static double constant_in(const Roster *roster, size_t column) {
    double first = 0, other = 0;
    if (!sheet_number(sheet_cell(&roster->sheet, roster->people.items->row, column), &first)) return 0;
    VEC_EACH(person, &roster->people) {
        if (!sheet_number(sheet_cell(&roster->sheet, person->row, column), &other) || other != first) return 0;
    }
    return first;
}

static bool holds_only_marks(const Roster *roster, size_t column) {
    double number = 0;
    VEC_EACH(person, &roster->people) {
        const char *cell = sheet_cell(&roster->sheet, person->row, column);
        if (cell[0] && !sheet_number(cell, &number)) return false;
    }
    return true;
}

// In any language, Moodle's column of grades is the one before the maximum.
static void find_candidates(const Roster *roster, ColumnNumbers *found) {
    size_t grade = roster->platform == ORIGIN_MOODLE ? roster_column(roster, "grade") : NO_COLUMN;
    if (grade != NO_COLUMN) VEC_PUSH(found, grade);
    for (size_t column = 1; grade == NO_COLUMN && column < column_count(roster); column++) {
        if (roster->platform == ORIGIN_CANVAS ? find_canvas_number(heading_of(roster, column)) != NULL
                                              : holds_only_marks(roster, column) && constant_in(roster, column + 1) > 0)
            VEC_PUSH(found, column);
    }
}

static bool choose_column(Gradebook *gradebook, const char *named, const char *title, Error *error) {
    const Roster *roster = &gradebook->roster;
    SCOPED_FREE ColumnNumbers found = {0}, candidates = {0};
    find_candidates(roster, &candidates);
    if (named || (title && roster->platform == ORIGIN_CANVAS)) find_named(roster, named ? named : title, &found);
    const ColumnNumbers *choice = named || found.count ? &found : &candidates;
    if (choice->count == 1) {
        gradebook->column = choice->items[0];
        return true;
    }
    SCOPED(text_free) Text names = {0};
    VEC_EACH(column, &candidates)
        text_addf(&names, "%s\"%s\"", names.length ? ", " : ": ", heading_of(roster, *column));
    return error_set(error, "cannot tell which column of %s takes the marks; name one with --column%s", roster->path,
                     text_string(&names));
}

// Canvas's is in the row "Points Possible", the only one above the people that has a number there.
static double find_max_score(const Gradebook *gradebook) {
    const Roster *roster = &gradebook->roster;
    size_t maximum = roster_column(roster, "maximumgrade");
    if (roster->platform == ORIGIN_MOODLE)
        return constant_in(roster, maximum == NO_COLUMN ? gradebook->column + 1 : maximum);
    double points = 0, number = 0;
    const Person *next = roster->people.items, *end = next + roster->people.count;
    for (size_t row = roster->heading + 1; row < roster->sheet.rows.count && points == 0; row++) {
        if (next < end && next->row == row)
            next++;
        else if (sheet_number(sheet_cell(&roster->sheet, row, gradebook->column), &number))
            points = number;
    }
    return points;
}

static bool uses_decimal_comma(const Sheet *sheet) {
    double number = 0;
    bool point = false;
    VEC_EACH(row, &sheet->rows) {
        VEC_EACH(cell, row) {
            if (!sheet_number(cell->value, &number)) continue;
            const char *comma = strchr(cell->value, ',');
            if (comma && strlen(comma + 1) != 3) return true;
            point |= strchr(cell->value, '.') != NULL;
        }
    }
    return !point && sheet->separator == ';';
}

static size_t find_comments(const Roster *roster) {
    for (size_t column = column_count(roster); roster->platform == ORIGIN_MOODLE && column--;) {
        const char *heading = heading_of(roster, column);
        if (strcasestr(heading, "feedback") || strcasestr(heading, "comment") || strcasestr(heading, "coment"))
            return column;
    }
    return NO_COLUMN;
}

bool gradebook_load(const char *path, const char *column, const char *title, Gradebook *gradebook, Error *error) {
    *gradebook = (Gradebook){0};
    if (!roster_load(path, &gradebook->roster, error)) return false;
    if (gradebook->roster.platform == ORIGIN_ROSTER)
        return error_set(error,
                         "%s is neither a Canvas gradebook, which has the columns Student, ID and Section, nor a "
                         "Moodle grading worksheet, which has Identifier; export it again",
                         path);
    if (!choose_column(gradebook, column, title, error)) return false;
    gradebook->max_score = find_max_score(gradebook);
    // Canvas's row of points is optional. Where there should be a maximum, marks on the wrong scale would go unseen.
    const Roster *roster = &gradebook->roster;
    bool states_maximum = roster->platform == ORIGIN_MOODLE;
    for (size_t row = roster->heading; row < roster->people.items->row; row++) {
        bool has_cell = sheet_cell(&roster->sheet, row, gradebook->column)[0];
        states_maximum |= has_cell && strcasestr(sheet_cell(&roster->sheet, row, 0), "points possible");
    }
    if (states_maximum && gradebook->max_score <= 0)
        return error_set(
            error,
            "%s gives no one number as the maximum for \"%s\"; give the assignment its points, and export it again",
            path, heading_of(roster, gradebook->column));
    gradebook->decimal_comma = uses_decimal_comma(&gradebook->roster.sheet);
    gradebook->comments = find_comments(&gradebook->roster);
    return true;
}

// Moodle takes a comment as HTML.
static void fill_comment(Gradebook *gradebook, const Scorecard *scorecard, size_t row) {
    SCOPED(text_free) Text text = {0}, html = {0};
    VEC_EACH(mark, &scorecard->marks) {
        const char *summary = mark->override.reason ? mark->override.reason : mark->answer.result.summary;
        text_addf(&text, "%s: %s of %s%s%s\n", mark->question->name, mark_show(mark).string,
                  points_show(mark->question->weight).string, summary ? "; " : "", summary ? summary : "");
    }
    feedback_describe_total(scorecard, &text);
    SCOPED_FREE char *escaped = markup_escape(text_string(&text));
    SCOPED(strings_free) Strings lines = {0};
    strings_split(&lines, escaped, "\n");
    VEC_EACH(line, &lines) text_addf(&html, "<p>%s</p>", *line);
    sheet_set(&gradebook->roster.sheet, row, gradebook->comments, text_string(&html));
}

// Gives why it did not, or NULL.
static const char *fill_row(Gradebook *gradebook, const MarkBook *book, const Scorecard *scorecard, size_t row,
                            bool comments) {
    const char *present = sheet_cell(&gradebook->roster.sheet, row, gradebook->column);
    if (!strcasecmp(present, "EX") || !strcasecmp(present, "N/A")) return "the gradebook excuses them";
    if (!scorecard->settled) return "the mark waits for your review";
    double scale = gradebook->max_score > 0 && book->max_score > 0 ? gradebook->max_score / book->max_score : 1;
    Points shown = points_show(scorecard->score * scale);
    char *point = strchr(shown.string, '.');
    if (point && gradebook->decimal_comma) *point = ',';
    sheet_set(&gradebook->roster.sheet, row, gradebook->column, shown.string);
    if (comments) fill_comment(gradebook, scorecard, row);
    return NULL;
}

// Marks that were given without the worksheet still have Moodle's folders in place of their members.
typedef struct {
    GroupList list;
    bool has_teams;
} RowFinder;

static bool is_team(const RowFinder *finder, const Student *student) {
    return student->origin == ORIGIN_MOODLE_TEAM || (finder->has_teams && student->origin == ORIGIN_MOODLE);
}

static void find_rows(const RowFinder *finder, const Student *student, People *rows) {
    if (is_team(finder, student))
        group_list_find(&finder->list, student->given_name ? student->given_name : "", rows);
    else
        roster_find(finder->list.sheet, student, rows);
}

// As 0.1.0 did: a team's folder then has the name, the lateness and the overrides of the participant with its number.
static bool took_teams_for_people(const RowFinder *finder, const MarkBook *book) {
    VEC_EACH(student, &book->students) {
        if (finder->has_teams && student->origin == ORIGIN_MOODLE && (student->name || student->lateness)) return true;
    }
    return false;
}

// Counts in `claims` how many students each person could be.
static void count_claims(const RowFinder *finder, const MarkBook *book, size_t *claims) {
    SCOPED_FREE People rows = {0};
    VEC_EACH(student, &book->students) {
        find_rows(finder, student, &rows);
        VEC_EACH(row, &rows) claims[*row - finder->list.sheet->people.items]++;
    }
}

static const char *find_doubt(const RowFinder *finder, const Student *student, const People *rows,
                              const size_t *claims) {
    bool team = is_team(finder, student);
    if (!rows->count) return team ? "it seems to be a group, and no row is in it" : "no row is theirs";
    VEC_EACH(row, rows) {
        if (team ? !group_list_together(&finder->list, *row, rows->items[0]) : strcmp((*row)->id, rows->items[0]->id))
            return "more than one row could be theirs";
        if (claims[*row - finder->list.sheet->people.items] > 1) return "their row could be another student's too";
        // A member's id is from the list of groups, whose numbers may not be the gradebook's.
        if (student->team && name_compare(student->name, (*row)->name) == NAMES_DIFFER)
            return "the row with their id has another name";
    }
    return NULL;
}

bool gradebook_fill(Gradebook *gradebook, const MarkBook *book, bool comments, Strings *notes, Error *error) {
    const Roster *roster = &gradebook->roster;
    if (comments && gradebook->comments == NO_COLUMN)
        return error_set(error, "%s has no column for feedback comments", roster->path);
    SCOPED_FREE size_t *claims = xcalloc(roster->people.count, sizeof *claims);
    size_t filled = 0, unclaimed = 0;
    RowFinder finder = {.list = group_list_of(roster, &book->students)};
    FolderOwners owners = group_list_judge_folders(&finder.list, &book->students);
    finder.has_teams = owners == FOLDERS_UNKNOWN ? folders_suggest_teams(&book->students) : owners == FOLDERS_OF_TEAMS;
    if (took_teams_for_people(&finder, book))
        return error_set(error, "the folders seem to be groups', but were marked as people's; grade the download again "
                                "with Moodle's worksheet as --groups");
    count_claims(&finder, book, claims);
    SCOPED_FREE People rows = {0};
    for (Scorecard scorecard = {0}; book_next_scorecard(book, &scorecard);) {
        find_rows(&finder, scorecard.student, &rows);
        const char *cause = find_doubt(&finder, scorecard.student, &rows, claims);
        for (size_t i = 0; i < rows.count && !cause; i++)
            cause = fill_row(gradebook, book, &scorecard, rows.items[i]->row, comments);
        if (cause)
            strings_addf(notes, "not filled in for %s (%s): %s", scorecard.student->id, student_name(scorecard.student),
                         cause);
        filled += cause ? 0 : is_team(&finder, scorecard.student) ? rows.count : 1;
    }
    for (size_t i = 0; i < roster->people.count; i++) unclaimed += !claims[i];
    if (unclaimed)
        strings_addf(notes, "left alone: %zu row%s for people who handed in nothing", unclaimed, plural(unclaimed));
    strings_addf(notes, "%zu mark%s in the column \"%s\", out of %s", filled, plural(filled),
                 heading_of(roster, gradebook->column),
                 points_show(gradebook->max_score > 0 ? gradebook->max_score : book->max_score).string);
    if (unclaimed == roster->people.count && finder.has_teams)
        return error_set(error, "the folders seem to be groups', and no column of %s has their names", roster->path);
    return unclaimed < roster->people.count ||
           error_set(error, "nobody in %s is among the graded students; is it the export for this assignment?",
                     roster->path);
}

void gradebook_free(Gradebook *gradebook) {
    roster_free(&gradebook->roster);
}
