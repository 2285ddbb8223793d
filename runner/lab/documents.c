#include "runner/lab/documents.h"

#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NAME_BYTES = 16, DOCUMENT_LIMIT = 32 << 20 };
#define LAST_TIME 253402300799.0

char *random_name(void) {
    unsigned char bytes[NAME_BYTES];
    randombytes_buf(bytes, sizeof bytes);
    return sodium_bin2hex(xmalloc(2 * sizeof bytes + 1), 2 * sizeof bytes + 1, bytes, sizeof bytes);
}

json_t *json_time(double seconds) {
    return seconds == 0 ? json_null() : json_from_number(seconds);
}

double field_time(const json_t *object, const char *key) {
    double seconds = field_number(object, key);
    return seconds > 0 && seconds <= LAST_TIME ? seconds : 0;
}

void document_add_line(const json_t *document, Text *text) {
    SCOPED_FREE char *line = json_dumps(document, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
    text_addf(text, "%s\n", line ? line : "{}");
}

bool document_replace(const char *folder, const char *name, const Text *content, mode_t mode, Error *error) {
    SCOPED_FREE char *path = path_join(folder, name), *temporary = xasprintf("%s/.%s-XXXXXX", folder, name);
    int descriptor = mkostemp(temporary, O_CLOEXEC);
    bool done = descriptor >= 0 && fchmod(descriptor, mode) == 0 &&
                descriptor_write(descriptor, content->data, content->length);
    done = descriptor >= 0 && close(descriptor) == 0 && done && rename(temporary, path) == 0;
    if (!done) error_format(error, "cannot write %s: %s", path, strerror(errno));
    if (!done && descriptor >= 0) unlink(temporary);
    return done;
}

bool document_read(const char *folder, const char *name, Text *content, Error *error) {
    SCOPED_FREE char *path = path_join(folder, name);
    return file_read(path, DOCUMENT_LIMIT, content, error);
}
