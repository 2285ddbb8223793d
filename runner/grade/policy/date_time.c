#include "runner/grade/policy/date_time.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "runner/os/files/files.h"

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

// By the order that they assume. Each list ends in NULL.
static const char *const DATE_FORMATS[][10] = {
    [DATES_UNKNOWN] = {"%d/%b/%y/", "%b/%d/%y/", "%d/%b/%Y/", "%b/%d/%Y/", "%Y/%b/%d/", "%Y/%m/%d/", "%Y/%d/%b/",
                       "%d/%Y/%b/", "%b/%Y/%d/"},
    [DATES_DAY_FIRST] = {"%d/%m/%y/", "%d/%m/%Y/"},
    [DATES_MONTH_FIRST] = {"%m/%d/%y/", "%m/%d/%Y/"},
};

// A text without its punctuation and idle words, so that a few formats cover every way of writing it.
typedef struct {
    char date[32]; // such as "16/Mar/2026/"
    int date_fields;
    bool dotted;    // as in 3.4.2026, where the day always comes first
    char clock[16]; // such as "14:05" or "14:05:00"; may be empty
    bool has_seconds;
    char meridiem; // 'a', 'p' or 0
    char zone[sizeof((DateTime *)0)->zone];
} DateTimeText;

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

static void add_date_field(DateTimeText *text, const char *field, size_t length) {
    size_t used = strlen(text->date);
    snprintf(text->date + used, sizeof text->date - used, "%.*s/", (int)length, field);
    text->date_fields++;
}

// The take_ functions give the end of what they took, or NULL if it makes no sense.
static const char *take_number(const char *start, DateTimeText *text) {
    const char *end = start + strspn(start, DIGITS);
    if (*end != ':' || !isdigit((unsigned char)end[1]) || text->clock[0]) {
        if (!text->date_fields) text->dotted = *end == '.';
        add_date_field(text, start, (size_t)(end - start));
        return end;
    }
    end += 1 + strspn(end + 1, DIGITS);
    text->has_seconds = *end == ':' && isdigit((unsigned char)end[1]);
    if (text->has_seconds) end += 1 + strspn(end + 1, DIGITS);
    snprintf(text->clock, sizeof text->clock, "%.*s", (int)(end - start), start);
    bool fraction = text->has_seconds && (*end == '.' || *end == ',');
    return fraction ? end + 1 + strspn(end + 1, DIGITS) : end;
}

// offset := [+-] (HOUR (':' MINUTE)? | HHMM)
// strptime's %z would not take the short ones, as in UTC+1.
static const char *take_offset(const char *sign, DateTimeText *text) {
    char *end = NULL;
    long hours = strtol(sign + 1, &end, 10), minutes = 0;
    if (end - sign > 3) {
        minutes = hours % 100;
        hours /= 100;
    } else if (*end == ':' && isdigit((unsigned char)end[1])) {
        minutes = strtol(end + 1, &end, 10);
    }
    if (hours > 14 || minutes >= 60) return NULL;
    // TZ counts west.
    snprintf(text->zone, sizeof text->zone, "UTC%c%02ld:%02ld", *sign == '+' ? '-' : '+', hours, minutes);
    return end;
}

static const char *take_zone(const char *start, DateTimeText *text, Error *error) {
    int length = (int)strcspn(start, " \t)]");
    snprintf(text->zone, sizeof text->zone, "%.*s", length, start);
    SCOPED_FREE char *file = path_join(getenv("TZDIR") ? getenv("TZDIR") : "/usr/share/zoneinfo", text->zone);
    if (path_is_file(file)) return start + length;
    error_format(error, "this system knows no time zone called %.*s (is the tzdata package installed?)", length, start);
    return NULL;
}

// Whether it is a month's or a weekday's name, or a start of one such as "Sept".
static bool is_name(const char *word, const char *format) {
    struct tm date = {0};
    char name[32];
    return strptime(word, format, &date) && strftime(name, sizeof name, format, &date) &&
           !strncasecmp(name, word, strlen(word));
}

static bool is_among(const char *word, const char *const *words) {
    while (*words && strcasecmp(word, *words)) words++;
    return *words != NULL;
}

static const char *take_word(const char *start, DateTimeText *text, Error *error) {
    const char *end = start + strspn(start, LETTERS);
    if (*end == '/' && strspn(end + 1, LETTERS)) return take_zone(start, text, error);
    SCOPED_FREE char *word = xstrndup(start, (size_t)(end - start));
    if (is_name(word, "%B")) {
        add_date_field(text, word, 3);
    } else if (is_among(word, (const char *[]){"am", "pm", NULL}) && *text->clock &&
               strtol(text->clock, NULL, 10) <= 12) {
        text->meridiem = (char)tolower((unsigned char)*word);
    } else if (is_among(word, (const char *[]){"z", "utc", "gmt", NULL})) {
        if (!text->zone[0]) snprintf(text->zone, sizeof text->zone, "UTC0");
    } else if (!is_among(word, (const char *[]){"t", "at", "st", "nd", "rd", "th", NULL}) && !is_name(word, "%A")) {
        error_format(error,
                     "`%s` is not understood; write a time as 2026-03-06 23:59, and a zone as "
                     "America/New_York, UTC or -05:00",
                     word);
        end = NULL;
    }
    return end;
}

