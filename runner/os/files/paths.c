#include "runner/os/files/paths.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runner/os/files/files.h"

char *path_join(const char *folder, const char *name) {
    if (name[0] == '/' || !folder[0]) return xstrdup(name);
    return xasprintf("%s%s%s", folder, string_ends_with(folder, "/") ? "" : "/", name);
}

char *path_folder(const char *path) {
    const char *slash = strrchr(path, '/');
    if (!slash) return xstrdup(".");
    return xstrndup(path, slash == path ? 1 : (size_t)(slash - path));
}

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_absolute(const char *path) {
    char *resolved = realpath(path, NULL);
    if (resolved) return resolved;
    SCOPED_FREE char *current = getcwd(NULL, 0);
    return path_join(current ? current : "", path);
}

bool path_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool path_is_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool path_is_plain_file(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool path_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool is_program(const char *path) {
    return path_is_file(path) && access(path, X_OK) == 0;
}

void path_find_programs(const char *name, Strings *programs) {
    const char *search_path = getenv("PATH");
    SCOPED(strings_free) Strings folders = {0};
    strings_split(&folders, search_path ? search_path : "/usr/bin:/bin", ":");
    VEC_EACH(folder, &folders) {
        SCOPED_FREE char *candidate = path_join(*folder, name);
        if (is_program(candidate)) strings_add(programs, candidate);
    }
}

char *path_find_program(const char *name) {
    if (strchr(name, '/')) return is_program(name) ? xstrdup(name) : NULL;
    SCOPED(strings_free) Strings programs = {0};
    path_find_programs(name, &programs);
    return programs.count ? xstrdup(programs.items[0]) : NULL;
}

Strings paths_in(const char *folder, const char *suffix) {
    SCOPED(strings_free) Strings names = {0};
    Strings paths = {0};
    folder_list(folder, &names, IGNORE_ERROR);
    VEC_EACH(name, &names) {
        if (string_ends_with(*name, suffix)) strings_addf(&paths, "%s/%s", folder, *name);
    }
    return paths;
}

const char *environment_value(const char *name) {
    const char *value = getenv(name);
    return value && value[0] ? value : NULL;
}
