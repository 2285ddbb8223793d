#include "runner/build/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    DEFAULT_LIMIT_MIB = 1024,
    NOTE_LIMIT = 16 << 20,
    BLOCK_BYTES = 4096,
    SECONDS_TO_LOCK = 60,         // a scratch folder is made first and locked afterwards
    SECONDS_WITHOUT_LOCKS = 3600, // where the file system has no locks, anything this recent counts as in use
};

typedef struct {
    char *path;
    struct timespec used;
    size_t bytes;
} CacheItem;

typedef VEC(CacheItem) CacheItems;

static char *entry_path(const Cache *cache, const Key *key, const char *suffix) {
    return xasprintf("%s/entries/%s%s", cache->root, key->hex, suffix);
}

static time_t age_of(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? time(NULL) - status.st_mtime : 0;
}

static void remove_unless_held(const Cache *cache, const char *path) {
    int lock = open(path, O_RDONLY | O_CLOEXEC);
    if (lock < 0) return;
    if (flock(lock, LOCK_EX | LOCK_NB) == 0 || (errno != EWOULDBLOCK && age_of(path) > SECONDS_WITHOUT_LOCKS)) {
        // Moved aside first, so that a kill cannot leave half an entry.
        SCOPED_FREE char *aside = xasprintf("%s/scratch/old-%08x", cache->root, randombytes_random());
        if (rename(path, aside) == 0) path_remove(aside);
    }
    close(lock);
}

static CacheItems list_items(const Cache *cache, const char *subfolder) {
    SCOPED_FREE char *folder = path_join(cache->root, subfolder);
    SCOPED_FREE Strings paths = paths_in(folder, "");
    CacheItems items = {0};
    VEC_EACH(path, &paths) {
        struct stat status = {0};
        lstat(*path, &status);
        VEC_PUSH(&items, (CacheItem){.path = *path, .used = status.st_mtim});
    }
    return items;
}

static void cache_items_free(CacheItems *items) {
    VEC_EACH(item, items) free(item->path);
    VEC_FREE(items);
}

static void sweep_scratch(const Cache *cache) {
    SCOPED(cache_items_free) CacheItems items = list_items(cache, "scratch");
    VEC_EACH(item, &items) {
        if (age_of(item->path) > SECONDS_TO_LOCK) remove_unless_held(cache, item->path);
    }
}

static int compare_use(const void *left_item, const void *right_item) {
    const struct timespec *left = &((const CacheItem *)left_item)->used,
                          *right = &((const CacheItem *)right_item)->used;
    if (left->tv_sec != right->tv_sec) return left->tv_sec < right->tv_sec ? -1 : 1;
    return (left->tv_nsec > right->tv_nsec) - (left->tv_nsec < right->tv_nsec);
}

static void evict(const Cache *cache, size_t target) {
    SCOPED(cache_items_free) CacheItems items = list_items(cache, "entries");
    size_t total = 0;
    VEC_EACH(item, &items) total += item->bytes = path_size(item->path);
    VEC_SORT(&items, compare_use);
    for (size_t i = 0; i < items.count && total > target; i++) {
        remove_unless_held(cache, items.items[i].path);
        if (!path_exists(items.items[i].path)) total -= items.items[i].bytes;
    }
}

// Measuring the cache is slow, so it is done only after each tenth of the limit has been added, and then makes room
// for the next tenth. The file `added` keeps that count between processes, as one byte for each block.
static void count_added(const Cache *cache, size_t bytes) {
    SCOPED_FREE char *path = path_join(cache->root, "added");
    int counter = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (counter < 0) return;
    size_t blocks = bytes / BLOCK_BYTES + 1;
    SCOPED_FREE char *marks = xcalloc(blocks, 1);
    descriptor_write(counter, marks, blocks);
    if ((size_t)lseek(counter, 0, SEEK_END) * BLOCK_BYTES >= cache->limit / 10 && ftruncate(counter, 0) == 0)
        evict(cache, cache->limit - cache->limit / 10);
    close(counter);
}

// nvcc hands the folder that it works in to a shell, in double quotes, and the simulator takes one path a line.
static bool suits_tools(const char *folder, Error *error) {
    static const struct {
        const char *text, *name;
    } unfit[] = {{"\"", "a double quote"}, {"`", "a backquote"}, {"\n", "a line break"},
                 {"$(", "'$('"},           {"${", "'${'"},       {"$[", "'$['"}};
    SCOPED_FREE char *real = path_absolute(folder);
    for (size_t i = 0; i < COUNT_OF(unfit); i++) {
        if (strstr(real, unfit[i].text))
            return error_set(error, "nvcc cannot work in a folder whose path has %s, as %s does", unfit[i].name, real);
    }
    return true;
}

static bool use_root(Cache *cache, const char *root, Error *error) {
    static const char *const subfolders[] = {"entries", "scratch", "claims"};
    // Links in its path can be followed only once it exists.
    bool usable = folder_make(root, error) && suits_tools(root, error);
    for (size_t i = 0; usable && i < COUNT_OF(subfolders); i++) {
        SCOPED_FREE char *path = path_join(root, subfolders[i]);
        usable = folder_make(path, error) &&
                 (access(path, W_OK) == 0 || error_set(error, "cannot write to %s: %s", path, strerror(errno)));
    }
    if (usable) cache->root = path_absolute(root);
    return usable;
}

