// Which headers a source includes is known only after compiling it. So a note under the request's key lists those
// that the last build read, and the result lies under a second key that covers them too.
#include "runner/build/piece.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runner/build/recipe.h"

// Change this when a piece's folder or the way it is built changes.
#define LAYOUT_VERSION "2"
#define LOG_FILE "log"
#define REJECTED_FILE "rejected"

enum { SOURCE_LIMIT = 16 << 20, LOG_LIMIT = 64 << 20 };

void piece_add_link(Piece *piece, const char *name, const char *target) {
    VEC_PUSH(&piece->links, (PieceLink){xstrdup(name), path_absolute(target)});
}

void piece_read_source(Piece *piece, const char *path) {
    piece->name = xstrdup(path_name(path));
    char *folder = path_folder(path);
    piece_add_link(piece, PIECE_HERE, folder);
    free(folder);
    Error error;
    if (file_read_source(path, SOURCE_LIMIT, &piece->source, &error)) return;
    piece->outcome = PIECE_BROKEN;
    text_add(&piece->log, error.message);
}

void piece_set_architectures(Piece *piece, int ptx, const Architectures *machines) {
    Text codes = {0};
    VEC_EACH(machine, machines) text_addf(&codes, "sm_%d,", *machine);
    strings_addf(&piece->flags, "-arch=compute_%d", ptx);
    strings_addf(&piece->flags, "-code=%scompute_%d", text_string(&codes), ptx);
    text_free(&codes);
}

void piece_add_object(Piece *program, const Piece *object) {
    char *name = xasprintf("object%zu.o", program->links.count), *path = piece_file(object, PIECE_OBJECT);
    piece_add_link(program, name, path);
    strings_add(&program->flags, name);
    key_add(&program->inputs, object->key.hex);
    program->untrusted |= object->untrusted;
    free(path);
    free(name);
}

char *piece_file(const Piece *piece, const char *name) {
    return path_join(piece->folder.path, name);
}

bool piece_has(const Piece *piece, const char *name) {
    char *path = piece_file(piece, name);
    bool exists = path_exists(path);
    free(path);
    return exists;
}

bool piece_read(const Piece *piece, const char *name, Text *content) {
    char *path = piece_file(piece, name);
    Error ignored;
    bool read = file_read(path, LOG_LIMIT, content, &ignored);
    free(path);
    return read;
}

bool piece_write(const Piece *piece, const char *name, const Text *content, Error *error) {
    char *path = piece_file(piece, name);
    bool written = file_write_scratch(path, content->data, content->length, error);
    free(path);
    return written;
}

void piece_reset(Piece *piece) {
    piece->outcome = PIECE_PENDING;
    text_truncate(&piece->log, 0);
    cache_release(&piece->folder);
}

void piece_free(Piece *piece) {
    free(piece->name);
    text_free(&piece->source);
    strings_free(&piece->flags);
    VEC_EACH(link, &piece->links) {
        free(link->name);
        free(link->target);
    }
    VEC_FREE(&piece->links);
    text_free(&piece->log);
    cache_release(&piece->folder);
    *piece = (Piece){0};
}

Key piece_request_key(const Piece *piece, const Toolchain *toolchain) {
    Key key = toolchain->identity;
    int settings[] = {piece->kind,        piece->register_architecture, piece->written_ptx,
                      piece->relocatable, recipe_plain_forced(),        recipe_may_trim(piece)};
    key_add(&key, LAYOUT_VERSION);
    key_add_bytes(&key, settings, sizeof settings);
    key_add(&key, piece->name);
    key_add_bytes(&key, piece->source.data, piece->source.length);
    for (size_t i = 1; piece->submission && i < piece->submission->files.count; i++) {
        const SourceFile *header = &piece->submission->files.items[i];
        key_add(&key, header->name);
        key_add_bytes(&key, header->bytes.data, header->bytes.length);
    }
    key_add_all(&key, &piece->flags);
    key_add(&key, piece->inputs.hex);
    VEC_EACH(link, &piece->links) key_add(&key, link->name);
    return key;
}

// Where a header that the compiler named is now. NULL for the build's own files.
static char *locate_header(const Piece *piece, const char *header) {
    if (header[0] == '/') return xstrdup(header);
    VEC_EACH(link, &piece->links) {
        size_t length = strlen(link->name);
        if (string_starts_with(header, link->name) && header[length] == '/')
            return path_join(link->target, header + length + 1);
    }
    return NULL;
}

static bool changed_since(const char *path, struct timespec moment) {
    struct stat status;
    if (stat(path, &status) != 0) return true;
    if (status.st_ctim.tv_sec != moment.tv_sec) return status.st_ctim.tv_sec > moment.tv_sec;
    return status.st_ctim.tv_nsec > moment.tv_nsec;
}

// False when a header changed after `started`, which may be NULL.
static bool make_result_key(Piece *piece, const Key *request, const Strings *headers, const struct timespec *started) {
    piece->key = *request;
    key_add_all(&piece->key, headers);
    bool steady = true;
    VEC_EACH(header, headers) {
        char *path = locate_header(piece, *header);
        if (!path) continue;
        ((*header)[0] == '/' ? key_add_stamp : key_add_content)(&piece->key, path);
        if (started && changed_since(path, *started)) steady = false;
        free(path);
    }
    return steady;
}

