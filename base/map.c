#include "base/map.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

uint64_t hash_mix(uint64_t hash, uint64_t value) {
    uint64_t mixed = (hash ^ (hash >> 29)) * 0xd6e8feb86659fd93U + value + 0x9e3779b97f4a7c15U;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111ebU;
    return mixed ^ (mixed >> 31);
}

uint64_t hash_bytes(const void *bytes, size_t length) {
    uint64_t hash = length;
    for (size_t at = 0; at < length; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + at, length - at < sizeof word ? length - at : sizeof word);
        hash = hash_mix(hash, word);
    }
    return hash;
}

uint64_t hash_string(const char *string) {
    return hash_bytes(string, strlen(string));
}

static MapEntry *probe(const Map *map, uint64_t key) {
    size_t at = hash_mix(0, key) & (map->capacity - 1);
    while (map->entries[at].used && map->entries[at].key != key) at = (at + 1) & (map->capacity - 1);
    return &map->entries[at];
}

MapValue *map_find(const Map *map, uint64_t key) {
    if (!map->count) return NULL;
    MapEntry *entry = probe(map, key);
    return entry->used ? &entry->value : NULL;
}

static void grow(Map *map) {
    Map grown = {.count = map->count, .capacity = map->capacity ? map->capacity * 2 : 16};
    grown.entries = xcalloc(grown.capacity, sizeof *grown.entries);
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].used) *probe(&grown, map->entries[i].key) = map->entries[i];
    free(map->entries);
    *map = grown;
}

MapValue *map_at(Map *map, uint64_t key) {
    if (map->count * 2 >= map->capacity) grow(map);
    MapEntry *entry = probe(map, key);
    if (!entry->used) {
        *entry = (MapEntry){.key = key, .used = true};
        map->count++;
    }
    return &entry->value;
}

void map_remove(Map *map, uint64_t key) {
    MapEntry *entry = map->count ? probe(map, key) : NULL;
    if (!entry || !entry->used) return;
    *entry = (MapEntry){0};
    map->count--;
    // A search would stop at the gap, so the entries after it are put in again.
    size_t mask = map->capacity - 1;
    for (size_t at = (size_t)(entry - map->entries + 1) & mask; map->entries[at].used; at = (at + 1) & mask) {
        MapEntry moved = map->entries[at];
        map->entries[at] = (MapEntry){0};
        *probe(map, moved.key) = moved;
    }
}

void map_clear(Map *map) {
    if (map->count) memset(map->entries, 0, map->capacity * sizeof *map->entries);
    map->count = 0;
}

void map_free(Map *map) {
    free(map->entries);
    *map = (Map){0};
}
