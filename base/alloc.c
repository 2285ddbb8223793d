#include "base/alloc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void (*exhaustion_handler)(void);

void alloc_on_exhaustion(void (*handler)(void)) {
    exhaustion_handler = handler;
}

void alloc_exhausted(void) {
    if (exhaustion_handler) exhaustion_handler();
    fputs("warpbook: out of memory\n", stderr);
    abort();
}

void free_pointer_at(const void *variable) {
    void *pointer;
    memcpy(&pointer, variable, sizeof pointer);
    free(pointer);
}

static void *checked(void *memory) {
    if (!memory) alloc_exhausted();
    return memory;
}

void *xmalloc(size_t size) {
    return checked(malloc(size ? size : 1));
}

void *xcalloc(size_t count, size_t size) {
    return checked(calloc(count ? count : 1, size ? size : 1));
}

void *xrealloc(void *old, size_t count, size_t size) {
    return checked(reallocarray(old, count ? count : 1, size ? size : 1));
}

void *xaligned(size_t size) {
    enum { LINE = 64 };
    return memset(checked(aligned_alloc(LINE, (size / LINE + 1) * LINE)), 0, size);
}

char *xstrdup(const char *string) {
    return checked(strdup(string));
}

char *xstrndup(const char *string, size_t length) {
    return checked(strndup(string, length));
}

char *xvasprintf(const char *format, va_list arguments) {
    char *result = NULL;
    return checked(vasprintf(&result, format, arguments) < 0 ? NULL : result);
}

char *xasprintf(const char *format, ...) {
    return FORMAT_ARGUMENTS(format);
}
