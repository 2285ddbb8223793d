// What a command is. Each lives in commands/NAME.c, defines `const Command NAME_command`, and has a line in
// commands.def, from which the help, the man page and completion are made. Commands present; they leave deciding to
// the layers below.
#pragma once

#include "runner/cli/arguments.h"
#include "runner/workbook/workbook.h"

typedef enum { EXIT_PASSED = 0, EXIT_FAILED = 1, EXIT_USAGE = 2, EXIT_ERROR = 3 } ExitStatus;

typedef ExitStatus LearnerAction(Workbook *workbook, const Exercise *exercise, const Arguments *arguments);

typedef struct {
    const char *name;     // one word, or two for one of a family: "author verify"
    const char *operands; // as the help shows them, which also decides how many it takes: "NAME [N]"
    const char *summary;  // one short line, in lower case
    const char *details;  // optional paragraphs for --help
    const Option *options;
    bool last_operand_repeats; // though the help has no "..." after it
    ExitStatus (*run)(const Arguments *arguments);
    // In place of `run`. It gets the exercise that a first operand called NAME gives, or else the current one.
    LearnerAction *run_in_workspace;
} Command;

#define HEADING(text)
#define COMMAND(name) extern const Command name##_command;
#include "runner/cli/commands.def"
#undef COMMAND
#undef HEADING

#define DEFAULT_COMMAND "start"

// A line of commands.def. One of the two is NULL.
typedef struct {
    const char *heading;
    const Command *command;
} CommandEntry;

extern const CommandEntry command_entries[];

#define EACH_COMMAND_ENTRY(entry) \
    for (const CommandEntry *entry = command_entries; entry->heading || entry->command; entry++)

typedef struct {
    size_t least, most;
    bool takes_rest; // it wants what follows `--` apart from its operands
} OperandCounts;

OperandCounts command_operand_counts(const Command *command);
// NULL when there is none of that name.
const Command *command_find(const char *name);
// Whether the word is the first of some commands' two, as "lab" is.
bool command_is_family(const char *word);
// `command` may be NULL.
bool command_in_family(const Command *command, const char *family);

// Finds the command that the words name, reads its options and runs it.
ExitStatus command_main(int count, char **words);

// Prints a line on stdout, in which users' text stays text.
void command_print(const char *format, ...) PRINTF_LIKE(1);
// Prints "warpbook: MESSAGE" on stderr.
void command_warn(const char *format, ...) PRINTF_LIKE(1);
// The same, and returns `status`.
ExitStatus command_fail(ExitStatus status, const char *format, ...) PRINTF_LIKE(2);
// Prints a document with "format": 1 as its first key, and releases it.
void command_print_json(json_t *document);
