// Dates and times as people, platforms and spreadsheets write them. What could mean two moments is refused.
#pragma once

#include <time.h>

#include "base/error.h"

typedef enum { DATES_UNKNOWN, DATES_DAY_FIRST, DATES_MONTH_FIRST } DateOrder;

typedef struct {
    time_t time;     // without seconds it is the minute's last, and without a time of day the day's last
    time_t earliest; // without seconds it is the minute's first
    char zone[64];   // as TZ takes it
    bool has_clock;
} DateTime;

// `zone` is for text that names none; with NULL it must name one. `order` is for dates such as 3/4/2026.
bool date_time_parse(const char *written, const char *zone, DateOrder order, DateTime *when, Error *error);
// What this text proves about the order, as 13/4/2026 does.
DateOrder date_time_date_order(const char *written);
// By the calendar, so that a change of the clocks does not move the time of day.
time_t date_time_add_days(const DateTime *when, int days);
// Such as "2026-03-06 23:59 -0500". The caller frees it.
char *date_time_show(time_t time, const char *zone);
