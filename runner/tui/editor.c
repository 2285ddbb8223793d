#include "runner/tui/editor.h"

#include <string.h>

#include "runner/os/files/files.h"
#include "runner/tui/terminal.h"

static const char *chosen_editor(void) {
    const char *visual = getenv("VISUAL"), *editor = getenv("EDITOR");
    if (visual && *visual) return visual;
    if (editor && *editor) return editor;
    SCOPED_FREE char *nano = path_find_program("nano"), *vi = path_find_program("vi");
    return nano || !vi ? "nano" : "vi";
}

// Most editors take +LINE, and these would open a file of that name.
static void add_place(Strings *arguments, const char *editor, const char *file, int line) {
    SCOPED_FREE char *program = xstrndup(editor, strcspn(editor, " ")), *name = xasprintf(" %s ", path_name(program));
    bool takes_goto = strstr(" code code-insiders codium cursor ", name), takes_colon = strstr(" subl zed hx ", name);
    if (line && takes_goto) strings_add(arguments, "--goto");
    if (line && (takes_goto || takes_colon)) {
        strings_addf(arguments, "%s:%d", file, line);
    } else {
        if (line) strings_addf(arguments, "+%d", line);
        strings_add(arguments, file);
    }
}

bool editor_open(const char *file, int line, Error *error) {
    // As for git, the setting is a shell command. The file's name is an argument, which the shell never reads.
    const char *editor = chosen_editor();
    SCOPED_FREE char *absolute = path_absolute(file);
    SCOPED(strings_free) Strings arguments = {0};
    strings_split(&arguments, "/bin/sh -c", " ");
    strings_addf(&arguments, "%s \"$@\"", editor);
    strings_add(&arguments, "sh");
    add_place(&arguments, editor, absolute, line);
    int status = terminal_hand_over(arguments.items);
    if (status == 126 || status == 127)
        return error_set(error, "Cannot start `%s`. Set EDITOR, or open %s in any editor: each save is checked.",
                         editor, file);
    return status == 0 || error_set(error, "`%s` ended with an error.", editor);
}
