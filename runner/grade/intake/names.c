#include "runner/grade/intake/names.h"

#include <ctype.h>
#include <iconv.h>
#include <inttypes.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include "base/map.h"
#include "base/nearest.h"
#include "base/utf8.h"

#define DIGITS "0123456789"

enum { MOST_ADDITIONS = 32 };

locale_t names_locale(void) {
    static locale_t locale;
    if (!locale) locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    return locale;
}

static void add_ascii(Text *text, const char *letters, size_t length) {
    for (size_t i = 0; i < length; i++) {
        if (isascii(letters[i]) && isalnum((unsigned char)letters[i])) text_add_char(text, (char)tolower(letters[i]));
    }
}

// A letter of a script that has no Latin spelling stays, in lower case.
static void add_folded(Text *text, const char *character, size_t size) {
    static iconv_t to_ascii;
    if (!to_ascii) to_ascii = iconv_open("ASCII//TRANSLIT", "UTF-8");
    wchar_t wide = 0;
    mbrtowc(&wide, character, size, &(mbstate_t){0});
    char spelled[16], *input = (char *)character, *output = spelled;
    size_t room = sizeof spelled, before = text->length;
    bool latin = wide < 0x300 || (wide >= 0x1e00 && wide < 0x1f00);
    if (latin && (long)to_ascii != -1 && iconv(to_ascii, &input, &size, &output, &room) != (size_t)-1)
        add_ascii(text, spelled, sizeof spelled - room);
    if (text->length > before || !iswalnum((wint_t)wide) || wcwidth(wide) == 0) return;
    size_t length = wcrtomb(spelled, (wchar_t)towlower((wint_t)wide), &(mbstate_t){0});
    if (length != (size_t)-1) text_add_bytes(text, spelled, length);
}

char *name_fold(const char *name) {
    locale_t before = uselocale(names_locale());
    Text folded = {0};
    for (size_t left = strlen(name); left;) {
        size_t size = utf8_character_size(name, left);
        if (size > 1)
            add_folded(&folded, name, size);
        else
            add_ascii(&folded, name, size = 1);
        name += size;
        left -= size;
    }
    uselocale(before);
    return text_take(&folded);
}

char *name_for_file(const char *name) {
    enum { LONGEST = 80 };
    Text safe = {0};
    for (size_t left = strlen(name), at = 0, size = 0; at < left && safe.length < LONGEST; at += size ? size : 1) {
        size = utf8_character_size(name + at, left - at);
        bool plain = size == 1 && (isalnum((unsigned char)name[at]) || (at && strchr("-_.@ ", name[at])));
        bool letter = size > 1 && (unsigned char)name[at] > 0xc2;
        text_add_bytes(&safe, plain || letter ? name + at : "_", plain || letter ? size : 1);
    }
    if (!name[0] || strcmp(text_string(&safe), name)) text_addf(&safe, "-%08" PRIx32, (uint32_t)hash_string(name));
    return text_take(&safe);
}

static bool has_word_of(const char *name, const char *other) {
    enum { SHORTEST_INSIDE = 4 };
    SCOPED(strings_free) Strings words = {0}, others = {0};
    strings_split(&words, name, " ,-");
    strings_split(&others, other, " ,-");
    VEC_EACH(word, &words) {
        SCOPED_FREE char *folded = name_fold(*word);
        VEC_EACH(other_word, &others) {
            SCOPED_FREE char *part = name_fold(*other_word);
            // Canvas runs the words together.
            bool inside = words.count == 1 && (strlen(part) >= SHORTEST_INSIDE ? strstr(folded, part) != NULL
                                                                               : string_starts_with(folded, part));
            if (strlen(part) > 1 && !isdigit((unsigned char)part[0]) && (inside || !strcmp(folded, part))) return true;
        }
    }
    return false;
}

NameLikeness name_compare(const char *left, const char *right) {
    SCOPED_FREE char *first = name_fold(left ? left : ""), *second = name_fold(right ? right : "");
    if (!first[0] || !second[0]) return NAMES_UNKNOWN;
    return !strcmp(first, second) || has_word_of(left, right) || has_word_of(right, left) ? NAMES_ALIKE : NAMES_DIFFER;
}

