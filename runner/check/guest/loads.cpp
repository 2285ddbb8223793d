// Stands in for the thread sanitizer's library, which instrumented host code calls before each access. It tells the
// simulator of the few that may be mistakes. On a GPU there is no simulator to tell.
#include <stdint.h>
#include <string.h>

#include "warpbook_sim_host.h"

// NOLINTBEGIN(bugprone-reserved-identifier): the compiler's and the linker's names
extern "C" {
uintptr_t warpbook_sim_ends[1 << WARPBOOK_SIM_END_BITS];
int __real_memcmp(const void *left, const void *right, size_t bytes);
}

namespace {

constexpr uint64_t POISON = 0xfff5a3c7fff5a3c7; // the simulator's POISON_WORD, twice

bool is_near_end(uintptr_t address) {
    return __builtin_expect((*warpbook_sim_end_slot(address) ^ address) < WARPBOOK_SIM_PAGE, false);
}

void check_end(uintptr_t address, size_t size, bool writes) {
    if (!is_near_end(address)) return;
    uintptr_t end = *warpbook_sim_end_slot(address);
    if ((end ^ address) < WARPBOOK_SIM_PAGE && address + size > end && end) warpbook_sim_passed_end(address, writes);
}

template <typename Value> bool is_poison(uintptr_t address) {
    Value value;
    memcpy(&value, reinterpret_cast<const void *>(address), sizeof value);
    return __builtin_expect(value == static_cast<Value>(POISON >> address % 4 * 8), false);
}

template <typename Value> void inspect(uintptr_t address, void *caller) {
    if (is_poison<Value>(address) && warpbook_sim_loaded_poison)
        warpbook_sim_loaded_poison(address, sizeof(Value), caller);
}

// Kept apart, so that the usual load needs no frame and takes no branch.
template <typename Value> __attribute__((noinline)) void check_load(uintptr_t address, void *caller) {
    check_end(address, sizeof(Value), false);
    inspect<Value>(address, caller);
}

// A copy of a struct is no use of its members, so it counts only for a small one, such as a float4, that is all poison.
void inspect_struct(uintptr_t address, size_t size, void *caller) {
    if (!warpbook_sim_loaded_poison || !size || size > 32 || (address | size) % 4) return;
    for (size_t at = 0; at < size; at += 4)
        if (*reinterpret_cast<const uint32_t *>(address + at) != static_cast<uint32_t>(POISON)) return;
    warpbook_sim_loaded_poison(address, size, caller);
}

} // namespace

extern "C" {

#define ACCESSES(size, Value) \
    void __tsan_read##size(uintptr_t address) { \
        if (is_near_end(address) || is_poison<Value>(address)) \
            check_load<Value>(address, __builtin_return_address(0)); \
    } \
    void __tsan_write##size(uintptr_t address) { \
        check_end(address, size, true); \
    }

ACCESSES(1, uint8_t)
ACCESSES(2, uint16_t)
ACCESSES(4, uint32_t)
ACCESSES(8, uint64_t)

void __tsan_read_range(uintptr_t address, size_t size) {
    check_end(address, size, false);
    inspect_struct(address, size, __builtin_return_address(0));
}
void __tsan_write_range(uintptr_t address, size_t size) {
    check_end(address, size, true);
}
void __tsan_read16(uintptr_t address) {
    check_end(address, 16, false);
    inspect_struct(address, 16, __builtin_return_address(0));
}
void __tsan_write16(uintptr_t address) {
    __tsan_write_range(address, 16);
}

#define IGNORED(name) \
    void __tsan_##name() {}
IGNORED(vptr_update)
IGNORED(func_entry)
IGNORED(func_exit)
IGNORED(init)

// Atomics are not announced but handed over. The strongest order serves for each.
#define UPDATE(bits, Value, name) \
    Value __tsan_atomic##bits##_##name(Value *at, Value value) { \
        return __atomic_##name(at, value, __ATOMIC_SEQ_CST); \
    }
#define COMPARE(bits, Value, strength) \
    bool __tsan_atomic##bits##_compare_exchange_##strength(Value *at, Value *expected, Value value) { \
        return __atomic_compare_exchange_n(at, expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST); \
    }
#define ATOMICS(bits, Value) \
    Value __tsan_atomic##bits##_load(Value *at) { \
        return __atomic_load_n(at, __ATOMIC_SEQ_CST); \
    } \
    void __tsan_atomic##bits##_store(Value *at, Value value) { \
        __atomic_store_n(at, value, __ATOMIC_SEQ_CST); \
    } \
    Value __tsan_atomic##bits##_exchange(Value *at, Value value) { \
        return __atomic_exchange_n(at, value, __ATOMIC_SEQ_CST); \
    } \
    UPDATE(bits, Value, fetch_add) \
    UPDATE(bits, Value, fetch_sub) \
    UPDATE(bits, Value, fetch_and) \
    UPDATE(bits, Value, fetch_or) \
    UPDATE(bits, Value, fetch_xor) \
    UPDATE(bits, Value, fetch_nand) COMPARE(bits, Value, strong) COMPARE(bits, Value, weak)

ATOMICS(8, uint8_t)
ATOMICS(16, uint16_t)
ATOMICS(32, uint32_t)
ATOMICS(64, uint64_t)

void __tsan_atomic_thread_fence() {
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}
IGNORED(atomic_signal_fence)

// The result depends on the first bytes that differ, and on none after them.
int __wrap_memcmp(const void *left, const void *right, size_t bytes) {
    int order = __real_memcmp(left, right, bytes);
    if (!order || !warpbook_sim_loaded_poison) return order;
    const char *sides[] = {static_cast<const char *>(left), static_cast<const char *>(right)};
    size_t at = 0;
    while (at < bytes && sides[0][at] == sides[1][at]) at++;
    at -= at % 4;
    for (const char *side : sides)
        if (at + 4 <= bytes) inspect<uint32_t>(reinterpret_cast<uintptr_t>(side + at), __builtin_return_address(0));
    return order;
}
}
// NOLINTEND(bugprone-reserved-identifier)
