#include "runner/tui/keys.h"

#include <string.h>

enum { ALWAYS_ON_BAR = 2, BAR_GAP = 2, HELP_COLUMN = 19 };

static bool lists_key(const char *keys, const char *key) {
    for (size_t length; (length = strcspn(keys, " ")); keys += length + (keys[length] == ' '))
        if (length == strlen(key) && !memcmp(keys, key, length)) return true;
    return false;
}

int keys_find(const KeyBinding *bindings, unsigned scope, const char *key) {
    for (const KeyBinding *binding = bindings; binding->help; binding++)
        if (binding->scopes & scope && lists_key(binding->keys, key)) return binding->action;
    return NO_ACTION;
}

void keys_bar(const KeyBinding *bindings, unsigned scope, int width, Line *line) {
    SCOPED(lines_free) Lines entries = {0};
    int needed = -BAR_GAP;
    for (const KeyBinding *binding = bindings; binding->help; binding++) {
        if (!(binding->scopes & scope) || !binding->label) continue;
        Line *entry = lines_add(&entries);
        line_add_bytes(entry, STYLE_HEADING, binding->keys, strcspn(binding->keys, " "));
        line_addf(entry, STYLE_PLAIN, " %s", binding->label);
        needed += entry->width + BAR_GAP;
    }
    for (size_t kept = entries.count; needed > width && kept > ALWAYS_ON_BAR; kept--) {
        Line *dropped = &entries.items[kept - ALWAYS_ON_BAR - 1];
        needed -= dropped->width + BAR_GAP;
        line_free(dropped);
    }
    VEC_EACH(entry, &entries) {
        if (entry->width && line->width) line_pad(line, line->width + BAR_GAP);
        line_append(line, entry);
    }
}

void keys_help(const KeyBinding *bindings, int width, Lines *lines) {
    for (const KeyBinding *binding = bindings; binding->help; binding++) {
        if (binding->action == NO_ACTION) {
            lines_separate(lines);
            line_add(lines_add(lines), STYLE_HEADING, binding->help);
        } else if (*binding->help) {
            Line line = {0};
            line_addf(&line, STYLE_STRONG, "  %s ", binding->keys);
            line_pad(&line, HELP_COLUMN);
            line_add_prose(&line, STYLE_PLAIN, binding->help);
            lines_wrap(lines, &line, HELP_COLUMN, width);
        }
    }
}
