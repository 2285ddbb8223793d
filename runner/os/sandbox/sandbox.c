#include "runner/os/sandbox/sandbox.h"

#include <errno.h>
#include <linux/capability.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { OPEN_FILES = 1024 };

char *sandbox_describe(Error *error) {
    int version = sandbox_files_version();
    if (!version)
        error_format(error,
                     "this kernel does not offer Landlock (%s), which needs Linux 5.13 or later with `landlock` "
                     "among its security modules",
                     strerror(errno));
    else if (prctl(PR_GET_SECCOMP) < 0)
        error_format(error, "this kernel does not offer seccomp (%s)", strerror(errno));
    else
        return xasprintf("Landlock %d + seccomp", version);
    return NULL;
}

void sandbox_clean_environment(void) {
    static const char kept[] = "PATH LD_LIBRARY_PATH LIBRARY_PATH CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH CONDA_PREFIX "
                               "CUDACXX CUDA_HOME CUDA_PATH CUDA_ROOT CUDA_VISIBLE_DEVICES CUDA_DEVICE_ORDER "
                               "NVCC_CCBIN NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS "
                               "WARPBOOK_CACHE WARPBOOK_CACHE_LIMIT WARPBOOK_PLAIN_NVCC WARPBOOK_WHOLE_HEADERS "
                               "WARPBOOK_TOOLS WARPBOOK_CUDA_FOLDERS "
                               "WARPBOOK_GPU_PROBE WARPBOOK_GPU_TURNS WARPBOOK_HOST SLURM_JOB_ID";
    SCOPED(strings_free) Strings names = {0}, values = {0};
    strings_split(&names, kept, " ");
    VEC_EACH(name, &names) VEC_PUSH(&values, string_copy(getenv(*name)));
    clearenv();
    for (size_t i = 0; i < values.count; i++) {
        if (values.items[i]) setenv(names.items[i], values.items[i], 1);
    }
}

// Root keeps only its way through other users' folders, where the toolkit or warpbook itself may lie. Landlock still
// decides what it can open, and with no_new_privs an exec gives nothing back.
static bool drop_privileges(Error *error) {
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct held[_LINUX_CAPABILITY_U32S_3] = {0}, kept[_LINUX_CAPABILITY_U32S_3] = {0};
    bool known = syscall(SYS_capget, &header, held) == 0;
    kept[0].permitted = kept[0].effective = held[0].permitted & CAP_TO_MASK(CAP_DAC_READ_SEARCH);
    return (known && syscall(SYS_capset, &header, kept) == 0 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0) ||
           error_set(error, "the sandbox cannot give up privileges: %s", strerror(errno));
}

bool sandbox_enter(const SandboxPolicy *policy, Error *error) {
    unsetenv("WARPBOOK_CACHE");
    setenv("HOME", ".", 1);
    setenv("TMPDIR", ".", 1);
    setenv("CUDA_CACHE_DISABLE", "1", 1);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){OPEN_FILES, OPEN_FILES}); // fails only when it is lower already
    return drop_privileges(error) && sandbox_restrict_files(policy, error) && sandbox_restrict_calls(policy, error);
}

static bool enter(const void *policy, Error *error) {
    return sandbox_enter(policy, error);
}

void sandbox_apply(const SandboxPolicy *shared, SandboxPolicy *policy, ProcessSpec *spec) {
    if (!shared) return;
    strings_add_all(&policy->readable, &shared->readable);
    policy->hidden = shared->hidden;
    spec->confine = enter;
    spec->confine_context = policy;
}
