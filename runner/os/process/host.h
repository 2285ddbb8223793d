// This machine and its accounts.
#pragma once

#include <sys/types.h>

#include "base/text.h"

// $WARPBOOK_HOST, or else the system's name for it, in characters that are safe in a file name. It lasts for ever.
const char *host_name(void);
// The login name, or "uid-N" when there is none that could name a folder. The caller frees it.
char *account_name(uid_t account);
// The person's name, or "". The caller frees it.
char *account_full_name(uid_t account);
// Seconds since 1970, to the millisecond.
double wall_seconds(void);
// In the local zone, by a format of strftime's; "" for a time that cannot be shown.
void text_add_time(Text *text, const char *format, double seconds);
void sleep_milliseconds(int milliseconds);
