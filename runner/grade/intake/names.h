// What the name of a handed-in file says: whose it is, and which exercise. The caller frees every string returned.
#pragma once

#include <locale.h>

#include "runner/course/course.h"
#include "runner/store/grades.h"

// A locale for uselocale in which characters are UTF-8, whatever the user's is. It lasts for ever.
locale_t names_locale(void);
// For comparing: lower case, without accents, spaces or punctuation.
char *name_fold(const char *name);
// Usable as a file's name on any system. Different names give different results.
char *name_for_file(const char *name);

typedef enum { NAMES_UNKNOWN, NAMES_ALIKE, NAMES_DIFFER } NameLikeness;

// Whether two spellings could be of one person's name: they share a word. Either may be NULL.
NameLikeness name_compare(const char *left, const char *right);
// As "Group 3" and "redteam" do. It may be NULL.
bool name_suggests_group(const char *name);

// Moodle counts groups apart from participants, so a team's id is more than its number.
#define GROUP_ID_PREFIX "group-"
#define DEFAULT_GROUP_ID GROUP_ID_PREFIX "default"
// The number in the id of a participant or a team.
const char *moodle_number(const char *id);
bool student_is_from_moodle(const Student *student);

// An item at the top of a Canvas or Moodle download.
typedef struct {
    StudentOrigin origin;
    char *id, *person;
    char *file; // what the student called it; "" for a folder of files
    bool late;
    uint64_t upload; // Canvas's number for the file, which rises with time; otherwise 0
} PlatformName;

bool platform_name_parse(const char *name, PlatformName *parsed);
void platform_name_free(PlatformName *parsed);

bool name_is_source(const char *name);
bool name_is_archive(const char *name);
// Left by a file manager, an editor or version control.
bool name_is_litter(const char *name);
// Without the extensions of an archive.
char *name_stem(const char *name);

// The exercise that a source file of this name answers. `renumbered` says that the platform adds -1, -2 and so on.
const Exercise *name_match_exercise(const Course *course, const char *name, bool renumbered, Error *error);
// The exercise whose name is a part of this one, as in scan-old.cu; or NULL.
const Exercise *name_mentions_exercise(const Course *course, const char *name);
