// Thrust and CUB lean on the runtime's attributes, occupancy and errors. Marked as in findings.cu.
#include <cub/device/device_reduce.cuh>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>

#include "cases.cuh"

constexpr int COUNT = 5000;

CASE(transform_and_reduce) {
    thrust::device_vector<int> values(COUNT);
    thrust::sequence(values.begin(), values.end());
    thrust::transform(values.begin(), values.end(), values.begin(), thrust::negate<int>());
    REQUIRE(thrust::reduce(values.begin(), values.end()) == -COUNT * (COUNT - 1) / 2);
}

CASE(scan) {
    thrust::device_vector<int> values(COUNT, 2);
    thrust::inclusive_scan(values.begin(), values.end(), values.begin());
    REQUIRE(values.back() == 2 * COUNT);
}

CASE(sort) {
    thrust::host_vector<int> host(COUNT);
    for (int i = 0; i < COUNT; i++) host[i] = i * 7919 % COUNT;
    thrust::device_vector<int> values = host;
    thrust::sort(values.begin(), values.end());
    host = values;
    for (int i = 0; i < COUNT; i++) REQUIRE(host[i] == i);
}

CASE(cub_maximum) {
    thrust::device_vector<int> values(COUNT, 1), most(1);
    values[1234] = 9;
    size_t bytes = 0;
    cub::DeviceReduce::Max(nullptr, bytes, values.begin(), most.begin(), COUNT);
    thrust::device_vector<char> scratch(bytes);
    REQUIRE(cub::DeviceReduce::Max(scratch.data().get(), bytes, values.begin(), most.begin(), COUNT) == cudaSuccess);
    REQUIRE(most[0] == 9);
}

CASE(raw_pointer_given_to_thrust) {
    thrust::device_vector<int> values(COUNT);
    int *raw = values.data().get();
    REQUIRE(thrust::reduce(thrust::device, raw, raw + COUNT) == 0);
    thrust::inclusive_scan(raw, raw + COUNT, raw); // finds: error device-pointer
}

CASE(raw_pointer_on_the_host) {
    thrust::device_vector<int> values(COUNT);
    printf("%d\n", *values.data().get()); // finds: error device-pointer
}