bool piece_load(Piece *piece, const Key *request, const Cache *cache) {
    Text note = {0};
    if (!cache_read_note(cache, request, 0, &note)) return false;
    Strings headers = {0};
    strings_split(&headers, text_string(&note), "\n");
    make_result_key(piece, request, &headers, NULL);
    strings_free(&headers);
    text_free(&note);
    if (!cache_find(cache, &piece->key, &piece->folder)) return false;

    char *product = piece_file(piece, piece->kind == PIECE_LINK ? PIECE_PROGRAM : PIECE_OBJECT);
    struct stat status;
    if (piece_has(piece, REJECTED_FILE))
        piece->outcome = PIECE_REJECTED;
    else if (stat(product, &status) == 0 && status.st_size > 0)
        piece->outcome = PIECE_BUILT;
    bool whole = piece->outcome != PIECE_PENDING && piece_read(piece, LOG_FILE, &piece->log);
    if (!whole) { // a power cut or a cleaner has been at it
        piece->folder.scratch = true;
        piece_reset(piece);
    }
    free(product);
    return whole;
}

static bool stage_header(const Piece *piece, const SourceFile *header, Error *error) {
    char *path = xasprintf("%s/" PIECE_HERE "/%s", piece->folder.path, header->name), *folder = path_folder(path);
    bool staged =
        folder_make(folder, error) && file_write_scratch(path, header->bytes.data, header->bytes.length, error);
    free(folder);
    free(path);
    return staged;
}

bool piece_stage(Piece *piece, const Cache *cache, Error *error) {
    if (!cache_make_scratch(cache, &piece->folder, error)) return false;
    bool staged = true;
    VEC_EACH(link, &piece->links) {
        char *path = piece_file(piece, link->name);
        if (symlink(link->target, path) != 0) staged = error_set(error, "cannot make %s: %s", path, strerror(errno));
        free(path);
    }
    for (size_t i = 1; staged && piece->submission && i < piece->submission->files.count; i++)
        staged = stage_header(piece, &piece->submission->files.items[i], error);
    return staged && (!piece->name || piece_write(piece, piece->name, &piece->source, error));
}

// rule := target ':' word*   where a backslash escapes a space, a '#' or a line end, and '$' is doubled
static void read_rule(const Piece *piece, const char *rule, Strings *headers) {
    Text word = {0};
    for (const char *cursor = strchr(rule, ':'); cursor && *cursor++;) {
        bool escaped = (cursor[0] == '\\' && cursor[1] && strchr(" #", cursor[1])) || string_starts_with(cursor, "$$");
        if (escaped || (*cursor && !strchr(" \n", *cursor) && !string_starts_with(cursor, "\\\n"))) {
            text_add_char(&word, *(cursor += escaped));
            continue;
        }
        char *path = word.length ? locate_header(piece, word.data) : NULL;
        if (path && !strings_contain(headers, word.data)) strings_add(headers, word.data);
        free(path);
        text_truncate(&word, 0);
    }
    text_free(&word);
}

static void read_headers_in(const Piece *piece, const char *subfolder, Strings *headers) {
    char *folder = piece_file(piece, subfolder);
    Strings paths = paths_in(folder, ".d");
    Error ignored;
    VEC_EACH(path, &paths) {
        Text rule = {0};
        if (file_read(*path, LOG_LIMIT, &rule, &ignored)) read_rule(piece, text_string(&rule), headers);
        text_free(&rule);
    }
    strings_free(&paths);
    free(folder);
}

static void remove_leftovers(const Piece *piece) {
    static const char *const products[] = {PIECE_OBJECT,    PIECE_PROGRAM,   PIECE_OPTIMISED_PTX, PIECE_WRITTEN_PTX,
                                           PIECE_REGISTERS, PIECE_MODULE_ID, PIECE_TRIMMED};
    Strings paths = paths_in(piece->folder.path, "");
    VEC_EACH(path, &paths) {
        size_t product = 0;
        while (product < COUNT_OF(products) && strcmp(path_name(*path), products[product]) != 0) product++;
        if (product == COUNT_OF(products)) path_remove(*path);
    }
    strings_free(&paths);
}

void piece_store(Piece *piece, const Key *request, const Cache *cache, struct timespec started) {
    Strings headers = {0};
    read_headers_in(piece, ".", &headers);
    read_headers_in(piece, RECIPE_KEPT, &headers);
    Error ignored;
    // A full disk can pass for an error in the source.
    bool believed = piece->outcome == PIECE_BUILT || folder_takes_writes(piece->folder.path, &ignored);
    remove_leftovers(piece);
    if (make_result_key(piece, request, &headers, &started) && believed &&
        piece_write(piece, LOG_FILE, &piece->log, &ignored) &&
        (piece->outcome == PIECE_BUILT || piece_write(piece, REJECTED_FILE, &(Text){0}, &ignored))) {
        Text note = {0};
        VEC_EACH(header, &headers) text_addf(&note, "%s\n", *header);
        cache_publish(cache, &piece->key, &piece->folder);
        cache_write_note(cache, request, text_string(&note));
        text_free(&note);
    } else {
        key_add(&piece->key, piece->folder.path); // nor may what is linked from it be found again
    }
    strings_free(&headers);
}
