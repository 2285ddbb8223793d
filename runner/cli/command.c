#include "runner/cli/command.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "base/nearest.h"
#include "runner/cli/help.h"
#include "runner/cli/learner.h"
#include "runner/data/fields.h"
#include "runner/data/utf8.h"
#include "runner/store/database.h"
#include "runner/text/styled.h"

const CommandEntry command_entries[] = {
#define HEADING(text) {text, NULL},
#define COMMAND(name) {NULL, &name##_command},
#include "runner/cli/commands.def"
    {0},
};

void command_warn(const char *format, ...) {
    SCOPED_FREE char *message = FORMAT_ARGUMENTS(format);
    fflush(stdout);
    SCOPED(text_free) Text visible = {0};
    text_add_visible(&visible, message, strlen(message));
    fprintf(stderr, "warpbook: %s\n", text_string(&visible));
}

void command_print(const char *format, ...) {
    SCOPED_FREE char *words = FORMAT_ARGUMENTS(format);
    Lines lines = {0};
    // A terminal wraps by itself, and a path or a command must stay in one piece.
    lines_addf(&lines, STYLE_PLAIN, INT_MAX, "%s", words);
    lines_print(&lines);
}

ExitStatus command_fail(ExitStatus status, const char *format, ...) {
    SCOPED_FREE char *message = FORMAT_ARGUMENTS(format);
    command_warn("%s", message);
    return status;
}

void command_print_json(json_t *document) {
    json_auto_t *whole = json_pack("{si}", "format", 1);
    json_object_update(whole, document);
    json_print(whole, JSON_INDENT(2) | JSON_REAL_PRECISION(15), stdout);
    putchar('\n');
    json_decref(document);
}

static ExitStatus print_version(void) {
    puts("warpbook " WARPBOOK_VERSION);
    return EXIT_PASSED;
}

const Command *command_find(const char *name) {
    EACH_COMMAND_ENTRY(entry) {
        if (entry->command && !strcmp(entry->command->name, name)) return entry->command;
    }
    return NULL;
}

bool command_in_family(const Command *command, const char *family) {
    return command && string_starts_with(command->name, family) && command->name[strlen(family)] == ' ';
}

bool command_is_family(const char *word) {
    EACH_COMMAND_ENTRY(entry) {
        if (command_in_family(entry->command, word)) return true;
    }
    return false;
}

static ExitStatus refuse_name(const char *name) {
    Nearest nearest = {.typed = name};
    EACH_COMMAND_ENTRY(entry) {
        if (entry->command) nearest_offer(&nearest, entry->command->name);
    }
    if (nearest.best)
        return command_fail(EXIT_USAGE, "there is no command '%s'; did you mean '%s'?", name, nearest.best);
    return command_fail(EXIT_USAGE, "there is no command '%s'; `warpbook --help` lists them", name);
}

static bool is_help(const char *word) {
    return !strcmp(word, "--help") || !strcmp(word, "-h");
}

// Removes and returns the first word that is not a common option, unless some other option comes before it.
static const char *take_word(int *count, char **words) {
    for (int i = 0; i < *count; i++) {
        char *word = words[i];
        if (word[0] != '-') {
            memmove(words + i, words + i + 1, (size_t)(--*count - i) * sizeof *words);
            return word;
        }
        if (!strcmp(word, "--workspace")) {
            i++;
        } else if (!string_starts_with(word, "--workspace=") && !is_help(word) && strcmp(word, "--json")) {
            break;
        }
    }
    return NULL;
}

static bool has_flag(int count, char **words, const char *flag) {
    for (int i = 0; i < count && strcmp(words[i], "--"); i++)
        if (!strcmp(words[i], flag)) return true;
    return false;
}

OperandCounts command_operand_counts(const Command *command) {
    OperandCounts counts = {0};
    SCOPED(strings_free) Strings words = {0};
    strings_split(&words, command->operands ? command->operands : "", " ");
    VEC_EACH(word, &words) {
        counts.takes_rest = !strcmp(*word, "[--");
        if (counts.takes_rest) break;
        counts.least += **word != '[';
        counts.most = strstr(*word, "...") ? SIZE_MAX : counts.most + 1;
    }
    if (command->last_operand_repeats) counts.most = SIZE_MAX;
    return counts;
}

static bool check_operands(const Command *command, Arguments *arguments, Error *error) {
    OperandCounts counts = command_operand_counts(command);
    if (!counts.takes_rest) {
        VEC_EACH(word, &arguments->rest) VEC_PUSH(&arguments->operands, *word);
    }
    if (arguments->operands.count < counts.least)
        return error_set(error, "%s needs %s", command->name, command->operands);
    const char *extra = arguments_operand(arguments, counts.most);
    return !extra || error_set(error, "%s did not expect '%s'", command->name, extra);
}

// A slip such as `run --report mine.cu` must not cost anyone their code, progress or marks.
static bool check_output(const Arguments *arguments, const char *option, Error *error) {
    const char *path = arguments_value(arguments, option);
    if (!path) return true;
    SCOPED_FREE char *target = path_absolute(path);
    const char *suffix = strrchr(target, '.');
    if (suffix && !strcasecmp(suffix, ".cu"))
        return error_set(error, "--%s names a file to write, and %s is a source file; name another", option, path);
    if (database_is_at(path))
        return error_set(error, "--%s would overwrite the database %s; name another file", option, path);
    return true;
}

static ExitStatus run_in_workspace(const Command *command, const Arguments *arguments) {
    bool takes_name = command->operands && strstr(command->operands, "NAME");
    return learner_run(arguments, takes_name ? arguments_operand(arguments, 0) : NULL, command->run_in_workspace);
}

static ExitStatus dispatch(const Command *command, int count, char **words) {
    SCOPED(arguments_free) Arguments arguments = {0};
    Error error;
    bool parsed = arguments_parse(&arguments, command->options, count, words, &error);
    if (parsed && arguments_has(&arguments, "version")) return print_version();
    if (parsed && check_operands(command, &arguments, &error) && check_output(&arguments, "output", &error) &&
        check_output(&arguments, "report", &error))
        return command->run ? command->run(&arguments) : run_in_workspace(command, &arguments);
    command_warn("%s", error.message);
    help_print_usage(stderr, command);
    return EXIT_USAGE;
}

ExitStatus command_main(int count, char **words) {
    bool help = has_flag(count, words, "--help") || has_flag(count, words, "-h");
    const char *first = take_word(&count, words);
    if (first && !strcmp(first, "help")) {
        help = true;
        first = take_word(&count, words);
    }
    if (!first && help) {
        help_print_overview();
        return EXIT_PASSED;
    }
    if (!first) first = DEFAULT_COMMAND;

    const char *second = command_is_family(first) ? take_word(&count, words) : NULL;
    if (command_is_family(first) && !second) {
        if (!help && has_flag(count, words, "--version")) return print_version();
        help_print_family(first);
        return help ? EXIT_PASSED : EXIT_USAGE;
    }
    SCOPED_FREE char *name = second ? xasprintf("%s %s", first, second) : xstrdup(first);
    const Command *command = command_find(name);
    if (!command) return refuse_name(name);
    if (!help) return dispatch(command, count, words);
    help_print_command(command);
    return EXIT_PASSED;
}
