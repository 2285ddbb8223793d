// Stands in for the thread sanitizer's library, which instrumented host code calls before each access. It only tells
// the simulator of loads that find the poison with which it fills unwritten memory. On a GPU there is no simulator to
// tell.
#include <stdint.h>
#include <string.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the compiler's and the linker's names
extern "C" {
__attribute__((weak)) void warpbook_sim_loaded_poison(uintptr_t address, unsigned size);
int __real_memcmp(const void *left, const void *right, size_t bytes);
}

namespace {

constexpr uint64_t POISON = 0xfff5a3c7fff5a3c7; // the simulator's POISON_WORD, twice

template <typename Value> void inspect(uintptr_t address) {
    Value value;
    memcpy(&value, reinterpret_cast<const void *>(address), sizeof value);
    bool is_poison = value == static_cast<Value>(POISON >> address % 4 * 8);
    if (is_poison && warpbook_sim_loaded_poison) warpbook_sim_loaded_poison(address, sizeof value);
}

} // namespace

extern "C" {

void __tsan_read1(uintptr_t address) {
    inspect<uint8_t>(address);
}
void __tsan_read2(uintptr_t address) {
    inspect<uint16_t>(address);
}
void __tsan_read4(uintptr_t address) {
    inspect<uint32_t>(address);
}
void __tsan_read8(uintptr_t address) {
    inspect<uint64_t>(address);
}

#define IGNORED(name) \
    void __tsan_##name() {}
// A wider load copies a struct, which is no use of its members.
IGNORED(read16)
IGNORED(read_range)
IGNORED(write1)
IGNORED(write2)
IGNORED(write4)
IGNORED(write8)
IGNORED(write16)
IGNORED(write_range)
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
    UPDATE(bits, Value, fetch_and) UPDATE(bits, Value, fetch_or) UPDATE(bits, Value, fetch_xor) \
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
        if (at + 4 <= bytes) inspect<uint32_t>(reinterpret_cast<uintptr_t>(side + at));
    return order;
}
}
// NOLINTEND(bugprone-reserved-identifier)
