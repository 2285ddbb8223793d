#define WARPBOOK_CHECKER 1
#include "checker.h"

cudaError_t gather_rows(const int *table, const int *choices, int *out, int count);

namespace checker {

const int WIDTH = 256, TABLE_ROWS = 11, SKIP = -1;

// Rows to gather, and every how many one is skipped. On a GPU, call() leaves -1 all over shared memory.
const Cases cases = {
    Case("one row", 1, 2), Case("7 rows, none skipped", 7, 8), Case("101 rows, every third skipped", 101, 3),
    // grading-only: begin
    Case("64 rows, every other skipped", 64, 2).grading_only(),
    // grading-only: end
};

// Never row 0: a GPU that switches to another process and back may have zeros in shared memory again.
inline int choose_row(int r, Random &random) {
    return (r + 1) % size(1) == 0 ? SKIP : random.between(1, TABLE_ROWS - 1);
}

struct Problem {
    int count = size(0);
    Input<int> table{"table", {TABLE_ROWS, WIDTH}, uniform(1, 999999)};
    Input<int> choices{"choices", count, choose_row};
    Output<int> out{"out", {count, WIDTH}};
};

#ifdef WARPBOOK_DRIVER

void drive() {
    Problem p;
    call([&] { return gather_rows(p.table, p.choices, p.out, p.count); });
}

#else

void judge() {
    Problem p;
    expect_success();
    expect_equal(p.out, [=] __device__(int i) {
        int row = p.choices[i / WIDTH];
        return row == SKIP ? untouched<int>() : p.table[row * WIDTH + i % WIDTH];
    });
    // Even one row needs several threads.
    expect_parallel(p.out, 8);
}

#endif

} // namespace checker
