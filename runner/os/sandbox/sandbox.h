// Confines a compiler or a program that handles someone else's code. It needs no privilege, and binds root too.
//
// Landlock decides which files can be opened. A seccomp filter lists the system calls that may be made, which closes
// what Landlock leaves open on older kernels or on all: sockets, signals, tracing, chmod and truncation.
#pragma once

#include "runner/os/process/process.h"

typedef struct {
    bool compiler;         // it may start processes; a program may only start threads
    bool gpu;              // it may use NVIDIA's devices
    Strings readable;      // files and folders, besides the system's programs, libraries and headers
    const Strings *hidden; // left out of any readable folder that they lie under; with links resolved
    const char *writable;  // a folder in which it may make plain files
} SandboxPolicy;

// What this kernel gives, such as "Landlock 6 + seccomp", which the caller frees. NULL when it cannot confine.
char *sandbox_describe(Error *error);
// Confines this process and all that it starts, for good. Call it just before exec.
bool sandbox_enter(const SandboxPolicy *policy, Error *error);
// Makes `spec` run under `policy`, to which it adds the readable and hidden files of `shared`. With no `shared` it
// confines nothing. The policy must last until the process has started.
void sandbox_apply(const SandboxPolicy *shared, SandboxPolicy *policy, ProcessSpec *spec);
// Leaves only the variables that find the toolchain and the GPU.
void sandbox_clean_environment(void);

// The two halves of sandbox_enter. The version is Landlock's, or 0 with the cause in errno.
int sandbox_files_version(void);
bool sandbox_restrict_files(const SandboxPolicy *policy, Error *error);
bool sandbox_restrict_calls(const SandboxPolicy *policy, Error *error);
