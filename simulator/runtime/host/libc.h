// libc's own definitions of the functions that this library replaces.
#pragma once

#include <dlfcn.h>

typedef struct {
    _Atomic(void *) read, write, pread, pwrite, readv, writev, fread, fwrite;
    _Atomic(void *) aligned_alloc, posix_memalign, pthread_create, pthread_join;
} LibcFunctions;

// Looks the function up on first use, which may come before the library's constructor has run.
#define LIBC(runtime, name) ((__typeof__(name) *)libc_function(&(runtime)->libc.name, #name))

static inline void *libc_function(_Atomic(void *) *cached, const char *name) {
    if (!*cached) *cached = dlsym(RTLD_NEXT, name);
    return *cached;
}
