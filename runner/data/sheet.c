#include "runner/data/sheet.h"

#include <csv.h>
#include <string.h>

#include "runner/data/utf8.h"

typedef struct {
    Sheet *sheet;
    SheetRow row;
    const char *start, *at; // of the cell that is being read, and the byte that the parser has
} CsvReader;

static char *trim_cell(const char *bytes, size_t length) {
    SCOPED(text_free) Text plain = {0};
    for (size_t i = 0; i < length; i++) {
        bool no_break = i + 1 < length && !memcmp(bytes + i, "\xc2\xa0", 2);
        text_add_char(&plain, no_break ? ' ' : bytes[i]);
        i += no_break;
    }
    return string_trim(text_string(&plain), plain.length);
}

static void end_cell(void *value, size_t length, void *context) {
    CsvReader *reader = context;
    VEC_PUSH(&reader->row,
             (SheetCell){trim_cell(value, length), xstrndup(reader->start, (size_t)(reader->at - reader->start))});
    reader->start = reader->at + 1;
}

static void end_row(int ending, void *context) {
    (void)ending;
    CsvReader *reader = context;
    VEC_PUSH(&reader->sheet->rows, reader->row);
    reader->row = (SheetRow){0};
    reader->start = reader->at + 1;
}

// Otherwise the parser skips tabs, which may be the separator.
static int is_space(unsigned char character) {
    return character == ' ';
}

bool sheet_parse(const Text *text, char separator, Sheet *sheet, Error *error) {
    const char *bytes = text_string(text);
    *sheet = (Sheet){.separator = separator, .last_line_ended = string_ends_with(bytes, "\n")};
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)separator);
    csv_set_space_func(&parser, is_space);
    // A byte at a time, because the parser does not say where a cell lay.
    CsvReader reader = {.sheet = sheet, .start = bytes};
    for (reader.at = bytes; *reader.at; reader.at++) csv_parse(&parser, reader.at, 1, end_cell, end_row, &reader);
    csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
    bool whole = csv_fini(&parser, end_cell, end_row, &reader) == 0;
    if (!whole) end_row(0, &reader);
    csv_free(&parser);
    return whole || error_set(error, "a quotation mark in row %zu is never closed", sheet->rows.count);
}

const char *sheet_cell(const Sheet *sheet, size_t row, size_t column) {
    bool exists = row < sheet->rows.count && column < sheet->rows.items[row].count;
    return exists ? sheet->rows.items[row].items[column].value : "";
}

static void add_quoted(Text *text, const char *value) {
    size_t size = csv_write(NULL, 0, value, strlen(value));
    SCOPED_FREE char *quoted = xmalloc(size);
    text_add_bytes(text, quoted, csv_write(quoted, size, value, strlen(value)));
}

void sheet_set(Sheet *sheet, size_t row, size_t column, const char *value) {
    SheetRow *cells = &sheet->rows.items[row];
    while (cells->count <= column) VEC_PUSH(cells, (SheetCell){xstrdup(""), xstrdup("")});
    SheetCell *cell = &cells->items[column];
    Text written = {0};
    bool quoted = strchr(value, sheet->separator) || strpbrk(value, "\"\n") || cell->written[0] == '"';
    (quoted ? add_quoted : text_add)(&written, value);
    free(cell->value);
    free(cell->written);
    *cell = (SheetCell){xstrdup(value), text_take(&written)};
}

void sheet_write(const Sheet *sheet, Text *text) {
    if (sheet->byte_order_mark) text_add(text, "\xef\xbb\xbf");
    VEC_EACH(row, &sheet->rows) {
        VEC_EACH(cell, row) {
            if (cell > row->items) text_add_char(text, sheet->separator);
            text_add(text, cell->written);
        }
        if (row < &VEC_LAST(&sheet->rows) || sheet->last_line_ended)
            text_add(text, sheet->carriage_returns ? "\r\n" : "\n");
    }
}

void sheet_free(Sheet *sheet) {
    VEC_EACH(row, &sheet->rows) {
        VEC_EACH(cell, row) {
            free(cell->value);
            free(cell->written);
        }
        VEC_FREE(row);
    }
    VEC_FREE(&sheet->rows);
}

void sheet_add_cell(Text *text, const char *value) {
    SCOPED(text_free) Text shown = {0};
    SCOPED_FREE char *trimmed = trim_cell(value, strlen(value));
    if (*trimmed && strchr("=+-@", *trimmed)) text_add_char(&shown, '\'');
    text_add_visible(&shown, value, strlen(value));
    (strpbrk(text_string(&shown), ",;\"\n\t") ? add_quoted : text_add)(text, text_string(&shown));
}

bool sheet_number(const char *value, double *number) {
    SCOPED_FREE char *copy = xstrdup(value);
    char *comma = strchr(copy, ','), *end = NULL;
    if (comma) *comma = '.';
    *number = strtod(copy, &end);
    return end > copy && !*end && !copy[strspn(copy, "0123456789.+-eE")];
}
