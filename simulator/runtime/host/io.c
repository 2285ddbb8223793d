// A system call fails with EFAULT on a guarded page, so these replacements for libc's I/O open their memory first.
// They also look for unwritten values in what goes out.
// Fortified headers would define some of these names inline.
#undef _FORTIFY_SOURCE

#include <stdio.h>
#include <sys/uio.h>
#include <unistd.h>

#include "simulator/runtime/runtime.h"

// Does `preparation`, and then what libc does.
#define WRAP(Result, name, parameters, arguments, preparation) \
    EXPORT Result wrapped_##name parameters __asm__(#name); \
    Result wrapped_##name parameters { \
        Runtime *runtime = &default_runtime; \
        preparation; \
        return LIBC(runtime, name) arguments; \
    } \
    _Static_assert(1, "takes a semicolon")

static void prepare_output(Runtime *runtime, const void *from, size_t bytes) {
    guard_open_range(runtime, from, bytes, false);
    loads_note_output(runtime, from, bytes);
}

static void prepare_parts(Runtime *runtime, const struct iovec *parts, int count, bool is_input) {
    for (int i = 0; i < count; i++) {
        if (is_input)
            guard_open_range(runtime, parts[i].iov_base, parts[i].iov_len, true);
        else
            prepare_output(runtime, parts[i].iov_base, parts[i].iov_len);
    }
}

WRAP(ssize_t, read, (int file, void *to, size_t bytes), (file, to, bytes), guard_open_range(runtime, to, bytes, true));
WRAP(ssize_t, write, (int file, const void *from, size_t bytes), (file, from, bytes),
     prepare_output(runtime, from, bytes));
WRAP(ssize_t, pread, (int file, void *to, size_t bytes, off_t at), (file, to, bytes, at),
     guard_open_range(runtime, to, bytes, true));
WRAP(ssize_t, pwrite, (int file, const void *from, size_t bytes, off_t at), (file, from, bytes, at),
     prepare_output(runtime, from, bytes));
WRAP(ssize_t, readv, (int file, const struct iovec *parts, int count), (file, parts, count),
     prepare_parts(runtime, parts, count, true));
WRAP(ssize_t, writev, (int file, const struct iovec *parts, int count), (file, parts, count),
     prepare_parts(runtime, parts, count, false));
WRAP(size_t, fread, (void *to, size_t size, size_t count, FILE *file), (to, size, count, file),
     guard_open_range(runtime, to, (size * count), true));
WRAP(size_t, fwrite, (const void *from, size_t size, size_t count, FILE *file), (from, size, count, file),
     prepare_output(runtime, from, (size * count)));
