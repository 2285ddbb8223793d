// What must hold of all that the runner shows or writes, whatever it read. And a place for targets to run in.
#pragma once

#include "runner/report/report.h"
#include "runner/text/styled.h"
#include "tests/fuzz/support/fuzz.h"

// Lets the input's size choose between a UTF-8 and an ASCII locale, and gives a screen's width.
int screen_choose(size_t input_size);
// Between these, the current folder is a new one.
void scratch_enter(void);
void scratch_leave(void);
// Makes the folders on the way too.
void scratch_put(const char *path, const Part *content);

// It is UTF-8 with no control character but \n and \t.
void require_visible(const Text *text);
// The same for lines, which must fit `width` unless that is 0. Frees them.
void require_lines(Lines *lines, int width);
// It can be written, and reads back the same. Releases it.
void require_json(json_t *json);
// It has words in it, and none of them is a null pointer.
void require_cause(const Error *error);
// All of those for each form of the report: text, styled lines and JSON.
void require_report(const Report *report, int width);
