#include "runner/os/process/host.h"

#include <ctype.h>
#include <limits.h>
#include <poll.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "runner/os/files/files.h"

const char *host_name(void) {
    static char name[HOST_NAME_MAX + 1];
    if (name[0]) return name;
    const char *given = getenv("WARPBOOK_HOST");
    if (given) snprintf(name, sizeof name, "%s", given);
    if (!name[0] && (gethostname(name, sizeof name - 1) != 0 || !name[0])) snprintf(name, sizeof name, "localhost");
    for (char *letter = name; *letter; letter++) {
        bool safe = isascii(*letter) && (isalnum((unsigned char)*letter) || (letter > name && strchr(".-", *letter)));
        if (!safe) *letter = '_';
    }
    return name;
}

char *account_name(uid_t account) {
    const struct passwd *entry = getpwuid(account);
    bool usable = entry && entry->pw_name[0] && entry->pw_name[0] != '.' && !strchr(entry->pw_name, '/');
    return usable ? xstrdup(entry->pw_name) : xasprintf("uid-%u", account);
}

char *account_full_name(uid_t account) {
    const struct passwd *entry = getpwuid(account);
    const char *details = entry && entry->pw_gecos ? entry->pw_gecos : "";
    return string_trim(details, strcspn(details, ","));
}

double wall_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    long milliseconds = now.tv_nsec / 1000000;
    return (double)now.tv_sec + (double)milliseconds / 1000;
}

void text_add_time(Text *text, const char *format, double seconds) {
    char written[64];
    struct tm parts;
    if (localtime_r(&(time_t){(time_t)seconds}, &parts))
        text_add_bytes(text, written, strftime(written, sizeof written, format, &parts));
}

void sleep_milliseconds(int milliseconds) {
    poll(NULL, 0, milliseconds);
}
