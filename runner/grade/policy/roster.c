#include "runner/grade/policy/roster.h"

#include <ctype.h>
#include <string.h>

#include "runner/grade/intake/names.h"

enum { ROSTER_LIMIT = 64 << 20, HEADING_ROWS = 20 };

typedef enum { ROLE_ID, ROLE_NUMBER, ROLE_LOGIN, ROLE_EMAIL, ROLE_NAME, ROLE_FIRST, ROLE_LAST, ROLE_COUNT } ColumnRole;

static const char *const role_headings[ROLE_COUNT] = {
    "id identifier canvasid canvasuserid userid participant",
    "sisuserid idnumber studentid sid studentnumber studentno sisid userid",
    "sisloginid login loginid username user netid account",
    "email emailaddress mail",
    "student name fullname studentname learner",
    "firstname givenname first",
    "lastname surname familyname last",
};

size_t roster_column(const Roster *roster, const char *headings) {
    SCOPED(strings_free) Strings wanted = {0}, present = {0};
    strings_split(&wanted, headings, " ");
    VEC_EACH(cell, &roster->sheet.rows.items[roster->heading]) VEC_PUSH(&present, name_fold(cell->value));
    VEC_EACH(heading, &wanted) {
        for (size_t column = 0; column < present.count; column++) {
            if (!strcmp(present.items[column], *heading)) return column;
        }
    }
    return NO_COLUMN;
}

// The number in Moodle's "Participant 123", in any language; or NULL.
static const char *participant_number(const char *cell) {
    const char *number = cell + strcspn(cell, "0123456789");
    bool numbered = *number && !number[strspn(number, "0123456789")];
    return numbered && number - cell >= 6 && !strpbrk(cell, ",;\t") ? number : NULL;
}

static size_t count_roles(const Roster *roster) {
    size_t roles = 0;
    for (ColumnRole role = 0; role < ROLE_COUNT; role++)
        roles += roster_column(roster, role_headings[role]) != NO_COLUMN;
    return roles;
}

// Moodle's column of participants, or NO_COLUMN. It translates its headings, so the first cells may have to tell.
static size_t find_participants(const Roster *roster) {
    enum { FEWEST_COLUMNS = 6 };
    const Sheet *sheet = &roster->sheet;
    size_t headed = roster_column(roster, "identifier"), column = headed == NO_COLUMN ? 0 : headed;
    size_t below = roster->heading + 1;
    while (below < sheet->rows.count && !sheet_cell(sheet, below, column)[0]) below++;
    const char *first = sheet_cell(sheet, below, column), *heading = sheet_cell(sheet, roster->heading, column);
    if (!participant_number(first) || participant_number(heading) || !sheet_cell(sheet, roster->heading, 1)[0])
        return NO_COLUMN;
    bool translated = sheet->rows.items[roster->heading].count >= FEWEST_COLUMNS && strpbrk(first, " /") &&
                      roster_column(roster, role_headings[ROLE_NAME]) != 0 &&
                      roster_column(roster, GROUP_HEADINGS " section sections") != 0;
    return headed != NO_COLUMN || string_starts_with(first, "Participant ") || translated ? column : NO_COLUMN;
}

// Moves the heading to the row that looks most like one, and says how much.
static size_t find_heading(Roster *roster) {
    size_t best = 0, best_row = 0;
    for (roster->heading = 0; roster->heading < roster->sheet.rows.count && roster->heading < HEADING_ROWS;
         roster->heading++) {
        size_t roles = count_roles(roster) + (find_participants(roster) != NO_COLUMN), filled = 0;
        VEC_EACH(cell, &roster->sheet.rows.items[roster->heading]) filled += cell->value[0] != '\0';
        size_t score = roles ? 2 * roles + (filled > 1) : 0;
        if (score <= best) continue;
        best = score;
        best_row = roster->heading;
    }
    roster->heading = best_row;
    return best;
}

static bool parse_best(const Text *text, Roster *roster, Error *error) {
    size_t best = 0;
    bool parsed = error_set(error, "it has no heading for a column such as ID, Login, Email, Student or Name");
    for (const char *separator = ",;\t|"; *separator; separator++) {
        Roster trial = {0};
        Error failure;
        bool whole = sheet_parse(text, *separator, &trial.sheet, &failure);
        size_t score = find_heading(&trial);
        if (score <= best) {
            sheet_free(&trial.sheet);
            continue;
        }
        sheet_free(&roster->sheet);
        roster->sheet = trial.sheet;
        roster->heading = trial.heading;
        best = score;
        parsed = whole;
        if (!whole) *error = failure;
    }
    return parsed;
}