bool name_suggests_group(const char *name) {
    static const char *const words[] = {"group", "team", "grupp", "grupo", "equip"};
    SCOPED_FREE char *folded = name_fold(name ? name : "");
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strstr(folded, words[i])) return true;
    }
    return false;
}

const char *moodle_number(const char *id) {
    return id + (string_starts_with(id, GROUP_ID_PREFIX) ? strlen(GROUP_ID_PREFIX) : 0);
}

bool student_is_from_moodle(const Student *student) {
    return student->origin == ORIGIN_MOODLE || student->origin == ORIGIN_MOODLE_TEAM;
}

// Where the text goes on after digits and an underscore, or NULL.
static const char *after_number(const char *text) {
    size_t digits = strspn(text, DIGITS);
    return digits && text[digits] == '_' ? text + digits + 1 : NULL;
}

// moodle := NAME ('_' NUMBER)? '_assignsubmission_' ('file' | 'onlinetext') '_'? FILE?
// Only the default group has no number.
static bool parse_moodle(const char *name, PlatformName *parsed) {
    static const char marker[] = "_assignsubmission_";
    const char *end = strstr(name, marker), *id = end;
    while (id && id > name && isdigit((unsigned char)id[-1])) id--;
    if (!end || end == name) return false;
    bool numbered = id < end && id > name && id[-1] == '_';
    if (!numbered && strchr(name, '_') != end) return false;
    const char *file = end + strlen(marker);
    file += string_starts_with(file, "file") ? strlen("file") : strcspn(file, "_");
    *parsed = (PlatformName){numbered ? ORIGIN_MOODLE : ORIGIN_MOODLE_TEAM,
                             numbered ? xstrndup(id, (size_t)(end - id)) : xstrdup(DEFAULT_GROUP_ID),
                             xstrndup(name, (size_t)((numbered ? id - 1 : end) - name)),
                             xstrdup(file + (*file == '_')),
                             false,
                             0};
    return true;
}

// rest := NUMBER '_' FILE | 'text.html' | 'link.html'
static bool finish_canvas(const char *name, const char *id, const char *rest, PlatformName *parsed) {
    const char *file = !strcmp(rest, "text.html") || !strcmp(rest, "link.html") ? rest : after_number(rest);
    if (!file || !*file) return false;
    char *person = xstrndup(name, id > name ? (size_t)(id - 1 - name) : 0);
    bool late = !strcmp(person, "LATE") || string_ends_with(person, "_LATE");
    if (late) person[strcmp(person, "LATE") ? strlen(person) - strlen("_LATE") : 0] = '\0';
    *parsed = (PlatformName){
        ORIGIN_CANVAS, xstrndup(id, (size_t)(rest - 1 - id)), person, xstrdup(file), late, strtoull(rest, NULL, 10)};
    return true;
}

// canvas := PERSON '_LATE'? '_' NUMBER '_' rest | 'LATE_'? 'anon_' WORD '_' rest
static bool parse_canvas(const char *name, PlatformName *parsed) {
    const char *anonymous = name + (string_starts_with(name, "LATE_") ? strlen("LATE_") : 0);
    const char *end = string_starts_with(anonymous, "anon_") ? strchr(anonymous + strlen("anon_"), '_') : NULL;
    if (end && finish_canvas(name, anonymous, end + 1, parsed)) return true;
    for (const char *gap = strchr(name, '_'); gap; gap = strchr(gap + 1, '_')) {
        const char *rest = after_number(gap + 1);
        if (rest && finish_canvas(name, gap + 1, rest, parsed)) return true;
    }
    return false;
}

bool platform_name_parse(const char *name, PlatformName *parsed) {
    *parsed = (PlatformName){0};
    // Whichever comes first is the platform's, and the rest is the student's choice.
    if (!parse_canvas(name, parsed)) return parse_moodle(name, parsed);
    // Moodle's Team_1_37_assignsubmission_file has two numbers too.
    if (!strstr(parsed->person, "_assignsubmission_") && !string_starts_with(parsed->file, "assignsubmission_"))
        return true;
    platform_name_free(parsed);
    return parse_moodle(name, parsed);
}

void platform_name_free(PlatformName *parsed) {
    free(parsed->id);
    free(parsed->person);
    free(parsed->file);
    *parsed = (PlatformName){0};
}

