// Landlock can only allow. To hide a path inside an allowed folder, we allow its siblings at each level instead.
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <linux/landlock.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runner/os/files/tools.h"
#include "runner/os/sandbox/sandbox.h"

// Rights that came after version 1, which the system's header may not name.
enum { ACCESS_REFER = 1 << 13, ACCESS_TRUNCATE = 1 << 14, ACCESS_IOCTL = 1 << 15 };
enum { ACCESS_VERSION_1 = ACCESS_REFER - 1, ACCESS_TCP = 3, SCOPE_SOCKETS_AND_SIGNALS = 3 };

enum {
    READ = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR,
    RUN = READ | LANDLOCK_ACCESS_FS_EXECUTE,
    WRITE = READ | LANDLOCK_ACCESS_FS_WRITE_FILE | ACCESS_TRUNCATE,
    DEVICE = WRITE | ACCESS_IOCTL,
    // No links, pipes or folders: the judge, which is not confined, reads what is left here.
    SCRATCH = WRITE | LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_REMOVE_FILE,
    FOR_FILES = (DEVICE | RUN) & ~LANDLOCK_ACCESS_FS_READ_DIR,
};

typedef struct {
    uint64_t files, network, scopes;
} HandledAccess;

typedef struct {
    int ruleset;
    uint64_t handled;
    const Strings *hidden;
} Rules;

int sandbox_files_version(void) {
    long version = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
    return version > 0 ? (int)version : 0;
}

// Returns a descriptor for the path, or -1. A path that cannot be allowed stays forbidden.
static int add_rule(const Rules *rules, const char *path, uint64_t access) {
    int descriptor = open(path, O_PATH);
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status) != 0) return descriptor;
    if (!S_ISDIR(status.st_mode)) access &= FOR_FILES;
    struct landlock_path_beneath_attr rule = {.allowed_access = access & rules->handled, .parent_fd = descriptor};
    syscall(SYS_landlock_add_rule, rules->ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
    return descriptor;
}

static bool holds_hidden(const Rules *rules, const char *folder) {
    size_t length = strcmp(folder, "/") ? strlen(folder) : 0;
    VEC_EACH(hidden, rules->hidden) {
        if (!strncmp(*hidden, folder, length) && (*hidden)[length] == '/') return true;
    }
    return false;
}

static void allow_resolved(const Rules *rules, const char *path, uint64_t access) {
    if (strings_contain(rules->hidden, path)) return;
    if (!holds_hidden(rules, path)) {
        int descriptor = add_rule(rules, path, access);
        if (descriptor >= 0) close(descriptor);
        return;
    }
    SCOPED(strings_free) Strings names = {0};
    folder_list(path, &names, IGNORE_ERROR);
    VEC_EACH(name, &names) {
        SCOPED_FREE char *child = path_join(path, *name);
        struct stat status;
        if (lstat(child, &status) == 0 && !S_ISLNK(status.st_mode)) allow_resolved(rules, child, access);
    }
}

static void allow(const Rules *rules, const char *path, uint64_t access) {
    SCOPED_FREE char *real = path[0] == '/' ? realpath(path, NULL) : NULL;
    if (real) allow_resolved(rules, real, access);
}

static void allow_matches(const Rules *rules, const char *pattern, uint64_t access) {
    glob_t matches;
    if (glob(pattern, GLOB_BRACE | GLOB_NOSORT, NULL, &matches) != 0) return;
    for (size_t i = 0; i < matches.gl_pathc; i++) allow(rules, matches.gl_pathv[i], access);
    globfree(&matches);
}

static void allow_listed(const Rules *rules, const char *list, const char *separators) {
    SCOPED(strings_free) Strings paths = {0};
    strings_split(&paths, list ? list : "", separators);
    VEC_EACH(path, &paths) allow(rules, *path, RUN);
}

