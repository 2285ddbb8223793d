#include "base/utf8.h"

#include <utf8proc.h>

#include "base/text.h"

size_t utf8_decode(const char *bytes, size_t length, int32_t *character) {
    utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)bytes, (utf8proc_ssize_t)length, character);
    return size < 0 ? 0 : (size_t)size;
}

size_t utf8_character_size(const char *bytes, size_t length) {
    return utf8_decode(bytes, length, &(int32_t){0});
}

bool utf8_is_valid(const char *bytes, size_t length) {
    return utf8proc_decompose((const utf8proc_uint8_t *)bytes, (utf8proc_ssize_t)length, NULL, 0, 0) >= 0;
}

char *utf8_repair(const char *bytes, size_t length) {
    Text repaired = {0};
    for (size_t at = 0; at < length;) {
        size_t size = bytes[at] ? utf8_character_size(bytes + at, length - at) : 0;
        if (size)
            text_add_bytes(&repaired, bytes + at, size);
        else
            text_add(&repaired, "\xef\xbf\xbd");
        at += size ? size : 1;
    }
    return text_take(&repaired);
}
