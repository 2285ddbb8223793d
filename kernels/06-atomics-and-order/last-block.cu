#define WARPBOOK_CHECKER 1
#include "checker.h"

cudaError_t sum_values(const float *values, int n, float *partials, unsigned *finished, float *total);

namespace checker {

const int THREADS = 128;

// Values, and calls. Each call has its own values, fewer than the last, and its own element of `total`.
const Cases cases = {
    Case("129 values", 129, 1).part("one call"), Case("5,003 values", 5003, 1).part("one call"),
    Case("two calls, with one block", 127, 2).part("more calls"),
    Case("three calls, with many blocks", 3001, 3).part("more calls"),
    // grading-only: begin
    Case("one value", 1, 1).part("one call").grading_only(),
    // grading-only: end
};

struct Problem {
    int n = size(0), calls = size(1);
    Input<float> values{"values", {calls, n}, uniform(-1000.0, 1000.0)};
    Output<float> partials{"partials", (n + THREADS - 1) / THREADS};
    InOut<unsigned> finished{"finished", 1, constant(0)};
    Output<float> total{"total", calls};

    __host__ __device__ int length(int call) const {
        return n / (call + 1);
    }
};

#ifdef WARPBOOK_DRIVER

void drive() {
    Problem p;
    call([&] {
        cudaError_t status = cudaSuccess;
        for (int c = 0; c < p.calls && status == cudaSuccess; c++)
            status = sum_values(p.values.data() + c * p.n, p.length(c), p.partials, p.finished, p.total.data() + c);
        return status;
    });
}

#else

void judge() {
    Problem p;
    expect_success();
    auto in_order = [=] __device__(int c) {
        float sum = 0;
        for (int first = 0; first < p.length(c); first += THREADS) {
            float partial = 0;
            for (int i = first; i < min(first + THREADS, p.length(c)); i++) partial += p.values[c * p.n + i];
            sum += partial;
        }
        return sum;
    };
    expect_equal(p.total, in_order, "total[0] is the first call's result, total[1] the second's, and so on");
    expect_own_kernels();
    expect_device_wrote(p.total);
    expect_parallel_reads(p.n);
    if (can_check("each call makes one launch"))
        expect_value("the number of launches", launches().count, p.calls, "the task is one kernel for each call");
}

#endif

} // namespace checker
