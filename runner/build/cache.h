// Results kept between checks, in $WARPBOOK_CACHE or else the user's cache folder. Many processes may share it.
//
// An entry is a folder that is made elsewhere, renamed into place and never changed. Whoever uses a folder holds a
// lock on it, which keeps it from being evicted, and which the kernel lets go however the process ends.
#pragma once

#include "runner/build/key.h"

// Scratch folders are called this and six more characters.
#define CACHE_SCRATCH_PREFIX "warpbook-build-"

typedef struct {
    char *root;
    size_t limit; // bytes: $WARPBOOK_CACHE_LIMIT MiB
} Cache;

// An entry or a scratch folder that this process holds. A zeroed one is none.
typedef struct {
    char *path;
    int lock;
    bool scratch;
} CacheFolder;

bool cache_open(Cache *cache, Error *error);
void cache_close(Cache *cache);

bool cache_find(const Cache *cache, const Key *key, CacheFolder *entry);
bool cache_make_scratch(const Cache *cache, CacheFolder *scratch, Error *error);
// Turns a scratch folder into the entry for this key. If another process was first, it stays a scratch folder.
void cache_publish(const Cache *cache, const Key *key, CacheFolder *folder);
// Lets go of an entry, or deletes a scratch folder.
void cache_release(CacheFolder *folder);
// Releases the entry, and removes it unless another process holds it.
void cache_discard(const Cache *cache, CacheFolder *entry);

// Notes are small values that may be replaced. A note more than `max_age` seconds old is not found; 0 allows any age.
bool cache_read_note(const Cache *cache, const Key *key, int max_age, Text *note);
void cache_write_note(const Cache *cache, const Key *key, const char *note);

// Says that this process is making that key, so that others can wait for it. False when another has said so.
bool cache_claim(const Cache *cache, const Key *key, int *claim);
void cache_unclaim(int *claim);
