// Unset variables, local arrays and rows: each mistake, and the right programs that look like it.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_fp16.h>

#include "common.cuh"

// Unset variables

ON_ZEROS(sum_never_cleared, 1, 32) {
    float sum;
    for (int i = 0; i < 8; i++) {
        sum += data[100 + i]; // finds: error uninitialized
    }
    data[T] = (int)sum;
}

ON_ZEROS(counter_declared_beside_it, 1, 32) {
    int k, first = data[100], total;
    for (k = 0; k < 8; k++) total += first * k; // finds: error uninitialized
    data[T] = total;
}

ON_ZEROS(set_on_one_path, 1, 32) {
    int scale;
    if (T < 31) scale = data[100];
    data[T] = 3 * scale; // finds: error uninitialized
}

ON_ZEROS(added_to_once, 1, 32) {
    float sum;
    sum += data[100]; // finds: error uninitialized
    data[T] = (int)sum;
}

ON_ZEROS(flag_that_is_only_ever_raised, 1, 32) {
    bool found;
    for (int i = 0; i < 8; i++)
        if (data[100 + i] == T) found = true;
    if (found) data[T] = 1; // finds: error uninitialized
}

ON_ZEROS(given_an_earlier_value_on_one_path, 1, 32) {
    size_t i = T < 9 ? T : 9, best;
    if (data[100] == T) best = i;
    data[T] = best + 1; // finds: error uninitialized
}

ON_ZEROS(unset_again_in_each_pass_of_a_lambda, 1, 32) {
    auto sign = [](int x) {
        signed char sign;
        if (x > 0) sign = 1;
        return sign * 2; // finds: error uninitialized
    };
    for (int i = 1; i >= 0; i--) data[T] = sign(data[100] + i);
}

__device__ int split(int whole, int *low, int *high) {
    *low = whole % 4, *high = whole / 4;
    return whole;
}

template <int X, int Y> constexpr int larger = X > Y ? X : Y;

// Nothing here may be taken for the declaration of an unset variable. The last lines show that the file was marked.
ON_ZEROS(statements_that_look_like_declarations, 1, 32) {
    int low, high, whole = split(T, &low, &high), three = larger<1, 3>, kept = T;
    struct Pair {
        int first, second;
        int rest[2];
    } pair = {1, 2};
    const auto [first, second, rest] = pair;
    __shared__ int common, table[2];
    if (T == 0) common = table[0] = 1;
    __syncthreads();
    kept and_eq low;
    kept *high;
    for (int i, n = 0; n < 2; n++) i = n, kept += i;
    int list[2] = {1, 2};
    for (const int *at = list; at != &list[2]; at++) kept += *at;
    int grid[2][2] = {};
    kept += &grid[0 *
                  [] {
                      int one;
                      return one = 1;
                  }()][2] -
            grid[0];
    switch (T) {
        int spare;
    case 0: spare = 1, kept += spare;
    }
    data[T] = low + high + whole + three + kept + first + second + rest[0] + common + table[0];
    bool unset;
    if (data[100] == T) unset = true;
    if (unset) data[T] = 0; // finds: error uninitialized
}

ON_ZEROS(set_on_the_path_that_uses_it, 1, 32) {
    int scale;
    if (T < 20) scale = data[100];
    __syncthreads();
    int product = 3 * scale;
    if (T < 20) data[T] = product;
}

ON_ZEROS(maximum_of_nothing, 1, 32) {
    float best;
    for (int i = 0; i < 8; i++) {
        best = fmaxf(best, data[100 + i]); // finds: error uninitialized
    }
    data[T] = (int)best;
}

ON_ZEROS(first_pass_sets_it, 1, 32) {
    int best, last;
    for (int i = 0; i < 8; i++) {
        if (i == 0 || data[100 + i] > best) best = data[100 + i];
        last = i == 7 ? data[100 + i] : last;
    }
    data[T] = best + last;
}

ON_ZEROS(unset_count_is_printed, 1, 2) {
    int count;
    if (T) count = data[100];
    printf("%d %f\n", count, 1.0); // finds: error uninitialized
}

ON_ZEROS(count_is_printed_where_it_is_set, 1, 2) {
    int count;
    if (T) count = data[100];
    printf("%d %f\n", T ? count : 0, 1.0);
}

ON_ZEROS(unset_pointer, 1, 2) {
    int *to;
    if (T) to = data + data[100];
    *to = 1; // finds: error uninitialized
}

