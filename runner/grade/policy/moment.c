#include "runner/grade/policy/moment.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "runner/os/files/files.h"

// The parts of a text, in whatever order they came.
typedef struct {
    long numbers[3]; // of the date
    size_t count;
    bool year_first, dotted;
    int month; // from 1, when it was a word
    bool has_clock, has_seconds;
    long hour, minute, second;
    char zone[sizeof((Moment *)0)->zone];
} Parts;

static char *enter_zone(const char *zone) {
    char *before = string_copy(getenv("TZ"));
    setenv("TZ", zone, 1);
    tzset();
    return before;
}

static void leave_zone(char *before) {
    if (before)
        setenv("TZ", before, 1);
    else
        unsetenv("TZ");
    tzset();
    free(before);
}

static long take_number(const char **cursor) {
    char *end = NULL;
    long number = strtol(*cursor, &end, 10);
    *cursor = end;
    return number > 99999 ? 99999 : number;
}

// clock := HOUR ':' MINUTE (':' SECOND ([.,] FRACTION)?)?
static void take_clock(const char **cursor, long hour, Parts *parts) {
    parts->has_clock = true;
    parts->hour = hour;
    ++*cursor;
    parts->minute = take_number(cursor);
    if (**cursor != ':' || !isdigit((unsigned char)(*cursor)[1])) return;
    ++*cursor;
    parts->second = take_number(cursor);
    parts->has_seconds = true;
    if (**cursor != '.' && **cursor != ',') return;
    if (isdigit((unsigned char)(*cursor)[1])) *cursor += 1 + strspn(*cursor + 1, "0123456789");
}

static bool take_digits(const char **cursor, Parts *parts) {
    const char *start = *cursor;
    long number = take_number(cursor);
    if (**cursor == ':' && isdigit((unsigned char)(*cursor)[1]) && !parts->has_clock) {
        take_clock(cursor, number, parts);
        return true;
    }
    if (parts->count == COUNT_OF(parts->numbers)) return false;
    if (!parts->count) parts->year_first = *cursor - start == 4, parts->dotted = **cursor == '.';
    parts->numbers[parts->count++] = number;
    return true;
}

// offset := [+-] (HOUR (':' MINUTE)? | HHMM)
static bool take_offset(const char **cursor, Parts *parts) {
    bool east = *(*cursor)++ == '+';
    const char *start = *cursor;
    long hours = take_number(cursor), minutes = 0;
    if (*cursor - start > 2) {
        minutes = hours % 100, hours /= 100;
    } else if (**cursor == ':' && isdigit((unsigned char)(*cursor)[1])) {
        ++*cursor;
        minutes = take_number(cursor);
    }
    snprintf(parts->zone, sizeof parts->zone, "UTC%c%02ld:%02ld", east ? '-' : '+', hours, minutes); // TZ counts west
    return hours <= 14 && minutes < 60;
}

// From 1, for a whole name or at least its first three letters; or 0.
static int find_name(const char *word, const char *list) {
    Strings names = {0};
    strings_split(&names, list, " ");
    size_t found = 0;
    for (size_t i = 0; i < names.count; i++) {
        if (strlen(word) >= 3 && !strncasecmp(names.items[i], word, strlen(word))) found = i + 1;
    }
    strings_free(&names);
    return (int)found;
}

static bool is_among(const char *word, const char *const *words) {
    while (*words && strcasecmp(word, *words)) words++;
    return *words != NULL;
}

static bool take_zone(const char *word, Parts *parts, Error *error) {
    char *file = path_join(getenv("TZDIR") ? getenv("TZDIR") : "/usr/share/zoneinfo", word);
    bool known = path_is_file(file) && strlen(word) < sizeof parts->zone;
    free(file);
    snprintf(parts->zone, sizeof parts->zone, "%s", word);
    return known ||
           error_set(error, "this system knows no time zone called %s (is the tzdata package installed?)", word);
}

static bool take_word(const char *word, Parts *parts, Error *error) {
    if (strchr(word, '/')) return take_zone(word, parts, error);
    int month =
        find_name(word, "january february march april may june july august september october november december");
    if (month) {
        parts->month = month;
    } else if (is_among(word, (const char *const[]){"am", "pm", NULL}) && parts->has_clock && parts->hour <= 12) {
        parts->hour = parts->hour % 12 + (tolower((unsigned char)word[0]) == 'p' ? 12 : 0);
    } else if (is_among(word, (const char *const[]){"z", "utc", "gmt", NULL})) {
        if (!parts->zone[0]) snprintf(parts->zone, sizeof parts->zone, "UTC0");
    } else if (!is_among(word, (const char *const[]){"t", "at", "st", "nd", "rd", "th", NULL}) &&
               !find_name(word, "monday tuesday wednesday thursday friday saturday sunday")) {
        return error_set(error,
                         "`%s` is not understood; write a time as 2026-03-06 23:59, and a zone as "
                         "America/New_York, UTC or -05:00",
                         word);
    }
    return true;
}