static bool split_text(const char *cursor, DateTimeText *text, Error *error) {
    *text = (DateTimeText){0};
    error_format(error, "write a date and a time, as in 2026-03-06 23:59");
    while (cursor && *cursor && text->date_fields <= 3) {
        bool signed_number = strchr("+-", *cursor) && isdigit((unsigned char)cursor[1]);
        if (isdigit((unsigned char)*cursor))
            cursor = take_number(cursor, text);
        else if (signed_number && text->clock[0] && text->date_fields == 3)
            cursor = take_offset(cursor, text);
        else if (strchr(LETTERS, *cursor))
            cursor = take_word(cursor, text, error);
        else
            cursor++;
    }
    return cursor && text->date_fields == 3;
}

static bool matches(const char *text, const char *format, struct tm *fields) {
    const char *end = strptime(text, format, fields);
    return end && !*end;
}

// Years run from 2000 to 2999.
static bool read_date(const DateTimeText *text, DateOrder order, struct tm *date) {
    for (const char *const *format = DATE_FORMATS[order]; *format; format++) {
        if (!matches(text->date, *format, date)) continue;
        if (strchr(*format, 'y')) date->tm_year = date->tm_year % 100 + 100;
        if (date->tm_year >= 100 && date->tm_year < 1100) return true;
    }
    return false;
}

static DateOrder proven_order(const DateTimeText *text) {
    bool day_first = read_date(text, DATES_DAY_FIRST, &(struct tm){0});
    bool month_first = read_date(text, DATES_MONTH_FIRST, &(struct tm){0});
    if (!day_first && !month_first) return DATES_UNKNOWN;
    if (!month_first || text->dotted) return DATES_DAY_FIRST;
    return day_first ? DATES_UNKNOWN : DATES_MONTH_FIRST;
}

DateOrder date_time_date_order(const char *written) {
    DateTimeText text;
    return split_text(written, &text, IGNORE_ERROR) ? proven_order(&text) : DATES_UNKNOWN;
}

static bool read_fields(const DateTimeText *text, DateOrder order, struct tm *fields, Error *error) {
    *fields = (struct tm){.tm_hour = 23, .tm_min = 59, .tm_sec = 59, .tm_isdst = -1};
    if (order == DATES_UNKNOWN) order = proven_order(text);
    bool valid = read_date(text, DATES_UNKNOWN, fields);
    if (!valid) {
        valid = read_date(text, order == DATES_UNKNOWN ? DATES_DAY_FIRST : order, fields);
        if (valid && order == DATES_UNKNOWN && fields->tm_mday != fields->tm_mon + 1)
            return error_set(error, "either number could be the month; write the year first, or set "
                                    "`dates = day-first` or `dates = month-first` in [assignment]");
    }
    if (valid && text->clock[0]) valid = matches(text->clock, text->has_seconds ? "%H:%M:%S" : "%H:%M", fields);
    if (text->meridiem) fields->tm_hour = fields->tm_hour % 12 + (text->meridiem == 'p' ? 12 : 0);
    // strptime lets through 30 February, and a sixtieth second.
    struct tm normal = *fields;
    timegm(&normal);
    return (valid && normal.tm_mday == fields->tm_mday && normal.tm_min == fields->tm_min) ||
           error_set(error, "there is no such date and time");
}

bool date_time_parse(const char *written, const char *zone, DateOrder order, DateTime *when, Error *error) {
    if (strlen(written) == 10 && strspn(written, DIGITS) == 10 && zone) { // seconds since 1970
        *when = (DateTime){.time = strtoll(written, NULL, 10), .zone = "UTC0", .has_clock = true};
        when->earliest = when->time;
        return true;
    }
    DateTimeText text;
    struct tm fields;
    if (!split_text(written, &text, error) || !read_fields(&text, order, &fields, error))
        return error_set(error, "cannot read the time `%s`: %s", written, error->message);
    if (!text.zone[0] && !zone)
        return error_set(error, "the time `%s` needs a zone, such as America/New_York, UTC or -05:00", written);
    *when = (DateTime){.has_clock = text.clock[0] != '\0'};
    snprintf(when->zone, sizeof when->zone, "%s", text.zone[0] ? text.zone : zone);
    char *before = enter_zone(when->zone);
    when->time = mktime(&fields);
    when->earliest = when->time - (text.has_seconds ? 0 : 59);
    leave_zone(before);
    return true;
}

time_t date_time_add_days(const DateTime *when, int days) {
    char *before = enter_zone(when->zone);
    struct tm date;
    localtime_r(&when->time, &date);
    date.tm_mday += days;
    date.tm_isdst = -1;
    time_t later = days ? mktime(&date) : when->time;
    leave_zone(before);
    return later;
}

char *date_time_show(time_t time, const char *zone) {
    char *before = enter_zone(zone), shown[64];
    struct tm date;
    strftime(shown, sizeof shown, "%F %R %z", localtime_r(&time, &date));
    leave_zone(before);
    return xstrdup(shown);
}
