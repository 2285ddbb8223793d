// Turns a file that a person saved, in whatever encoding, into UTF-8.
#include <iconv.h>
#include <limits.h>
#include <string.h>

#include "base/utf8.h"
#include "runner/os/files/files.h"

bool text_convert_to_utf8(Text *text, const char *encoding) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((long)converter == -1) return false;
    size_t input_left = text->length, size = 3 * text->length + 1, output_left = size;
    char *converted = xmalloc(size), *input = text->data, *output = converted;
    bool whole = iconv(converter, &input, &input_left, &output, &output_left) != (size_t)-1;
    iconv_close(converter);
    if (whole) {
        text_truncate(text, 0);
        text_add_bytes(text, converted, size - output_left);
    }
    free(converted);
    return whole;
}

// A charset guesser such as uchardet takes a short list with José or Zoë in it for another code page, even in UTF-8.
static const char *encoding_of(const Text *text) {
    const char *bytes = text->data;
    if (text->length >= 4 && (!memcmp(bytes, "\xff\xfe\0\0", 4) || !memcmp(bytes, "\0\0\xfe\xff", 4))) return "UTF-32";
    if (!memcmp(bytes, "\xff\xfe", 2) || !memcmp(bytes, "\xfe\xff", 2)) return "UTF-16";
    if (text->length >= 2 && (!bytes[0] || !bytes[1])) return bytes[0] ? "UTF-16LE" : "UTF-16BE";
    if (utf8_is_valid(bytes, text->length)) return "UTF-8";
    // Windows-1252 has no characters for these.
    return strpbrk(bytes, "\x81\x8d\x8f\x90\x9d") ? "ISO-8859-1" : "WINDOWS-1252";
}

bool file_decode_text(Text *text, Error *error) {
    if (!text->length) return true;
    if (!text_convert_to_utf8(text, encoding_of(text)) || memchr(text->data, '\0', text->length))
        return error_set(error, "it is not a text file; save it as plain text in UTF-8");
    size_t length = 0;
    for (size_t i = string_starts_with(text->data, "\xef\xbb\xbf") ? 3 : 0; i < text->length; i++) {
        if (text->data[i] != '\r')
            text->data[length++] = text->data[i];
        else if (text->data[i + 1] != '\n')
            text->data[length++] = '\n';
    }
    text_truncate(text, length);
    return true;
}

static void convert_stray_bytes(Text *text) {
    Text converted = {0}, characters[UCHAR_MAX + 1] = {0};
    for (size_t i = 0; i < text->length;) {
        size_t size = utf8_character_size(text->data + i, text->length - i);
        Text *character = &characters[(unsigned char)text->data[i]];
        if (!size && !character->length) {
            text_add_char(character, text->data[i]);
            text_convert_to_utf8(character, encoding_of(character));
        }
        text_add_bytes(&converted, size ? text->data + i : character->data, size ? size : character->length);
        i += size ? size : 1;
    }
    for (size_t i = 0; i < COUNT_OF(characters); i++) text_free(&characters[i]);
    text_free(text);
    *text = converted;
}

bool file_decode_source(Text *text, Error *error) {
    bool is_wide = strlen(text_string(text)) < text->length;
    if (!is_wide && !utf8_is_valid(text_string(text), text->length)) convert_stray_bytes(text);
    return file_decode_text(text, error);
}

static bool read_decoded(const char *path, size_t limit, bool (*decode)(Text *, Error *), Text *text, Error *error) {
    SCOPED(text_free) Text content = {0};
    bool done = file_read(path, limit, &content, error) &&
                (decode(&content, error) || error_set(error, "cannot read %s: %s", path, error->message));
    if (done) text_add_bytes(text, content.data, content.length);
    return done;
}

bool file_read_text(const char *path, size_t limit, Text *text, Error *error) {
    return read_decoded(path, limit, file_decode_text, text, error);
}

bool file_read_source(const char *path, size_t limit, Text *text, Error *error) {
    return read_decoded(path, limit, file_decode_source, text, error);
}
