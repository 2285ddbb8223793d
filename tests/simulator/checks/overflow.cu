// Overflow, which is shown only when the run fails.
#include <cuda_fp16.h>

#include "common.cuh"

#define THEN_FAIL finish(), exit(1)
// Unknown to the compiler.
#define ZERO (data[0])
#define OUT(Type) (((Type *)data)[64 + T])

// Infinities and NaNs

ON_ZEROS(sum_of_halves, 1, 32, THEN_FAIL) {
    __half sum = 0.0f;
    for (int i = 0; i < 100; i++) sum += __half(1000.0f + ZERO); // finds: warning overflow
    OUT(float) = sum;
}

ON_ZEROS(same_sum_in_a_run_that_passes, 1, 32) {
    __half sum = 0.0f;
    for (int i = 0; i < 100; i++) sum += __half(1000.0f + ZERO);
    OUT(float) = sum;
}

ON_ZEROS(upper_half_of_a_pair, 1, 32, THEN_FAIL) {
    __half2 pair = __floats2half2_rn(1.0f + ZERO, 300.0f);
    OUT(__half2) = pair * pair; // finds: warning overflow
}

ON_ZEROS(narrowed_to_half, 1, 32, THEN_FAIL) {
    OUT(__half) = __float2half(70000.0f + ZERO); // finds: warning overflow
}

ON_ZEROS(narrowed_to_float, 1, 32, THEN_FAIL) {
    OUT(float) = (float)(1e300 + ZERO); // finds: warning overflow
}

ON_ZEROS(atomic_sum_of_halves, 1, 128, THEN_FAIL) {
    atomicAdd((__half *)data, __half(1000.0f)); // finds: warning overflow
}

ON_ZEROS(softmax_without_its_maximum, 1, 32, THEN_FAIL) {
    float weight = expf(70.0f + T + ZERO); // finds: warning overflow
    OUT(float) = weight / (weight + 1.0f);
}

ON_ZEROS(logarithm_of_zero, 1, 32, THEN_FAIL) {
    OUT(double) = log((double)(T + ZERO)); // finds: warning overflow
}

ON_ZEROS(mean_of_nothing, 1, 32, THEN_FAIL) {
    OUT(float) = (float)ZERO / (float)ZERO; // finds: warning overflow
}

ON_ZEROS(root_of_a_negative_variance, 1, 32, THEN_FAIL) {
    OUT(float) = sqrtf(ZERO - 1e-6f); // finds: warning overflow
}

ON_ZEROS(fused_product, 1, 32, THEN_FAIL) {
    float large = 1e30f + ZERO;
    OUT(float) = large * large + T; // finds: warning overflow
}

ON_ZEROS(infinities_that_were_asked_for, 1, 32, THEN_FAIL) {
    float far = T < 16 ? INFINITY : 1.0f + ZERO;
    OUT(float) = fminf(far + 2.0f, 5.0f) + expf(-far);
}

ON_ZEROS(overflow_inside_the_maths_library, 1, 32, THEN_FAIL) {
    OUT(float) = tanhf(1e30f + ZERO) + powf(2.0f + ZERO, -1000.0f) + hypotf(1e30f, 1e30f + ZERO);
}

ON_ZEROS(lanes_that_do_not_divide, 1, 32, THEN_FAIL) {
    float count = T % 2 + ZERO;
    if (count > 0) OUT(float) = 1.0f / count;
}

// Products

ON_ZEROS(share_of_a_range, 1, 32, THEN_FAIL) {
    int n = 100000000 + ZERO;
    int start = T * n / 32; // finds: warning overflow
    data[1 + T] = data[4096 + start / 100000];
}

ON_ZEROS(share_of_a_range_in_64_bits, 1, 32, THEN_FAIL) {
    int n = 100000000 + ZERO;
    int start = (long long)T * n / 32;
    data[1 + T] = data[4096 + start / 100000];
}

ON_ZEROS(unsigned_product_widened_too_late, 2, 32, THEN_FAIL) {
    unsigned stride = 0x80000000u + ZERO;
    size_t offset = (blockIdx.x + 2) * 2 * stride; // finds: warning overflow
    data[1 + I] = data[offset];
}

ON_ZEROS(row_times_width, 1, 3) {
    int width = (1 << 30) + ZERO;
    char *bytes = (char *)data;
    if (T == 2) bytes[T * width] = 1; // finds: error out-of-bounds // finds: warning overflow
}

ON_ZEROS(hashes, 1, 32, THEN_FAIL) {
    unsigned key = 1000 + T + ZERO;
    data[1 + T] = data[4096 + key * 2654435761u % 1021] + data[4096 + (key * 2654435761u >> 22)] +
                  data[4096 + (key * key * key * key & 1023)];
}

ON_ZEROS(row_above, 1, 32, THEN_FAIL) {
    int up = ZERO - 1;
    data[1 + T] = data[up * blockDim.x + 4096 + threadIdx.x];
}

ON_ZEROS(product_that_is_no_index, 1, 32, THEN_FAIL) {
    OUT(unsigned) = (1000u + T + ZERO) * 1664525u * 1664525u;
}
