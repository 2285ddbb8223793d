// One line of what a compiler or the linker printed. A message may quote the learner's text, which may look like
// anything, so the first place and kind on a line are the ones that count.
#pragma once

#include <stdbool.h>

// Its strings point into the line, in which parsing has ended them.
typedef struct {
    enum { LOG_ERROR, LOG_WARNING, LOG_NOTE } kind;
    const char *file; // or NULL
    int line, column; // or 0
    const char *message;
    bool is_nvccs_own;
} LogLine;

// Each changes the text only when it is true.
bool log_line_parse(char *text, LogLine *said);
bool log_line_parse_link(char *text, LogLine *said);

// The line of the file `name` that, by this text, includes a header or instantiates a template; or 0.
int log_line_including(const char *text, const char *name);
int log_line_instantiating(const char *text, const char *name);
