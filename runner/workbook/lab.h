// What being in a lab changes for a workbook: which exercises, hints and solutions it offers, and that progress is
// shared. Outside a lab all of this allows everything and does nothing.
#pragma once

#include "runner/workbook/workbook.h"

// Of the lab that was last joined from that workspace or the usual one, or NULL. The caller frees it.
char *lab_last_address(const char *workspace);
// Joins the lab at DIR or HOST:DIR, and opens the workbook: that of `workspace` or the
// usual one, or else a new one in the home folder. `course` is optional. Close the workbook also after a failure.
bool lab_join(Workbook *workbook, const char *address, const char *workspace, const char *course, Error *error);
bool lab_leave(Workbook *workbook, Error *error);
// Joins the queue for help, or steps out of it.
bool lab_ask_for_help(Workbook *workbook, bool wanted, Error *error);

// Fails, saying why, when the lab does not offer it.
bool lab_allows_exercise(const Workbook *workbook, const Exercise *exercise, Error *error);
bool lab_offers(const Workbook *workbook, const Exercise *exercise);
// `number` counts from 1, and is 0 for a hint about a finding.
bool lab_allows_hint(const Workbook *workbook, const Exercise *exercise, int number);
bool lab_allows_solution(const Workbook *workbook, const Exercise *exercise);
// The solution that the instructor sent, or NULL.
const char *lab_solution(const Workbook *workbook, const Exercise *exercise);

// Adds, a line each, the messages that no command has printed yet, and that the lab has closed.
void lab_take_news(Workbook *workbook, Strings *news);
// For a workbook that stays open: call it often. Is true if anything on show may have changed.
bool lab_keep_up(Workbook *workbook);

// For this folder's own files, in lab_share.c. Puts the progress in the outbox.
bool lab_write_outbox(Workbook *workbook, Error *error);
// The same, and calls the syncer: see syncer_call.
void lab_share(Workbook *workbook, bool wait);
