#include "runner/check/toolkit/candidates.h"

#include <glob.h>
#include <string.h>

#include "runner/os/files/files.h"
#include "runner/os/files/tools.h"

#define USUAL_FOLDERS "/usr/local/cuda /usr/local/cuda-* /opt/cuda /opt/nvidia/hpc_sdk/*/*/compilers"

// nvcc finds the rest of the toolkit from the path it was called by, so a link to it must be followed;
// but not one to a wrapper such as ccache, which goes by its name.
static void add_program(Strings *programs, const char *name) {
    SCOPED_FREE char *found = path_find_program(name);
    if (!found) return;
    SCOPED_FREE char *real = path_absolute(found), *here = path_absolute("."), *as_named = path_join(here, found);
    const char *program = strcmp(path_name(real), path_name(found)) == 0 ? real : as_named;
    if (!strings_contain(programs, program)) strings_add(programs, program);
}

static void add_toolkit(Strings *programs, const char *folder) {
    if (!folder || !folder[0]) return;
    SCOPED_FREE char *nvcc = path_join(folder, "bin/nvcc");
    add_program(programs, nvcc);
}

static int compare_newest_first(const void *left, const void *right) {
    return strverscmp(*(char *const *)right, *(char *const *)left);
}

static void add_matches(Strings *programs, const char *pattern) {
    glob_t matches;
    if (glob(pattern, GLOB_NOSORT, NULL, &matches) != 0) return;
    qsort(matches.gl_pathv, matches.gl_pathc, sizeof(char *), compare_newest_first);
    for (size_t i = 0; i < matches.gl_pathc; i++) add_toolkit(programs, matches.gl_pathv[i]);
    globfree(&matches);
}

static void add_installed(Strings *programs, const char *tools) {
    // Version 0.1.0 installed the last.
    static const char *const names[] = {"cuda-13", "cuda-12", "cuda"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        SCOPED_FREE char *folder = path_join(tools, names[i]);
        add_toolkit(programs, folder);
    }
}

size_t candidates_list(Strings *programs) {
    static const char *const homes[] = {"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CONDA_PREFIX"};
    const char *named = environment_value("CUDACXX");
    add_program(programs, named ? named : "nvcc");
    if (named) return programs->count;
    for (size_t i = 0; i < COUNT_OF(homes); i++) add_toolkit(programs, getenv(homes[i]));

    const char *replaced = getenv("WARPBOOK_CUDA_FOLDERS");
    SCOPED(strings_free) Strings patterns = {0};
    strings_split(&patterns, replaced ? replaced : USUAL_FOLDERS, " ");
    VEC_EACH(pattern, &patterns) add_matches(programs, *pattern);

    size_t machines_own = programs->count;
    add_installed(programs, tools_folder());
    if (!replaced) add_installed(programs, TOOLS_SHARED_FOLDER);
    return machines_own;
}
