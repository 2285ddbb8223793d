// Thrust's algorithms that work in place, where blocks wait for each other without fences.
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/remove.h>
#include <thrust/scan.h>
#include <thrust/unique.h>

#include "common.cuh"

constexpr int COUNT = 12000;

// The first half counts up, and the second holds each value three times.
static thrust::device_vector<int> values() {
    thrust::host_vector<int> host(COUNT);
    for (int i = 0; i < COUNT; i++) host[i] = i < COUNT / 2 ? i : COUNT + i / 3;
    return host;
}

CASE(remove) {
    auto data = values();
    REQUIRE(thrust::remove(data.begin(), data.end(), 3) == data.end() - 1);
}

CASE(unique) {
    auto data = values();
    REQUIRE(thrust::unique(data.begin(), data.end()) == data.end() - COUNT / 3);
}

CASE(scan) {
    auto data = values();
    thrust::inclusive_scan(data.begin(), data.end(), data.begin());
}

CASE(scan_into_its_own_input) {
    auto data = values();
    thrust::inclusive_scan(data.begin(), data.end() - 1, data.begin() + 1); // finds: error race
}
