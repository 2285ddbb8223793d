#include "runner/build/cache.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/unit/support/unit.h"

static Cache open_cache(const char *limit) {
    setenv("WARPBOOK_CACHE", "cache", 1);
    setenv("WARPBOOK_CACHE_LIMIT", limit, 1);
    Cache cache;
    Error error;
    assert_true(cache_open(&cache, &error));
    return cache;
}

static Key key_of(int number) {
    Key key = {0};
    key_add_bytes(&key, &number, sizeof number);
    return key;
}

static CacheFolder put(const Cache *cache, int number) {
    static char content[100 << 10];
    for (size_t i = 0; i < sizeof content; i++) content[i] = (char)(i * i >> 7);
    CacheFolder folder;
    Error error;
    assert_true(cache_make_scratch(cache, &folder, &error));
    char *path = path_join(folder.path, "file");
    assert_true(file_write(path, content, sizeof content, &error));
    free(path);
    Key key = key_of(number);
    cache_publish(cache, &key, &folder);
    return folder;
}

static bool has(const Cache *cache, int number) {
    Key key = key_of(number);
    CacheFolder entry = {0};
    bool found = cache_find(cache, &key, &entry);
    cache_release(&entry);
    return found;
}

static void make_old(const char *path, time_t moment) {
    assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[]){{moment, 0}, {moment, 0}}, 0), 0);
}

static void keys_keep_their_parts_apart(void **state) {
    (void)state;
    Key left = {0}, right = {0}, empty = {0}, none = {0};
    key_add(&left, "ab");
    key_add(&left, "c");
    key_add(&right, "a");
    key_add(&right, "bc");
    assert_string_not_equal(left.hex, right.hex);
    scratch_write("empty", "");
    key_add_content(&empty, "empty");
    key_add_content(&none, "absent");
    assert_string_not_equal(empty.hex, none.hex);
}

static void eviction_spares_what_is_held_or_recent(void **state) {
    (void)state;
    Cache cache = open_cache("1");
    CacheFolder held = put(&cache, 0);
    make_old(held.path, 1000);
    for (int number = 1; number <= 30; number++) {
        CacheFolder entry = put(&cache, number);
        make_old(entry.path, 1000 + number);
        cache_release(&entry);
        assert_true(has(&cache, 1));
        assert_true(path_size("cache/entries") <= cache.limit);
    }
    assert_true(has(&cache, 0) && has(&cache, 30));
    assert_false(has(&cache, 2));
    cache_release(&held);
    cache_close(&cache);
}

static void second_to_publish_keeps_its_own_copy(void **state) {
    (void)state;
    Cache cache = open_cache("10");
    CacheFolder first = put(&cache, 1), second = put(&cache, 1);
    assert_true(!first.scratch && second.scratch && path_is_folder(second.path));
    cache_release(&first);
    cache_release(&second);
    assert_true(has(&cache, 1));
    assert_int_equal(rmdir("cache/scratch"), 0);
    cache_close(&cache);
}

static void one_claim_at_a_time(void **state) {
    (void)state;
    Cache cache = open_cache("10");
    Key key = key_of(1);
    int first = -1, second = -1;
    assert_true(cache_claim(&cache, &key, &first));
    assert_false(cache_claim(&cache, &key, &second));
    cache_unclaim(&first);
    assert_true(cache_claim(&cache, &key, &second));
    cache_unclaim(&second);
    cache_close(&cache);
}

static void scratch_of_a_killed_process_is_swept(void **state) {
    (void)state;
    Cache cache = open_cache("10");
    CacheFolder live;
    Error error;
    assert_true(cache_make_scratch(&cache, &live, &error));
    scratch_write("cache/scratch/dead/file", "left behind");
    make_old("cache/scratch/dead", 1000);
    make_old(live.path, 1000);
    Cache later = open_cache("10");
    assert_false(path_exists("cache/scratch/dead"));
    assert_true(path_exists(live.path));
    cache_release(&live);
    cache_close(&later);
    cache_close(&cache);
}

static void bad_settings_are_explained(void **state) {
    (void)state;
    Cache cache;
    Error error;
    setenv("WARPBOOK_CACHE_LIMIT", "2G", 1);
    assert_false(cache_open(&cache, &error));
    assert_contains(error.message, "must be a number of MiB, not '2G'");
    unsetenv("WARPBOOK_CACHE_LIMIT");
    scratch_write("file", "");
    setenv("WARPBOOK_CACHE", "file/cache", 1);
    assert_false(cache_open(&cache, &error));
    assert_contains(error.message, "Not a directory; set WARPBOOK_CACHE");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(keys_keep_their_parts_apart),          scratch_test(eviction_spares_what_is_held_or_recent),
        scratch_test(second_to_publish_keeps_its_own_copy), scratch_test(one_claim_at_a_time),
        scratch_test(scratch_of_a_killed_process_is_swept), scratch_test(bad_settings_are_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
