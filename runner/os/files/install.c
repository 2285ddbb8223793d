#include "runner/os/files/install.h"

#include <limits.h>

#include "layout.h"
#include "runner/os/files/files.h"

static char *data_folder, *library_folder;

static char *resolve(const char *folder, const char *relative) {
    SCOPED_FREE char *joined = path_join(folder, relative);
    return path_absolute(joined);
}

static bool try_build_tree(const char *programs, const char *relative) {
    SCOPED_FREE char *folder = resolve(programs, relative), *marker = path_join(folder, "data-folder");
    SCOPED(text_free) Text way = {0};
    if (!file_read(marker, PATH_MAX, &way, IGNORE_ERROR)) return false;
    data_folder = resolve(folder, text_string(&way));
    library_folder = xstrdup(folder);
    return true;
}

static void locate(void) {
    if (data_folder) return;
    SCOPED_FREE char *executable = path_absolute("/proc/self/exe"), *programs = path_folder(executable);
    // Test programs are one folder further down.
    if (!try_build_tree(programs, ".") && !try_build_tree(programs, "..")) {
        data_folder = resolve(programs, WAY_TO_DATA);
        library_folder = resolve(programs, WAY_TO_LIBRARIES);
    }
}

const char *install_data_folder(void) {
    locate();
    return data_folder;
}

const char *install_data_path(const char *relative) {
    static Strings paths;
    SCOPED_FREE char *path = path_join(install_data_folder(), relative);
    size_t i = 0;
    while (i < paths.count && !string_equal(paths.items[i], path)) i++;
    if (i == paths.count) strings_add(&paths, path);
    return paths.items[i];
}

const char *install_library_folder(void) {
    locate();
    return library_folder;
}
