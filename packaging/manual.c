// Makes the man page: `manual TEMPLATE PAGE` copies the template, with the program's own tables of commands and
// options in place of its lines "%COMMANDS%" and "%OPTIONS%".
#include <stdio.h>
#include <string.h>

#include "runner/cli/command.h"
#include "runner/os/files/files.h"

enum { TEMPLATE_LIMIT = 1 << 20, SOURCE_WIDTH = 60 };

// Words between backquotes become bold.
static void add_escaped(Text *page, const char *words) {
    bool bold = false;
    for (const char *at = words; *at; at++) {
        bool starts_line = page->data[page->length - 1] == '\n';
        if (starts_line && strchr(".'", *at)) text_add(page, "\\&");
        if (*at == '`') bold = !bold;
        switch (*at) {
        case '`': text_add(page, bold ? "\\fB" : "\\fR"); break;
        case '-': text_add(page, "\\-"); break;
        case '\\': text_add(page, "\\e"); break;
        case '|': text_add(page, "|\\:"); break;
        default: text_add_char(page, *at);
        }
    }
}

static void add_prose(Text *page, const char *prose) {
    SCOPED(strings_free) Strings words = {0};
    strings_split(&words, prose, " \n");
    SCOPED(text_free) Text lines = {0};
    size_t line_start = 0;
    VEC_EACH(word, &words) {
        bool is_full = lines.length - line_start + strlen(*word) > SOURCE_WIDTH;
        if (lines.length) text_add_char(&lines, is_full ? '\n' : ' ');
        if (is_full) line_start = lines.length;
        text_add(&lines, *word);
    }
    add_escaped(page, text_string(&lines));
    text_add_char(page, '\n');
}

static void add_item(Text *page, const char *prefix, const char *name, const char *operands, const char *help) {
    text_addf(page, ".TP\n\\fB%s", prefix);
    add_escaped(page, name);
    if (operands) {
        text_add(page, "\\fR \\fI");
        add_escaped(page, operands);
    }
    text_add(page, "\\fR\n");
    add_prose(page, help);
}

static void add_options(Text *page, const Option *options) {
    for (const Option *option = options; option->name; option++)
        add_item(page, "\\-\\-", option->name, option->value, option->help);
}

static void add_command(Text *page, const Command *command) {
    add_item(page, "warpbook ", command->name, command->operands, command->summary);
    if (command->details) {
        text_add(page, ".IP\n");
        add_prose(page, command->details);
    }
    if (command->options) {
        text_add(page, ".RS\n");
        add_options(page, command->options);
        text_add(page, ".RE\n");
    }
}

static void add_commands(Text *page) {
    EACH_COMMAND_ENTRY(entry) {
        if (entry->heading) text_addf(page, ".SS %s\n", entry->heading);
        if (entry->command) add_command(page, entry->command);
    }
}

static bool make_page(const char *template_path, const char *path, Error *error) {
    SCOPED(text_free) Text template = {0}, page = {0};
    bool read = file_read(template_path, TEMPLATE_LIMIT, &template, error);
    SCOPED(strings_free) Strings lines = {0};
    strings_split(&lines, text_string(&template), "\n");
    VEC_EACH(line, &lines) {
        if (!strcmp(*line, "%COMMANDS%"))
            add_commands(&page);
        else if (!strcmp(*line, "%OPTIONS%"))
            add_options(&page, common_options);
        else
            text_addf(&page, "%s\n", *line);
    }
    return read && file_write(path, text_string(&page), page.length, error);
}

int main(int count, char **words) {
    Error error = {"usage: manual TEMPLATE PAGE"};
    if (count == 3 && make_page(words[1], words[2], &error)) return 0;
    fprintf(stderr, "%s\n", error.message);
    return 1;
}
