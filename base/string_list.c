#include "base/string_list.h"

#include <string.h>

static void strings_add_owned(Strings *strings, char *string) {
    VEC_RESERVE(strings, strings->count + 2);
    strings->items[strings->count++] = string;
    strings->items[strings->count] = NULL;
}

void strings_add(Strings *strings, const char *string) {
    strings_add_owned(strings, xstrdup(string));
}

void strings_addf(Strings *strings, const char *format, ...) {
    strings_add_owned(strings, FORMAT_ARGUMENTS(format));
}

void strings_add_all(Strings *strings, const Strings *more) {
    VEC_EACH(string, more) strings_add(strings, *string);
}

void strings_split(Strings *strings, const char *string, const char *separators) {
    while (*(string += strspn(string, separators))) {
        size_t length = strcspn(string, separators);
        strings_add_owned(strings, xstrndup(string, length));
        string += length;
    }
}

bool strings_contain(const Strings *strings, const char *string) {
    VEC_EACH(item, strings) {
        if (strcmp(*item, string) == 0) return true;
    }
    return false;
}

void strings_free(Strings *strings) {
    VEC_EACH(string, strings) free(*string);
    VEC_FREE(strings);
}
