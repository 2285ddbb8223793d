// The one hash table: 64-bit keys to 64-bit values. A zeroed Map is empty.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef union {
    uint64_t number;
    void *pointer;
} MapValue;

typedef struct {
    uint64_t key;
    MapValue value;
    bool used;
} MapEntry;

typedef struct {
    MapEntry *entries; // `capacity` of them, in no order
    size_t count, capacity;
} Map;

// Both results last until the next change. map_find gives NULL for a missing key; map_at adds it, zeroed.
MapValue *map_find(const Map *map, uint64_t key);
MapValue *map_at(Map *map, uint64_t key);
// Ignores a missing key. Other entries may move.
void map_remove(Map *map, uint64_t key);
// Keeps its room.
void map_clear(Map *map);
void map_free(Map *map);

// Not for secrets or for keys that must never collide under attack.
uint64_t hash_mix(uint64_t hash, uint64_t value);
uint64_t hash_bytes(const void *bytes, size_t length);
uint64_t hash_string(const char *string);
