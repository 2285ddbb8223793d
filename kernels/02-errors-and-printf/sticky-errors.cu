#define WARPBOOK_CHECKER 1
#include "checker.h"

#include <limits.h>

cudaError_t price_orders(const int *codes, const int *prices, int products, int *costs, int n);

namespace checker {

const int PRODUCTS = 37, UNKNOWN = -1;

// Orders, and the lowest and highest code. The first order has the lowest, and the last the highest.
const Cases cases = {
    Case("good codes", 257, 0, PRODUCTS - 1).part("good codes"),
    Case("a code just too large", 255, 0, PRODUCTS).part("bad codes"),
    Case("negative codes", 300, -5, PRODUCTS - 1).part("bad codes"),
    Case("5,003 orders of all kinds", 5003, -50, 99).part("bad codes"),
    Case("the most extreme codes", 257, INT_MIN, INT_MAX).part("bad codes"),
};

int make_code(int i, Random &random) {
    // This one is good in its low 16 bits alone.
    if (i == 1 && size(2) == INT_MAX) return 65536 + random.between(0, PRODUCTS - 1);
    return i == 0 ? size(1) : i == size(0) - 1 ? size(2) : random.between(size(1), size(2));
}

struct Problem {
    int n = size(0);
    Input<int> codes{"codes", n, make_code};
    Input<int> prices{"prices", PRODUCTS, uniform(1, INT_MAX)};
    Output<int> costs{"costs", n};
};

#ifdef WARPBOOK_DRIVER

void drive() {
    Problem p;
    call([&] { return price_orders(p.codes, p.prices, PRODUCTS, p.costs, p.n); });
}

#else

void judge() {
    Problem p;
    expect_success("a mistyped code is no reason for the whole batch to fail");
    expect_equal(
        p.costs,
        [=] __device__(int i) { return p.codes[i] >= 0 && p.codes[i] < PRODUCTS ? p.prices[p.codes[i]] : UNKNOWN; },
        "every order needs a cost: its price, or UNKNOWN, which is -1");
    expect_parallel(p.costs);
}

#endif

} // namespace checker
