#include "base/map.h"
#include "tests/unit/support/unit.h"

static void removing_a_key_leaves_the_others(void **state) {
    (void)state;
    enum { KEYS = 1000 };
    Map map = {0};
    map_remove(&map, 0);
    for (uint64_t key = 0; key < KEYS; key++) map_at(&map, key)->number = key;
    for (uint64_t key = 0; key < 2ULL * KEYS; key += 2) map_remove(&map, key);
    assert_int_equal(map.count, KEYS / 2);
    for (uint64_t key = 0; key < KEYS; key++) {
        const MapValue *value = map_find(&map, key);
        assert_int_equal(value ? value->number : KEYS, key % 2 ? key : KEYS);
    }
    map_free(&map);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(removing_a_key_leaves_the_others)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
