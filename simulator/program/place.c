#include "simulator/program/place.h"

#include <search.h>
#include <string.h>

#include "base/map.h"
#include "base/text.h"

typedef struct {
    const char *path;
    bool is_foreign;
    Map lines; // from a line's number to its SourceLine
} SourceFile;

static char *real_path(const char *path) {
    char *real = realpath(path, NULL);
    return real ? real : xstrdup(path);
}

static void add_folder(Places *places, const char *folder) {
    SCOPED_FREE char *ended = xasprintf("%s%s", folder, string_ends_with(folder, "/") ? "" : "/");
    VEC_PUSH(&places->foreign_folders, arena_string(&places->arena, ended, strlen(ended)));
}

void places_add_foreign_folder(Places *places, const char *folder) {
    SCOPED_FREE char *real = real_path(folder);
    add_folder(places, real);
    add_folder(places, folder);
}

static int compare_files(const void *one, const void *other) {
    return strcmp(((const SourceFile *)one)->path, ((const SourceFile *)other)->path);
}

static SourceFile *file_named(Places *places, const char *path) {
    SourceFile **known = tfind(&(SourceFile){.path = path}, &places->files, compare_files);
    if (known) return *known;
    SourceFile *file = arena_alloc(&places->arena, sizeof *file);
    file->path = arena_string(&places->arena, path, strlen(path));
    SCOPED_FREE char *real = real_path(path);
    file->is_foreign = string_starts_with(real, "/usr/include/");
    VEC_EACH(folder, &places->foreign_folders)
        file->is_foreign |= string_starts_with(real, *folder) || string_starts_with(path, *folder);
    if (!tsearch(file, &places->files, compare_files)) alloc_exhausted();
    return file;
}

Place place_at(Places *places, const char *path, unsigned line) {
    if (!path || !line) return NO_PLACE;
    SourceFile *file = file_named(places, path);
    if (file->is_foreign) return NO_PLACE;
    MapValue *known = map_at(&file->lines, line);
    if (!known->pointer && places->by_number.count < UINT16_MAX) {
        SourceLine added = {file->path, line, (uint16_t)(places->by_number.count + 1)};
        known->pointer = arena_copy(&places->arena, &added, sizeof added);
        VEC_PUSH(&places->by_number, known->pointer);
    }
    return known->pointer;
}

static int compare_sites(const void *one, const void *other) {
    const Site *a = one, *b = other;
    if (a->place != b->place) return a->place->number - b->place->number;
    if (a->column != b->column) return a->column < b->column ? -1 : 1;
    return ((uintptr_t)a->caller > (uintptr_t)b->caller) - ((uintptr_t)a->caller < (uintptr_t)b->caller);
}

const Site *site_at(Places *places, Place place, unsigned column, const Site *caller) {
    if (!place) return caller;
    Site wanted = {place, column, caller};
    Site **known = tfind(&wanted, &places->sites, compare_sites);
    if (!known) known = tsearch(arena_copy(&places->arena, &wanted, sizeof wanted), &places->sites, compare_sites);
    if (!known) alloc_exhausted();
    return *known;
}

static void free_lines(void *file) {
    map_free(&((SourceFile *)file)->lines);
}

void leave_to_arena(void *node) {
    (void)node;
}

void places_free(Places *places) {
    tdestroy(places->files, free_lines);
    tdestroy(places->sites, leave_to_arena);
    VEC_FREE(&places->foreign_folders);
    VEC_FREE(&places->by_number);
    arena_free(&places->arena);
}