// The driver's library lies wherever the loader was told to look.
static void allow_loader_folders(const Rules *rules) {
    glob_t files;
    if (glob("/etc/ld.so.conf.d/*.conf", GLOB_NOSORT, NULL, &files) != 0) return;
    for (size_t i = 0; i < files.gl_pathc; i++) {
        SCOPED(text_free) Text lines = {0};
        file_read(files.gl_pathv[i], 1 << 16, &lines, IGNORE_ERROR);
        allow_listed(rules, lines.data, "\n");
    }
    globfree(&files);
}

// On a cluster these come from modules, each with a prefix of its own.
static void allow_host_tool(const Rules *rules, const char *name) {
    SCOPED_FREE char *found = name ? path_find_program(name) : NULL;
    if (!found) return;
    SCOPED_FREE char *real = path_absolute(found), *programs = path_folder(real), *prefix = path_folder(programs);
    SCOPED_FREE char *pattern = xasprintf("%s/{bin,lib,lib64,libexec,include,*-linux-gnu}", prefix);
    allow(rules, real, RUN);
    if (!strcmp(path_name(programs), "bin") && strcmp(prefix, "/usr")) allow_matches(rules, pattern, RUN);
}

static void allow_compiler(const Rules *rules) {
    allow_matches(rules, "/{bin,usr/{bin,libexec,include,local/include}}", RUN);
    const char *tools[] = {"gcc", "ld", getenv("NVCC_CCBIN")};
    for (size_t i = 0; i < COUNT_OF(tools); i++) allow_host_tool(rules, tools[i]);
    const char *variables[] = {"LIBRARY_PATH", "CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) allow_listed(rules, getenv(variables[i]), ":");
    SCOPED_FREE char *unpacked = path_join(tools_folder(), "root");
    allow(rules, unpacked, RUN);
}

static void allow_gpu(const Rules *rules) {
    allow_matches(rules, "/dev/{nvidia*,dxg}", DEVICE);
    allow_matches(rules, "/proc/{driver/nvidia*,devices,modules,sys/vm}", READ);
    allow_matches(rules, "/sys/{devices,bus/pci,module/nvidia*}", READ);
    allow_loader_folders(rules);
}

static void allow_all(const Rules *rules, const SandboxPolicy *policy) {
    allow_matches(rules, "/{,usr/,usr/local/}{lib,lib64}", RUN);
    allow_matches(rules, "/{etc/{ld.so.cache,localtime},dev/{zero,random,urandom},proc/{cpuinfo,meminfo}}", READ);
    allow_matches(rules, "/sys/{devices/system/cpu,kernel/mm}", READ);
    allow(rules, "/dev/null", DEVICE);
    allow_listed(rules, getenv("LD_LIBRARY_PATH"), ":");
    if (policy->compiler) allow_compiler(rules);
    if (policy->gpu) allow_gpu(rules);
    VEC_EACH(path, &policy->readable) allow(rules, *path, RUN);
    allow(rules, policy->writable, SCRATCH);
    // CUDA names its threads through this folder. The descriptor stays open, because the kernel may otherwise forget
    // the folder and make another that the rule does not cover.
    add_rule(rules, "/proc/self", policy->gpu ? WRITE : READ);
}

bool sandbox_restrict_files(const SandboxPolicy *policy, Error *error) {
    int version = sandbox_files_version();
    HandledAccess handled = {.files = ACCESS_VERSION_1 | (version >= 2 ? ACCESS_REFER : 0) |
                                      (version >= 3 ? ACCESS_TRUNCATE : 0) | (version >= 5 ? ACCESS_IOCTL : 0),
                             .network = version >= 4 ? ACCESS_TCP : 0,
                             .scopes = version >= 6 ? SCOPE_SOCKETS_AND_SIGNALS : 0};
    Rules rules = {(int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0), handled.files,
                   policy->hidden};
    if (rules.ruleset < 0) return error_set(error, "the sandbox cannot use Landlock: %s", strerror(errno));
    allow_all(&rules, policy);
    bool restricted = syscall(SYS_landlock_restrict_self, rules.ruleset, 0) == 0 ||
                      error_set(error, "the sandbox cannot restrict files: %s", strerror(errno));
    close(rules.ruleset);
    return restricted;
}
