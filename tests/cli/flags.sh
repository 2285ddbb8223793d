#!/usr/bin/env bash
# The flags that warpbook adds to a build serve every program, whichever flags it has of its own.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"
need_nvcc
need_simulator

cat >lambda.cu <<'END'
#include <cstdio>
#define ON_DEVICE __device__
template <typename Work> __global__ void each(Work work) { work(threadIdx.x); }
int main() {
    int offset = 40;
    each<<<1, 1>>>([=] __device__(int i) { printf("%d\n", offset + i + 2); });
    return cudaDeviceSynchronize();
}
END
expect 0 warpbook run --device sim lambda.cu
equals "$out" 42
expect 0 warpbook run --device sim --nvcc-flag --expt-extended-lambda lambda.cu
equals "$out" 42
# Here only nvcc can tell.
sed 's/] __device__/] ON_DEVICE/' lambda.cu >hidden.cu
expect 0 warpbook run --device sim hidden.cu
equals "$out" 42

# The host's atomics go through warpbook's own functions, apart from the widest.
cat >atomics.cu <<'END'
#include <atomic>
#include <cstdio>
struct Pair { long first, second; };
int main() {
    std::atomic<short> small{6};
    short expected = 5;
    bool swapped = small.compare_exchange_strong(expected, 9);
    small ^= 3;
    std::atomic_thread_fence(std::memory_order_release);
    printf("%d %d %d\n", swapped, expected, small.exchange(0));
#ifdef WIDE
    std::atomic<Pair> wide{Pair{1, 2}};
    printf("%ld\n", wide.load().second);
#endif
}
END
expect 0 warpbook run --device sim atomics.cu
equals "$out" "0 6 5"
[[ $err != *warning* ]] || fail "the build has a warning: $err"
expect 0 warpbook run --device sim --nvcc-flag "-DWIDE -latomic" atomics.cu
equals "$out" $'0 6 5\n2'