static char *usual_root(void) {
    const char *caches = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (caches && caches[0] == '/') return path_join(caches, "warpbook");
    return home && home[0] == '/' ? path_join(home, ".cache/warpbook") : NULL;
}

// For a home that cannot be used. We run what is in the cache, so nobody else may be able to write there.
static bool use_temporary_root(Cache *cache, Error *error) {
    const char *temporary = environment_value("TMPDIR");
    if (!temporary || !suits_tools(temporary, error)) temporary = "/tmp";
    SCOPED_FREE char *root = xasprintf("%s/warpbook-cache-%u", temporary, getuid());
    mkdir(root, 0700);
    struct stat status;
    bool own = lstat(root, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == getuid() &&
               !(status.st_mode & (S_IWGRP | S_IWOTH));
    return own ? use_root(cache, root, error) : error_set(error, "cannot use %s", root);
}

bool cache_open(Cache *cache, Error *error) {
    *cache = (Cache){.limit = (size_t)DEFAULT_LIMIT_MIB << 20};
    if (sodium_init() < 0) return error_set(error, "libsodium could not start");
    const char *limit = environment_value("WARPBOOK_CACHE_LIMIT"), *named = environment_value("WARPBOOK_CACHE");
    if (limit) {
        if (limit[strspn(limit, "0123456789")] || strlen(limit) > 9)
            return error_set(error, "WARPBOOK_CACHE_LIMIT must be a number of MiB, not '%s'", limit);
        cache->limit = strtoul(limit, NULL, 10) << 20;
    }
    SCOPED_FREE char *usual = usual_root();
    bool opened = named ? use_root(cache, named, error)
                        : (usual && use_root(cache, usual, error)) || use_temporary_root(cache, error);
    if (!opened)
        return error_set(error, "no place for builds: %s; set WARPBOOK_CACHE to another folder that you can write to",
                         error->message);
    sweep_scratch(cache);
    return true;
}

void cache_close(Cache *cache) {
    free(cache->root);
    cache->root = NULL;
}

static bool hold(const char *path, bool scratch, CacheFolder *folder) {
    int lock = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock < 0) return false;
    TEMP_FAILURE_RETRY(flock(lock, LOCK_SH));
    struct stat held, named;
    if (fstat(lock, &held) != 0 || stat(path, &named) != 0 || held.st_ino != named.st_ino) { // evicted meanwhile
        close(lock);
        return false;
    }
    futimens(lock, NULL);
    *folder = (CacheFolder){xstrdup(path), lock, scratch};
    return true;
}

bool cache_find(const Cache *cache, const Key *key, CacheFolder *entry) {
    SCOPED_FREE char *path = entry_path(cache, key, "");
    return hold(path, false, entry);
}

bool cache_make_scratch(const Cache *cache, CacheFolder *scratch, Error *error) {
    SCOPED_FREE char *path = path_join(cache->root, "scratch/" CACHE_SCRATCH_PREFIX "XXXXXX");
    return (mkdtemp(path) && hold(path, true, scratch)) ||
           error_set(error, "cannot make a folder in %s: %s", cache->root, strerror(errno));
}

void cache_publish(const Cache *cache, const Key *key, CacheFolder *folder) {
    SCOPED_FREE char *path = entry_path(cache, key, "");
    if (rename(folder->path, path) != 0) return;
    free(folder->path);
    folder->path = xstrdup(path);
    folder->scratch = false;
    count_added(cache, path_size(path));
}

void cache_discard(const Cache *cache, CacheFolder *entry) {
    if (!entry->path) return;
    SCOPED_FREE char *path = xstrdup(entry->path);
    cache_release(entry);
    remove_unless_held(cache, path);
}

void cache_release(CacheFolder *folder) {
    if (!folder->path) return;
    if (folder->scratch) path_remove(folder->path);
    close(folder->lock);
    free(folder->path);
    *folder = (CacheFolder){0};
}

bool cache_read_note(const Cache *cache, const Key *key, int max_age, Text *note) {
    SCOPED_FREE char *path = entry_path(cache, key, ".note");
    bool found = (!max_age || age_of(path) <= max_age) && file_read(path, NOTE_LIMIT, note, IGNORE_ERROR);
    if (found && !max_age) utimensat(AT_FDCWD, path, NULL, 0);
    return found;
}

void cache_write_note(const Cache *cache, const Key *key, const char *note) {
    SCOPED_FREE char *path = entry_path(cache, key, ".note");
    SCOPED_FREE char *temporary = xasprintf("%s/scratch/note-%08x", cache->root, randombytes_random());
    if (file_write_scratch(temporary, note, strlen(note), IGNORE_ERROR) && rename(temporary, path) == 0)
        count_added(cache, strlen(note));
    else
        unlink(temporary);
}

bool cache_claim(const Cache *cache, const Key *key, int *claim) {
    // Keys share 4,096 files, which are never deleted. A collision only makes one build wait for another.
    SCOPED_FREE char *path = xasprintf("%s/claims/%.3s", cache->root, key->hex);
    *claim = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (*claim < 0 || flock(*claim, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return true;
    close(*claim);
    *claim = -1;
    return false;
}

void cache_unclaim(int *claim) {
    if (*claim < 0) return;
    // Closing is not enough while a supervisor has a copy of the descriptor.
    flock(*claim, LOCK_UN);
    close(*claim);
    *claim = -1;
}