ON_ZEROS(second_call_leaves_it_unset, 1, 32) {
    struct Pick {
        __device__ static int from(const int *values, int count) {
            int picked;
            for (int i = 0; i < count; i++) picked = values[i];
            return picked + 1; // finds: error uninitialized
        }
    };
    for (int count = 1; count >= 0; count--) data[T] = Pick::from(data + 100, count);
}

ON_ZEROS(one_lane_broadcasts, 1, 32) {
    int value;
    if (T == 0) value = data[100];
    data[T] = __shfl_sync(ALL, value, 0) + 1;
}

ON_ZEROS(the_wrong_lane_broadcasts, 1, 32) {
    int value;
    if (T == 0) value = data[100];
    data[T] = __shfl_sync(ALL, value, 1) + 1; // finds: error uninitialized
}

ON_ZEROS(half_sum_never_cleared, 1, 32) {
    __half sum;
    for (int i = 0; i < 8; i++) {
        sum = __hadd(sum, __int2half_rn(data[100 + i])); // finds: error uninitialized
    }
    data[T] = __half2int_rn(sum);
}

ON_ZEROS(half_added_to_once, 1, 32) {
    __half sum;
    sum = __hadd(sum, __int2half_rn(data[100])); // finds: error uninitialized
    data[T] = __half2int_rn(sum);
}

ON_ZEROS(small_values_are_only_moved_where_unset, 1, 32) {
    __shared__ bool flags[32];
    bool flag;
    char letter;
    __half weight;
    if (T < 4) flag = true, letter = 'a', weight = __int2half_rn(T);
    flags[T] = flag;
    ((char *)data)[400 + T] = letter;
    __syncthreads();
    data[T] = flags[T % 4] + __shfl_sync(ALL, flag, 0) + __half2int_rn(__shfl_sync(ALL, weight, 1));
}

ON_ZEROS(counts_never_cleared, 1, 32) {
    int counts[4];
    for (int i = 0; i < 8; i++) counts[data[100 + i]]++; // finds: error uninitialized
    data[T] = counts[0];
}

ON_ZEROS(array_filled_in_part, 1, 32) {
    int list[8], sum = 0;
    for (int i = 0; i < 7; i++) list[i] = i;
    for (int i = 0; i < 8; i++) sum += list[i]; // finds: error uninitialized
    data[T] = sum;
}

ON_ZEROS(array_used_in_part, 1, 32) {
    char list[21], copy[21];
    int sum = 0;
    for (int i = 0; i < T % 21; i++) list[i] = (char)i;
    memcpy(copy, list, sizeof list);
    for (int i = 0; i < T % 21; i++) sum += copy[i];
    data[T] = sum;
}

struct Ray {
    char kind;
    double length;
    int spare;
};

__device__ int length_of(Ray ray) {
    return ray.kind ? (int)ray.length : 0;
}

ON_ZEROS(padding_and_a_spare_field, 1, 32) {
    Ray ray, copy;
    ray.kind = T % 2;
    if (ray.kind) ray.length = T;
    copy = ray;
    ((Ray *)(data + 100))[T] = copy;
    data[T] = length_of(copy);
}

ON_ZEROS(field_left_out, 1, 32) {
    Ray ray;
    ray.kind = 1;
    if (T) ray.length = T;
    data[T] = (int)ray.length + ray.kind; // finds: error uninitialized
}

__device__ bool find_zero(const int *values, int count, int *where) {
    for (int i = 0; i < count; i++)
        if (!values[i]) return *where = i, true;
    return false;
}

ON_ZEROS(result_through_a_pointer, 1, 32) {
    int where;
    if (find_zero(data + 100, T, &where)) data[T] = where + 1;
}

ON_ZEROS(result_that_was_never_given, 1, 32) {
    int where;
    find_zero(data + 100, T, &where);
    data[T] = where + 1; // finds: error uninitialized
}

ON_ZEROS(unset_in_a_deeper_call, 1, 4) {
    struct Tree {
        __device__ static int walk(int depth) {
            int below[2];
            for (int i = 0; i < 2 && depth; i++) below[i] = walk(depth - 1);
            return below[depth % 2] + 1; // finds: error uninitialized
        }
    };
    data[T] = Tree::walk(3);
}