// Spreadsheets drop a number's leading zeros, add decimals, and mark text with an apostrophe or as a formula.
static char *id_key(const char *id) {
    id += strspn(id, "='\"");
    char *key = xstrndup(id, strcspn(id, "\""));
    size_t digits = strspn(key, "0123456789"), zeros = strspn(key, "0");
    if (digits && strchr(".,", key[digits]) && (!key[digits] || !key[digits + 1 + strspn(key + digits + 1, "0")])) {
        key[digits] = '\0';
        if (zeros < digits) memmove(key, key + zeros, digits - zeros + 1);
    }
    for (char *letter = key; *letter; letter++) *letter = (char)tolower((unsigned char)*letter);
    return key;
}

// "Lovelace, Ada" as "Ada Lovelace", and the other way round.
static char *turned_key(const char *name) {
    const char *cut = strchr(name, ',') ? strchr(name, ',') : strrchr(name, ' ');
    SCOPED_FREE char *turned = cut ? xasprintf("%s%.*s", cut + 1, (int)(cut - name), name) : xstrdup(name);
    return name_fold(turned);
}

static void add_person(Roster *roster, size_t row, const size_t *columns) {
    const char *cells[ROLE_COUNT];
    for (ColumnRole role = 0; role < ROLE_COUNT; role++) cells[role] = sheet_cell(&roster->sheet, row, columns[role]);
    if (roster->platform == ORIGIN_MOODLE) cells[ROLE_ID] = participant_number(cells[ROLE_ID]);
    // Rows such as Canvas's "Points Possible" have no id.
    if (roster->platform != ORIGIN_ROSTER && (!cells[ROLE_ID] || !cells[ROLE_ID][0])) return;
    SCOPED_FREE char *name = cells[ROLE_NAME][0] || !cells[ROLE_LAST][0]
                                 ? xstrdup(cells[ROLE_NAME])
                                 : xasprintf("%s, %s", cells[ROLE_LAST], cells[ROLE_FIRST]);
    ColumnRole best = ROLE_ID;
    while (best < ROLE_NAME && !cells[best][0]) best++;
    SCOPED_FREE char *letters = name_fold(best < ROLE_NAME ? cells[best] : name);
    if (!letters[0]) return;
    SCOPED_FREE char *mailbox = xstrndup(cells[ROLE_EMAIL], strcspn(cells[ROLE_EMAIL], "@"));
    Person person = {row,
                     xstrdup(best < ROLE_NAME ? cells[best] : name),
                     name[0] ? xstrdup(name) : NULL,
                     {id_key(cells[ROLE_ID]), id_key(cells[ROLE_NUMBER]), id_key(cells[ROLE_LOGIN]),
                      id_key(cells[ROLE_EMAIL]), id_key(mailbox), name_fold(name), turned_key(name)}};
    VEC_PUSH(&roster->people, person);
}

static void read_people(Roster *roster) {
    size_t columns[ROLE_COUNT];
    for (ColumnRole role = 0; role < ROLE_COUNT; role++) columns[role] = roster_column(roster, role_headings[role]);
    bool canvas = roster_column(roster, "student lastname") != NO_COLUMN && roster_column(roster, "id") != NO_COLUMN &&
                  roster_column(roster, "sisloginid section") != NO_COLUMN;
    size_t participants = find_participants(roster);
    roster->platform = canvas ? ORIGIN_CANVAS : participants != NO_COLUMN ? ORIGIN_MOODLE : ORIGIN_ROSTER;
    if (roster->platform == ORIGIN_MOODLE) {
        bool translated = roster_column(roster, "identifier") == NO_COLUMN;
        if (translated && columns[ROLE_NAME] == NO_COLUMN) columns[ROLE_NAME] = 1;
        columns[ROLE_ID] = participants;
    }
    for (size_t row = roster->heading + 1; row < roster->sheet.rows.count; row++) add_person(roster, row, columns);
}

