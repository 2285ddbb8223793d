#include <string.h>

#include "runner/data/utf8.h"
#include "runner/grade/output/output.h"

char *markup_escape(const char *string) {
    SCOPED(text_free) Text visible = {0};
    Text escaped = {0};
    text_add_visible(&visible, string, strlen(string));
    for (const char *at = text_string(&visible); *at; at++) {
        if (string_starts_with(at, "\xef\xbf\xbe") || string_starts_with(at, "\xef\xbf\xbf")) { // XML forbids these two
            text_add(&escaped, "\xef\xbf\xbd");
            at += 2;
        } else if (strchr("&<>\"'", *at)) {
            text_addf(&escaped, "&#%d;", *at);
        } else {
            text_add_char(&escaped, *at);
        }
    }
    return text_take(&escaped);
}

void markup_print(FILE *stream, const char *format, ...) {
    va_list values;
    va_start(values, format);
    for (const char *at = format; *at; at++) {
        if (*at != '%' || *++at == '%') {
            fputc(*at, stream);
        } else if (*at == 's') {
            SCOPED_FREE char *escaped = markup_escape(va_arg(values, const char *));
            fputs(escaped, stream);
        } else {
            fprintf(stream, "%zu", va_arg(values, size_t));
            at++;
        }
    }
    va_end(values);
}