ON_ZEROS(libraries_own_variables, 1, 32) {
    namespace cg = cooperative_groups;
    double sine, cosine;
    int exponent;
    sincos(1e22 * T, &sine, &cosine);
    float sum = (float)(sine + cosine + frexp(T + 1.0, &exponent) + pow(1.5, T) + tgamma(T / 8.0 + 1)) + sinf(1e9f * T);
    data[T] = (int)cg::reduce(cg::tiled_partition<32>(cg::this_thread_block()), sum, cg::plus<float>()) + exponent;
}

// Local arrays

ON_ZEROS(into_the_next_local_array, 1, 5) {
    int first[4], second[4];
    for (int i = 0; i < 4; i++) first[i] = second[i] = i;
    first[T] = 1; // finds: error out-of-bounds
    data[T] = first[T % 4] + second[T % 4];
}

ON_ZEROS(into_an_array_with_constant_indices, 1, 4) {
    int first[4], second[4] = {1, 2, 3, 4};
    for (int i = 0; i <= 4; i++) first[i] = data[100 + i]; // finds: error out-of-bounds
    data[T] = first[T] + second[0] + second[3];
}

ON_ZEROS(the_size_as_an_index, 1, 4) {
    constexpr int SIZE = 4;
    int first[SIZE] = {}, second[4] = {}, third[4] = {};
    first[SIZE] = T; // finds: error out-of-bounds
    second[5] = T;   // finds: error out-of-bounds
    data[T] = first[T] + second[T] + third[T];
}

ON_ZEROS(into_the_local_array_before, 1, 4) {
    int first[4], second[4];
    for (int i = 0; i < 4; i++) first[i] = second[i] = i;
    data[T] = first[T] + second[T - 1]; // finds: error out-of-bounds
}

ON_ZEROS(overrun_in_a_recursive_helper, 1, 5) {
    struct Fill {
        __device__ static int down(int depth, int count) {
            int first[4] = {}, second[4] = {};
            if (depth) return down(depth - 1, count) + first[depth] + second[depth];
            for (int i = 0; i <= count; i++) first[i] = i; // finds: error out-of-bounds
            return first[count % 4] + second[count % 4];
        }
    };
    data[T] = Fill::down(2, T);
}

ON_ZEROS(pointers_within_a_local_variable, 1, 4) {
    struct {
        int head[2], tail[2];
    } both = {{1, 2}, {3, 4}};
    int list[4] = {1, 2, 3, 4}, other[4] = {}, sum = 0;
    const int *middle = &list[2], *end = list + 4;
    for (const int *at = list; at != end; at++) sum += *at;
    data[T] = sum + middle[T - 2] + end[-1 - T] + other[T] + ((int *)&both)[T] + both.tail[T % 2];
}

// Rows

ON_ZEROS(into_the_next_shared_row, 1, 32) {
    __shared__ int tile[4][7];
    if (T < 28) tile[T / 7][T % 7] = T;
    __syncthreads();
    data[T] = tile[T % 3][T % 8]; // finds: warning out-of-bounds
}

ON_ZEROS(the_width_as_a_column, 1, 4) {
    __shared__ int tile[4][8];
    tile[T][0] = T;
    __syncthreads();
    data[T] = tile[T % 3][8]; // finds: warning out-of-bounds
}

ON_ZEROS(out_of_a_constant_row, 1, 32) {
    __shared__ int buffers[2][32];
    buffers[0][T] = T;
    buffers[0][32 + T] = T;
    __syncthreads();
    data[T] = buffers[1][T - 1]; // finds: warning out-of-bounds
}

__constant__ short weights[3][3];

ON_ZEROS(into_the_constant_row_before, 1, 3) {
    data[T] = weights[1 + T % 2][T - 1]; // finds: warning out-of-bounds
}

ON_ZEROS(into_the_next_local_row, 1, 5) {
    char grid[2][4] = {};
    data[T] = grid[data[100]][T]; // finds: warning out-of-bounds
}

__device__ int counters[4][4];

ON_ZEROS(atomic_in_the_next_row, 1, 5) {
    atomicAdd(&counters[data[100]][T], 1); // finds: warning out-of-bounds
}

ON_ZEROS(all_rows_as_one, 1, 32) {
    __shared__ int tile[2][4][8];
    (&tile[0][0][0])[T] = T;
    ((int *)tile[1 + data[100]])[T] = T;
    __syncthreads();
    const int *rows = &tile[0][T / 16][0];
    data[T] = ((int *)tile)[32 + T] + rows[T % 16] + *(&tile[0][T / 8][T % 8 + 1] - 1);
}
