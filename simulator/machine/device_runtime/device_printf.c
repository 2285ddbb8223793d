// The driver prints on the host, handing each conversion to the host's printf. But first the device reads the format to
// learn which arguments to send, and it knows less than C does: with the sizes hh, z, j, t and L, or a `.*` precision,
// an H200 printed the conversion itself or rubbish. Here such a conversion is printed as it stands.
#include "simulator/machine/device_runtime/device_printf.h"

#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

typedef struct {
    PrintfConversion argument;
    const char *star; // of a width that is an argument, or NULL
    const char *size; // where the size letters are, or would be
} Conversion;

static char kind_of(const char *size, size_t size_length) {
    char letter = size[size_length];
    bool known_size = size_length == 0 || strncmp(size, "h", size_length) == 0 || strncmp(size, "ll", size_length) == 0;
    if (!letter || !known_size) return '!';
    if (strchr("diouxX", letter) || (letter == 'c' && *size != 'l')) return 'i';
    if (strchr("eEfFgGaA", letter) && size_length < 2) return 'f';
    return letter == 'p' || letter == 's' ? letter : '!';
}

// conversion: '%' flag* (digit* | '*') ('.' digit*)? ('h' | 'l' | 'll')? letter
static Conversion read_conversion(const char *start) {
    const char *at = start + 1 + strspn(start + 1, "#0- +"), *star = *at == '*' ? at : NULL;
    at += star ? 1 : strspn(at, DIGITS);
    if (*at == '.') at += 1 + strspn(at + 1, DIGITS);
    size_t size_length = strspn(at, "hlLjzt*");
    char letter = at[size_length], kind = kind_of(at, size_length);
    uint8_t size = kind == 'i' && *at != 'l' ? 4 : 8;
    size_t length = at - start + size_length + (letter > ' ');
    return (Conversion){{start, length, kind, kind == '!' ? 0 : size}, star, at};
}

void device_printf_scan(const char *format, void (*visit)(const PrintfConversion *conversion, void *context),
                        void *context) {
    while ((format = strchr(format, '%'))) {
        if (format[1] == '%') {
            format += 2;
            continue;
        }
        Conversion conversion = read_conversion(format);
        if (conversion.star && conversion.argument.kind != '!')
            visit(&(PrintfConversion){format, conversion.argument.length, 'i', 4}, context);
        visit(&conversion.argument, context);
        format += conversion.argument.length;
    }
}

typedef struct {
    const PrintfReader *reader;
    size_t offset;
    int count;
} ArgumentCursor;

static uint64_t next_argument(ArgumentCursor *arguments, unsigned size) {
    size_t offset = (arguments->offset + size - 1) / size * size;
    arguments->offset = offset + size;
    arguments->count++;
    return arguments->reader->argument(arguments->reader->context, offset, size);
}

// The conversion for the host's printf: a `*` becomes its argument, and the size is the one that we pass.
static void spell_for_host(const Conversion *conversion, ArgumentCursor *arguments, Text *spelling) {
    const PrintfConversion *argument = &conversion->argument;
    // No width or precision may ask for many megabytes, as the poison of a missing argument would.
    for (const char *at = argument->start; at < conversion->size;) {
        if (at == conversion->star) {
            text_addf(spelling, "%d", (int16_t)next_argument(arguments, 4));
            at++;
        } else if (*at >= '1' && *at <= '9') {
            unsigned long number = strtoul(at, NULL, 10);
            text_addf(spelling, "%lu", number < INT16_MAX ? number : INT16_MAX);
            at += strspn(at, DIGITS);
        } else {
            text_add_char(spelling, *at++);
        }
    }
    char letter = argument->start[argument->length - 1];
    if (argument->kind == 'i' && letter != 'c')
        text_add(spelling, argument->size == 8 ? "ll" : *conversion->size == 'h' ? "h" : "");
    text_add_char(spelling, letter);
}

static void render_string(const char *spelling, const PrintfReader *reader, uint64_t address, Text *out) {
    SCOPED(text_free) Text string = {0};
    if (address) reader->string(reader->context, address, &string);
    text_addf(out, spelling, address ? text_string(&string) : "(null)");
}

static void render_conversion(const Conversion *conversion, ArgumentCursor *arguments, Text *out) {
    SCOPED(text_free) Text spelling = {0};
    spell_for_host(conversion, arguments, &spelling);
    uint64_t bits = next_argument(arguments, conversion->argument.size);
    double real;
    memcpy(&real, &bits, sizeof real);
    switch (conversion->argument.kind) {
    case 's': render_string(spelling.data, arguments->reader, bits, out); break;
    case 'p': text_addf(out, spelling.data, (void *)bits); break;
    case 'f': text_addf(out, spelling.data, real); break;
    default:
        if (conversion->argument.size == 8)
            text_addf(out, spelling.data, (long long)bits);
        else
            text_addf(out, spelling.data, (int)bits);
    }
}

int device_printf_render(const char *format, const PrintfReader *reader, Text *out) {
    ArgumentCursor arguments = {.reader = reader};
    for (const char *percent; (percent = strchr(format, '%'));) {
        text_add_bytes(out, format, percent - format);
        if (percent[1] == '%') {
            text_add_char(out, '%');
            format = percent + 2;
            continue;
        }
        Conversion conversion = read_conversion(percent);
        if (conversion.argument.kind == '!' || arguments.count >= PRINTF_MAX_ARGUMENTS)
            text_add_bytes(out, percent, conversion.argument.length);
        else
            render_conversion(&conversion, &arguments, out);
        format = percent + conversion.argument.length;
    }
    text_add(out, format);
    return arguments.count;
}
