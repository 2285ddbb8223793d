// Allocation that cannot return NULL: running out of memory ends the process with a message.
// The caller frees every result.
#pragma once

#include <stdarg.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

// A local variable that is released on every way out of its block. Give it a value where it is declared.
//
//     SCOPED(text_free) Text message = {0};
//     SCOPED_FREE char *path = xasprintf(...);
#define SCOPED(release) __attribute__((cleanup(release)))
#define SCOPED_FREE SCOPED(free_pointer_at)
// Serves a VEC too, whose first member is its storage.
void free_pointer_at(const void *variable);

// `handler` then ends the process instead. It must not allocate.
void alloc_on_exhaustion(void (*handler)(void));
// For when the system has refused memory that was asked for in another way.
_Noreturn void alloc_exhausted(void);

void *xmalloc(size_t size) __attribute__((returns_nonnull));
void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *xrealloc(void *old, size_t count, size_t size) __attribute__((returns_nonnull));
// Zeroed, and aligned to a cache line.
void *xaligned(size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *string) __attribute__((returns_nonnull));
char *xstrndup(const char *string, size_t length) __attribute__((returns_nonnull));
char *xasprintf(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));
char *xvasprintf(const char *format, va_list arguments) __attribute__((returns_nonnull));

// Inside a function like printf: its format and arguments, as a new string.
#define FORMAT_ARGUMENTS(format) \
    __extension__({ \
        va_list variadic; \
        va_start(variadic, format); \
        char *formatted = xvasprintf(format, variadic); \
        va_end(variadic); \
        formatted; \
    })
