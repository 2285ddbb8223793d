// Dynamic shared arrays that overwrite each other, and the right programs that look like them.
#include "common.cuh"

// In place of a number of threads: 32 of them, and 256 bytes.
#define WITH_SHARED 32, 256

extern __shared__ int numbers[];
extern __shared__ float fractions[];

ON_ZEROS(two_arrays_as_if_apart, 2, WITH_SHARED) {
    numbers[T] = data[I];
    fractions[T] = T; // finds: error aliasing
    __syncthreads();
    data[I] = numbers[T] + (int)fractions[31 - T];
}

ON_ZEROS(two_sets_of_counters, 2, WITH_SHARED) {
    numbers[T] = 0;
    fractions[T] = 0; // finds: error aliasing
    __syncthreads();
    atomicAdd(&numbers[T / 2], 1);
    __syncthreads();
    atomicAdd(&fractions[T / 2], 1);
}

ON_ZEROS(two_arrays_at_their_own_offsets, 2, WITH_SHARED) {
    float *second = fractions + 32;
    numbers[T] = data[I];
    second[T] = T;
    __syncthreads();
    data[I] = numbers[T] + (int)second[31 - T];
}

ON_ZEROS(two_arrays_in_turn, 2, WITH_SHARED) {
    for (int pass = 0; pass < 2; pass++) {
        numbers[T] = data[I];
        __syncthreads();
        int other = numbers[31 - T];
        __syncthreads();
        fractions[T] = other;
        __syncthreads();
        data[I] = (int)fractions[31 - T];
        __syncthreads();
    }
}

ON_ZEROS(two_views_of_the_same_values, 2, WITH_SHARED) {
    numbers[T] = data[I];
    fractions[T] += 1;
    data[I] = numbers[T];
}

ON_ZEROS(one_view_clears_and_copies_out, 2, WITH_SHARED) {
    numbers[T] = 0;
    if (T % 2) fractions[T] = T;
    data[100 + I] = (int)fractions[T];
    data[I] = numbers[T];
}

ON_ZEROS(overwritten_after_one_use_in_a_failing_run, 2, WITH_SHARED, finish(), exit(1)) {
    numbers[T] = data[I];
    fractions[T] = numbers[T] * 0.5f; // finds: error aliasing
    data[I] = numbers[T] + (int)fractions[T];
}
