// A spreadsheet with a row for each person: a class list, a gradebook, or a list of times. It finds the heading and
// the separator by itself, and matches students to rows. A Roster owns all that it points to.
#pragma once

#include "runner/data/sheet.h"
#include "runner/store/grades.h"

#define NO_COLUMN SIZE_MAX
#define GROUP_HEADINGS \
    "groupname teamname team group groups teams groupnumber teamnumber canvasgroupid groupid teamid gruppe groupe " \
    "grupo"

// In the order in which they are trusted.
typedef enum { KEY_ID, KEY_NUMBER, KEY_LOGIN, KEY_EMAIL, KEY_MAILBOX, KEY_NAME, KEY_NAME_TURNED, KEY_COUNT } PersonKey;

typedef struct {
    size_t row;
    char *id;   // the best that the row has
    char *name; // or NULL
    char *keys[KEY_COUNT];
} Person;

typedef struct {
    char *path;
    Sheet sheet;
    size_t heading;         // a row
    StudentOrigin platform; // whose export it is; ORIGIN_ROSTER for any other sheet
    VEC(Person) people;
} Roster;

// The caller frees it, also after a failure.
bool roster_load(const char *path, Roster *roster, Error *error);
// The column under the first of these headings that is there, or NO_COLUMN. They are folded, with spaces between.
size_t roster_column(const Roster *roster, const char *headings);

typedef VEC(const Person *) People;

// Replaces `found` with the rows that fit the student best: none, one, or several that fit equally well.
void roster_find(const Roster *roster, const Student *student, People *found);
// The same for a row of another sheet.
void roster_find_person(const Roster *roster, const Person *other, People *found);
// Whether a word that an instructor typed is the person's id, login, address or name.
bool person_is_called(const Person *person, const char *word);
void roster_free(Roster *roster);
