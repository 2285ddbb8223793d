#define WARPBOOK_CHECKER 1
#include "checker.h"

cudaError_t search_graph(const int *starts, const int *neighbours, int n, int source, int *distances, int *reached);

namespace checker {

// The vertices, and the fewest and most edges from each.
const Cases cases = {
    Case("one vertex", 1, 1, 1), Case("61 vertices, a single path", 61, 1, 1),
    Case("257 vertices, many edges", 257, 20, 40), Case("3,001 vertices, some out of reach", 3001, 2, 4),
    Case("36,007 vertices", 36007, 2, 3),
    // grading-only: begin
    Case("1,024 vertices", 1024, 2, 9).grading_only(),
    // grading-only: end
};

auto edge_starts(int fewest, int most) {
    return [fewest, most, start = 0](int vertex, Random &random) mutable {
        return vertex ? start += random.between(fewest, most) : 0;
    };
}

struct Problem {
    int n = size(0), source = Random("source").between(0, n - 1);
    Input<int> starts{"starts", n + 1, edge_starts(size(1), size(2))};
    Input<int> neighbours{"neighbours", starts[n], uniform(0, n - 1)};
    Output<int> distances{"distances", n};
    Output<int> reached{"reached", 1, Place::Host};
};

#ifdef WARPBOOK_DRIVER

void drive() {
    Problem p;
    host_may_read(p.starts);
    call([&] { return search_graph(p.starts, p.neighbours, p.n, p.source, p.distances, p.reached); });
}

#else

void judge() {
    Problem p;
    expect_success();
    int *distances = scratch<int>(p.n), *queue = scratch<int>(p.n), reached = 0;
    memset(distances, 0xff, p.n * sizeof *distances);
    distances[queue[reached++] = p.source] = 0;
    for (int i = 0; i < reached; i++)
        for (int edge = p.starts[queue[i]]; edge < p.starts[queue[i] + 1]; edge++)
            if (distances[p.neighbours[edge]] < 0)
                distances[queue[reached++] = p.neighbours[edge]] = distances[queue[i]] + 1;
    expect_equal(p.distances, distances);
    expect_value("the number of vertices reached", p.reached[0], reached,
                 "can a vertex join a frontier more than once?");
    // A narrow frontier has work for only a few threads.
    expect_parallel(p.distances, reached > 1000 ? 32 : 1);
}

#endif

} // namespace checker