static size_t word_length(const char *start) {
    size_t length = 0;
    while (isalpha((unsigned char)start[length])) length++;
    bool is_zone = start[length] == '/' && isalpha((unsigned char)start[length + 1]);
    return is_zone ? strcspn(start, " \t)]") : length;
}

static bool split_parts(const char *text, Parts *parts, Error *error) {
    *parts = (Parts){.second = 59};
    error_format(error, "write a date and a time, as in 2026-03-06 23:59");
    for (const char *cursor = text; *cursor;) {
        bool signed_number = (*cursor == '+' || *cursor == '-') && isdigit((unsigned char)cursor[1]);
        bool understood = true;
        if (isdigit((unsigned char)*cursor)) {
            understood = take_digits(&cursor, parts);
        } else if (signed_number && parts->has_clock && parts->count + (parts->month > 0) == 3) {
            understood = take_offset(&cursor, parts);
        } else if (isascii(*cursor) && isalpha((unsigned char)*cursor)) {
            char *word = xstrndup(cursor, word_length(cursor));
            cursor += strlen(word);
            understood = take_word(word, parts, error);
            free(word);
        } else {
            cursor++;
        }
        if (!understood) return false;
    }
    return parts->count + (parts->month > 0) == 3;
}

static DateOrder order_of(const Parts *parts) {
    if (parts->month || parts->year_first) return DATES_UNKNOWN;
    if (parts->numbers[0] > 12 || parts->dotted) return DATES_DAY_FIRST;
    return parts->numbers[1] > 12 ? DATES_MONTH_FIRST : DATES_UNKNOWN;
}

DateOrder moment_date_order(const char *text) {
    Parts parts;
    Error ignored;
    return split_parts(text, &parts, &ignored) ? order_of(&parts) : DATES_UNKNOWN;
}

static bool arrange_date(const Parts *parts, DateOrder order, struct tm *date, Error *error) {
    const long *numbers = parts->numbers;
    long year = numbers[parts->year_first ? 0 : parts->count - 1], month = parts->month, day = 0;
    if (order == DATES_UNKNOWN) order = order_of(parts);
    if (month) {
        day = numbers[parts->year_first];
    } else if (parts->year_first) {
        month = numbers[1], day = numbers[2];
    } else if (order == DATES_UNKNOWN && numbers[0] != numbers[1]) {
        return error_set(error, "either number could be the month; write the year first, or set `dates = day-first` or "
                                "`dates = month-first` in [assignment]");
    } else {
        month = numbers[order == DATES_DAY_FIRST], day = numbers[order != DATES_DAY_FIRST];
    }
    *date = (struct tm){.tm_year = (int)(year < 100 ? year + 100 : year - 1900),
                        .tm_mon = (int)month - 1,
                        .tm_mday = (int)day,
                        .tm_hour = parts->has_clock ? (int)parts->hour : 23,
                        .tm_min = parts->has_clock ? (int)parts->minute : 59,
                        .tm_sec = (int)parts->second,
                        .tm_isdst = -1};
    struct tm normal = *date;
    timegm(&normal);
    bool exists = normal.tm_mon == date->tm_mon && normal.tm_mday == date->tm_mday && normal.tm_hour == date->tm_hour &&
                  normal.tm_min == date->tm_min;
    return (exists && normal.tm_year == date->tm_year && date->tm_year >= 100 && date->tm_year < 1100) ||
           error_set(error, "there is no such date and time");
}

bool moment_parse(const char *text, const char *zone, DateOrder order, Moment *moment, Error *error) {
    if (strlen(text) == 10 && strspn(text, "0123456789") == 10 && zone) { // seconds since 1970
        *moment = (Moment){.time = strtoll(text, NULL, 10), .zone = "UTC0", .has_clock = true};
        moment->earliest = moment->time;
        return true;
    }
    Parts parts;
    struct tm date;
    if (!split_parts(text, &parts, error) || !arrange_date(&parts, order, &date, error))
        return error_set(error, "cannot read the time `%s`: %s", text, error->message);
    if (!parts.zone[0] && !zone)
        return error_set(error, "the time `%s` needs a zone, such as America/New_York, UTC or -05:00", text);
    *moment = (Moment){.has_clock = parts.has_clock};
    snprintf(moment->zone, sizeof moment->zone, "%s", parts.zone[0] ? parts.zone : zone);
    char *before = enter_zone(moment->zone);
    moment->time = mktime(&date);
    moment->earliest = moment->time - (parts.has_seconds ? 0 : parts.second);
    leave_zone(before);
    return true;
}

time_t moment_add_days(const Moment *moment, int days) {
    char *before = enter_zone(moment->zone);
    struct tm date;
    localtime_r(&moment->time, &date);
    date.tm_mday += days;
    date.tm_isdst = -1;
    time_t later = days ? mktime(&date) : moment->time;
    leave_zone(before);
    return later;
}

char *moment_show(time_t time, const char *zone) {
    char *before = enter_zone(zone), shown[64];
    struct tm date;
    strftime(shown, sizeof shown, "%F %R %z", localtime_r(&time, &date));
    leave_zone(before);
    return xstrdup(shown);
}
