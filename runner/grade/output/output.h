// The forms in which marks go out. Each reads a Book, so call it inside a transaction.
// Students' names, code and findings stay text in all of them, and none that is meant for students shows the seed.
#pragma once

#include <stdio.h>

#include "runner/grade/marks.h"

void output_json(const MarkBook *book, FILE *stream);
void output_csv(const MarkBook *book, FILE *stream);
void output_junit(const MarkBook *book, FILE *stream);
void output_html(const MarkBook *book, FILE *stream);
// results.json, for a book of one student.
void output_gradescope(const MarkBook *book, FILE *stream);

// A row for each student, the summary, and every notice.
void output_text(const MarkBook *book, FILE *stream);
// The totals, and what needs the instructor. Returns whether nothing does.
bool output_summary(const MarkBook *book, bool every_notice, FILE *stream);
// The marks that differ between two rounds. Returns for how many students.
size_t output_changes(const MarkBook *before, const MarkBook *after, FILE *stream);

// These two also fail, leaving `error` alone, once the database has.
// FOLDER/ID.txt for each student.
bool output_feedback(const MarkBook *book, const char *folder, Error *error);
// FOLDER/submissions/ID/NAME.cu, and the starters in FOLDER/base-code.
bool output_jplag(const MarkBook *book, const char *folder, Error *error);

// For this folder's own files.

extern const char HTML_STYLE[];
// What a student is told about one exercise.
void feedback_describe(const Mark *mark, Text *text);
// And about their total: lateness and overrides.
void feedback_describe_total(const Scorecard *scorecard, Text *text);
// The string for HTML or XML, as an element's content or an attribute's value. The caller frees it.
char *markup_escape(const char *string);
// As fprintf, but it knows only %s, whose value it escapes, and %zu.
void markup_print(FILE *stream, const char *format, ...) PRINTF_LIKE(2);