bool roster_load(const char *path, Roster *roster, Error *error) {
    *roster = (Roster){.path = xstrdup(path)};
    SCOPED(text_free) Text text = {0};
    if (!file_read(path, ROSTER_LIMIT, &text, error)) return false;
    const char *raw = text_string(&text);
    bool marked = string_starts_with(raw, "\xef\xbb\xbf"), returns = memchr(raw, '\r', text.length) != NULL;
    bool workbook = string_starts_with(raw, "PK\3\4") || string_starts_with(raw, "\xd0\xcf\x11\xe0");
    bool loaded = workbook ? error_set(error, "it is a spreadsheet's own file; save it as CSV")
                           : file_decode_text(&text, error) && parse_best(&text, roster, error);
    if (!loaded) return error_set(error, "cannot use %s: %s", path, error->message);
    roster->sheet.byte_order_mark = marked;
    roster->sheet.carriage_returns = returns;
    read_people(roster);
    return roster->people.count || error_set(error, "cannot use %s: it lists nobody under its heading", path);
}

static void find_by(const Roster *roster, PersonKey first, PersonKey last, const char *value, People *found) {
    if (found->count || !value[0]) return;
    VEC_EACH(person, &roster->people) {
        if (!strcmp(person->keys[first], value) || !strcmp(person->keys[last], value)) VEC_PUSH(found, person);
    }
}

void roster_find(const Roster *roster, const Student *student, People *found) {
    found->count = 0;
    SCOPED_FREE char *id = id_key(student->id);
    SCOPED_FREE char *name = name_fold(student->given_name ? student->given_name : student->id);
    if (student->origin == ORIGIN_MOODLE_TEAM) { // a list of times may name teams
        if (roster->platform == ORIGIN_ROSTER) find_by(roster, KEY_NAME, KEY_NAME, name, found);
        return;
    }
    bool numbered = student->origin == ORIGIN_CANVAS || student->origin == ORIGIN_MOODLE;
    // In a platform's own export only its number counts, since a name may be a namesake's.
    // In another platform's, that number means nothing.
    bool own = numbered && student->origin == roster->platform;
    bool foreign = numbered && !own && roster->platform != ORIGIN_ROSTER;
    for (PersonKey key = KEY_ID; !foreign && key <= (own ? KEY_ID : KEY_MAILBOX); key++)
        find_by(roster, key, key, id, found);
    if (!own) find_by(roster, KEY_NAME, KEY_NAME_TURNED, name, found);
    if (!own && !found->count && student->name) { // from a class list, which may join a login to a name
        SCOPED_FREE char *listed = name_fold(student->name);
        find_by(roster, KEY_NAME, KEY_NAME_TURNED, listed, found);
    }
    // A column that is headed Student may hold ids.
    if (!own && !foreign) find_by(roster, KEY_NAME, KEY_NAME, id, found);
}

// Two sheets' columns may be headed differently, and one that is headed Student may hold anything.
static void find_in_any_column(const Roster *roster, const char *value, People *found) {
    for (PersonKey key = 0; key < KEY_COUNT; key++) find_by(roster, key, key, value, found);
}

void roster_find_person(const Roster *roster, const Person *other, People *found) {
    found->count = 0;
    SCOPED_FREE People rows = {0};
    for (PersonKey key = 0; key < KEY_COUNT && !found->count; key++) {
        SCOPED_FREE char *folded = name_fold(other->keys[key]);
        rows.count = 0;
        find_by(roster, key, key, other->keys[key], &rows);
        find_in_any_column(roster, other->keys[key], &rows);
        find_by(roster, KEY_NAME, KEY_NAME, folded, &rows);
        // Their ids may count different things, so the names must not disagree.
        VEC_EACH(row, &rows) {
            if (!strcmp((*row)->keys[KEY_NAME], folded) || name_compare((*row)->name, other->name) != NAMES_DIFFER)
                VEC_PUSH(found, *row);
        }
    }
}

bool person_is_called(const Person *person, const char *word) {
    SCOPED_FREE char *id = id_key(word), *name = name_fold(word);
    bool called = false;
    for (PersonKey key = 0; key < KEY_COUNT; key++)
        called |= person->keys[key][0] && !strcmp(person->keys[key], key < KEY_NAME ? id : name);
    return called;
}

void roster_free(Roster *roster) {
    VEC_EACH(person, &roster->people) {
        free(person->id);
        free(person->name);
        for (PersonKey key = 0; key < KEY_COUNT; key++) free(person->keys[key]);
    }
    VEC_FREE(&roster->people);
    sheet_free(&roster->sheet);
    free(roster->path);
    *roster = (Roster){0};
}
