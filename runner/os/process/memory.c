#include "runner/os/process/memory.h"

#include <stdint.h>
#include <string.h>
#include <unistd.h>

#include "runner/os/files/files.h"

enum { FILE_LIMIT = 1 << 16 };

static size_t smaller(size_t one, size_t other) {
    return one < other ? one : other;
}

// A file that is missing, or that says "max", sets no limit.
static size_t read_limit(const char *path) {
    SCOPED(text_free) Text text = {0};
    if (!file_read(path, FILE_LIMIT, &text, IGNORE_ERROR)) return SIZE_MAX;
    size_t limit = strtoull(text_string(&text), NULL, 10);
    return limit ? limit : SIZE_MAX;
}

// A group is bound by those above it too. A container sees its own as the top, whatever its path says.
static size_t limit_along(const char *top, const char *group, const char *file) {
    SCOPED_FREE char *folder = xasprintf("%s/", group);
    size_t limit = SIZE_MAX;
    for (char *slash; (slash = strrchr(folder, '/'));) {
        *slash = '\0';
        SCOPED_FREE char *path = xasprintf("%s%s/%s", top, folder, file);
        limit = smaller(limit, read_limit(path));
    }
    return limit;
}

size_t cgroup_memory_limit(const char *groups, const char *mount) {
    static const char unified[] = "0::", controller[] = ":memory:"; // versions 2 and 1
    SCOPED(strings_free) Strings lines = {0};
    SCOPED_FREE char *controller_top = path_join(mount, "memory");
    strings_split(&lines, groups, "\n");
    size_t limit = SIZE_MAX;
    VEC_EACH(line, &lines) {
        const char *named = strstr(*line, controller);
        if (string_starts_with(*line, unified))
            limit = smaller(limit, limit_along(mount, *line + strlen(unified), "memory.max"));
        else if (named)
            limit = smaller(limit, limit_along(controller_top, named + strlen(controller), "memory.limit_in_bytes"));
    }
    return limit;
}

size_t machine_memory_bytes(void) {
    SCOPED(text_free) Text groups = {0};
    file_read("/proc/self/cgroup", FILE_LIMIT, &groups, IGNORE_ERROR);
    size_t physical = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    return smaller(physical, cgroup_memory_limit(text_string(&groups), "/sys/fs/cgroup"));
}
