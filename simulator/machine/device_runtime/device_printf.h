// Device printf's formats: taking one apart, and printing it as the driver does.
#pragma once

#include <stdint.h>

#include "base/text.h"

// The device sends no more than this many.
enum { PRINTF_MAX_ARGUMENTS = 32 };

// One argument that a format asks for; a `*` width is one too.
typedef struct {
    const char *start; // of the whole conversion, at its '%'
    size_t length;
    char kind;    // 'i' integer, 'f' floating point, 'p' pointer, 's' string, '!' a conversion that the device lacks
    uint8_t size; // in the argument buffer, where each is aligned to its size
} PrintfConversion;

// Calls `visit` for each argument in order.
void device_printf_scan(const char *format, void (*visit)(const PrintfConversion *conversion, void *context),
                        void *context);

// How the printing thread sees memory.
typedef struct {
    uint64_t (*argument)(void *context, size_t offset, unsigned size);
    void (*string)(void *context, uint64_t address, Text *out);
    void *context;
} PrintfReader;

// Adds the text to `out`, and returns what printf returns on the device.
int device_printf_render(const char *format, const PrintfReader *reader, Text *out);
