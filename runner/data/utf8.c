#include "runner/data/utf8.h"

void text_add_visible(Text *text, const char *bytes, size_t length) {
    for (size_t i = 0; i < length;) {
        int32_t character;
        size_t size = utf8_decode(bytes + i, length - i, &character);
        bool control = character < ' ' || (character >= 0x7f && character < 0xa0);
        if (size && (!control || character == '\n' || character == '\t')) {
            text_add_bytes(text, bytes + i, size);
            i += size;
        } else {
            text_addf(text, "\\x%02x", (unsigned char)bytes[i++]);
        }
    }
}
