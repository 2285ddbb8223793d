#include "runner/build/key.h"

#include <sodium.h>
#include <string.h>
#include <sys/stat.h>

enum { HASHED_FILE_LIMIT = 256 << 20 };

void key_add_bytes(Key *key, const void *bytes, size_t length) {
    unsigned char hash[sizeof key->hex / 2];
    crypto_generichash(hash, sizeof hash, length ? bytes : "", length, (unsigned char *)key->hex, sizeof key->hex);
    sodium_bin2hex(key->hex, sizeof key->hex, hash, sizeof hash);
}

void key_add(Key *key, const char *string) {
    key_add_bytes(key, string, string ? strlen(string) + 1 : 0);
}

void key_add_all(Key *key, const Strings *strings) {
    VEC_EACH(string, strings) key_add(key, *string);
    key_add(key, NULL);
}

void key_add_content(Key *key, const char *path) {
    SCOPED(text_free) Text content = {0};
    if (path_is_file(path) && file_read(path, HASHED_FILE_LIMIT, &content, IGNORE_ERROR))
        key_add_bytes(key, text_string(&content), content.length + 1);
    else
        key_add(key, NULL);
}

void key_add_stamp(Key *key, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0) status = (struct stat){.st_size = -1};
    long long stamp[] = {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
    key_add_bytes(key, stamp, sizeof stamp);
}
