#include <string.h>

#include "runner/check/toolkit/toolkit.h"
#include "runner/data/fields.h"
#include "runner/workbook/work_files.h"

static char *clangd_flags(const char *nvcc) {
    SCOPED_FREE char *bin = path_folder(nvcc), *root = path_folder(bin);
    // Only the host's side is parsed, so the architecture need only be one that every clang knows.
    return xasprintf("-xcuda\n-std=c++17\n--cuda-path=%s\n--cuda-gpu-arch=sm_80\n--no-cuda-version-check\n"
                     "-Wno-unknown-cuda-version\n-nocudalib\n-isystem%s/include/cccl\n",
                     root, root);
}

static char *vscode_properties(const char *nvcc) {
    json_auto_t *json = json_pack("{s[{ss so ss}] si}", "configurations", "name", "CUDA", "compilerPath",
                                  json_from_string(nvcc), "cppStandard", "c++17", "version", 4);
    return json_dumps(json, JSON_INDENT(4));
}

static char *find_nvcc(void) {
    SCOPED(builder_close) Builder builder = {0};
    return toolkit_open_untried(&builder, IGNORE_ERROR) ? path_absolute(builder.toolchain.nvcc) : NULL;
}

// These files are a convenience, so failing to write one stops nothing.
static void write_if_missing(const char *workspace, const char *name, char *(*make)(const char *nvcc)) {
    SCOPED_FREE char *path = path_join(workspace, name), *folder = path_folder(path);
    SCOPED_FREE char *nvcc = path_exists(path) ? NULL : find_nvcc();
    if (nvcc && folder_make(folder, IGNORE_ERROR)) {
        SCOPED_FREE char *content = make(nvcc);
        file_write(path, content, strlen(content), IGNORE_ERROR);
    }
}

void editor_files_write(const char *workspace) {
    write_if_missing(workspace, "work/compile_flags.txt", clangd_flags);
    write_if_missing(workspace, "work/.vscode/c_cpp_properties.json", vscode_properties);
}
