#include "runner/build/listings.h"

#include <string.h>
#include <unistd.h>

// An nvcc that is a script can come to call another toolkit without itself changing.
enum { KEPT_SECONDS = 3600 };

#define ANY_FOLDER CACHE_SCRATCH_PREFIX "??????"

bool listing_can_be_reused(const Strings *command) {
    VEC_EACH(word, command)
        if (string_starts_with(*word, "-optf") || string_starts_with(*word, "--options-file")) return false;
    return true;
}

Key listing_key(const Cache *cache, const Toolchain *toolchain, const Strings *command, bool sandboxed) {
    Key key = toolchain->identity;
    key_add(&key, sandboxed ? "sandboxed listing" : "listing");
    key_add(&key, cache->root);
    key_add_all(&key, command);
    // nvcc's profile may read any variable.
    for (char **variable = environ; *variable; variable++) key_add(&key, *variable);
    return key;
}

static void add_replacing(Text *text, const char *string, const char *old, const char *replacement) {
    for (const char *found = NULL; (found = strstr(string, old)); string = found + strlen(old))
        text_addf(text, "%.*s%s", (int)(found - string), string, replacement);
    text_add(text, string);
}

bool listing_recall(const Cache *cache, const Key *key, const Artifact *artifact, Text *listing) {
    SCOPED(text_free) Text note = {0};
    if (!cache_read_note(cache, key, KEPT_SECONDS, &note) || !note.length) return false;
    add_replacing(listing, note.data, ANY_FOLDER, path_name(artifact->folder.path));
    return true;
}

void listing_remember(const Cache *cache, const Key *key, const Artifact *artifact, const char *listing) {
    SCOPED(text_free) Text note = {0};
    add_replacing(&note, listing, path_name(artifact->folder.path), ANY_FOLDER);
    cache_write_note(cache, key, text_string(&note));
}