// The length of the first of these endings that the first `length` bytes have, in any case; or 0.
static size_t ending_length(const char *name, size_t length, const char *const *endings) {
    for (; *endings; endings++) {
        size_t size = strlen(*endings);
        if (length > size && !strncasecmp(name + length - size, *endings, size)) return size;
    }
    return 0;
}

static const char *const source_endings[] = {".cu", ".cu.txt", NULL};
static const char *const archive_endings[] = {".tar.gz", ".tar.bz2", ".tar.xz", ".tar.zst", ".zip", ".tar", ".tgz",
                                              ".gz",     ".bz2",     ".xz",     ".7z",      ".rar", NULL};

bool name_is_source(const char *name) {
    return ending_length(name, strlen(name), source_endings);
}

bool name_is_archive(const char *name) {
    return ending_length(name, strlen(name), archive_endings);
}

bool name_is_litter(const char *name) {
    return (name[0] == '.' && strcmp(name, "..")) || !strcmp(name, "__MACOSX") || !strcasecmp(name, "Thumbs.db") ||
           !strcasecmp(name, "desktop.ini");
}

char *name_stem(const char *name) {
    return xstrndup(name, strlen(name) - ending_length(name, strlen(name), archive_endings));
}

// The length of what a browser, a file manager or Canvas added last: " (1)", "-2", " copy", " - Copy", ".cu".
static size_t addition_length(const char *name, size_t length) {
    size_t start = length - (length && name[length - 1] == ')'), end = start;
    while (start && isdigit((unsigned char)name[start - 1])) start--;
    if (start && start < end && strchr(end < length ? "(" : "- ", name[start - 1])) return length - start + 1;
    return ending_length(name, length, (const char *const[]){" copy", "_copy", "-copy", ".cu", " ", "-", "_", NULL});
}

static const Exercise *find_folded(const Course *course, const char *name, size_t length) {
    SCOPED_FREE char *stem = xstrndup(name, length), *folded = name_fold(stem);
    const Exercise *found = course_find(course, stem);
    for (size_t i = 0; !found && i < course->exercises.count; i++) {
        SCOPED_FREE char *other = name_fold(course->exercises.items[i].name);
        if (!strcmp(folded, other)) found = &course->exercises.items[i];
    }
    return found;
}

const Exercise *name_mentions_exercise(const Course *course, const char *name) {
    SCOPED_FREE char *folded = name_fold(name);
    const Exercise *found = NULL;
    VEC_EACH(exercise, &course->exercises) {
        SCOPED_FREE char *other = name_fold(exercise->name);
        if (strstr(folded, other) && (!found || strlen(exercise->name) > strlen(found->name))) found = exercise;
    }
    return found;
}

static void explain_mismatch(const Course *course, const char *name, size_t length, Error *error) {
    SCOPED_FREE char *stem = xstrndup(name, length);
    Nearest nearest = {.typed = stem};
    VEC_EACH(exercise, &course->exercises) nearest_offer(&nearest, exercise->name);
    const Exercise *mentioned = name_mentions_exercise(course, stem);
    const char *likely = mentioned ? mentioned->name : nearest.best;
    error_format(error, "its name is no exercise's");
    if (likely) error_format(error, "%s; it may be meant for %s", error->message, likely);
}

const Exercise *name_match_exercise(const Course *course, const char *name, bool renumbered, Error *error) {
    if (!strncasecmp(name, "copy of ", strlen("copy of "))) name += strlen("copy of ");
    size_t whole = strlen(name) - ending_length(name, strlen(name), source_endings);
    const Exercise *found = NULL;
    for (size_t length = whole, cut = 1, cuts = 0; cut && cuts++ <= MOST_ADDITIONS; length -= cut) {
        cut = addition_length(name, length);
        // Folded, "scan (2)" would pass for an exercise called scan-2.
        const Exercise *exercise = length && name[length - 1] == ')' ? NULL : find_folded(course, name, length);
        if (found && exercise && exercise != found) {
            error_format(error, "it may be %s, or %s handed in again", found->name, exercise->name);
            return NULL;
        }
        if (exercise) found = exercise;
        if (found && !renumbered) break;
    }
    if (!found) explain_mismatch(course, name, whole, error);
    return found;
}
