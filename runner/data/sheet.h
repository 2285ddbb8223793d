// A CSV file, held so that it can be written back with only some cells changed. A Sheet owns all that it points to.
#pragma once

#include "runner/os/files/files.h"

typedef struct {
    char *value;   // without quotes or blank space at its ends
    char *written; // as the file has it
} SheetCell;

typedef VEC(SheetCell) SheetRow;

typedef struct {
    VEC(SheetRow) rows; // blank ones too
    char separator;
    bool byte_order_mark, carriage_returns, last_line_ended;
} Sheet;

// The text is as file_decode_text leaves it. The caller frees the sheet, also after a failure.
bool sheet_parse(const Text *text, char separator, Sheet *sheet, Error *error);
// "" where the row has no such cell.
const char *sheet_cell(const Sheet *sheet, size_t row, size_t column);
void sheet_set(Sheet *sheet, size_t row, size_t column, const char *value);
// In UTF-8.
void sheet_write(const Sheet *sheet, Text *text);
void sheet_free(Sheet *sheet);

// Adds a cell of users' text, which no spreadsheet will take for a formula.
void sheet_add_cell(Text *text, const char *value);
// Reads a number with a decimal point or a decimal comma.
bool sheet_number(const char *value, double *number);
