#include "runner/os/files/tools.h"

#include <unistd.h>

#include "runner/os/files/files.h"

static char *locate(void) {
    const char *named = getenv("WARPBOOK_TOOLS"), *data = getenv("XDG_DATA_HOME"), *home = getenv("HOME");
    if (named && named[0]) return path_absolute(named);
    if (geteuid() != 0 && data && data[0] == '/') return path_join(data, "warpbook");
    if (geteuid() != 0 && home && home[0] == '/') return path_join(home, ".local/share/warpbook");
    return xstrdup(TOOLS_SHARED_FOLDER);
}

const char *tools_folder(void) {
    static char *folder;
    if (!folder) folder = locate();
    return folder;
}

void tools_put_on_path(void) {
    const char *inherited = getenv("PATH") ? getenv("PATH") : "/usr/bin:/bin";
    SCOPED_FREE char *programs = path_join(tools_folder(), "bin");
    SCOPED_FREE char *search_path = xasprintf("%s:%s", programs, inherited);
    if (path_is_folder(programs)) setenv("PATH", search_path, 1);
}
