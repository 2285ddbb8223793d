#define WARPBOOK_CHECKER 1
#include "checker.h"

#include <limits.h>

void score_quiz(const int *winners, int rounds, int *scores, int teams, int start);

namespace checker {

// Rounds, teams, and the lowest and highest start.
const Cases cases = {
    Case("3 teams start on 100", 257, 3, 100, 100).part("any start"),
    Case("1,031 teams start high", 5003, 1031, 1000, 999999).part("any start"),
    Case("300 teams start low, with one round", 1, 300, -999, -2).part("any start"),
    Case("7 teams start on 0", 255, 7, 0, 0).part("a start of 0"),
    Case("the highest start", 255, 5, INT_MAX - 255, INT_MAX - 255).part("any start"),
    Case("the lowest start", 33, 5003, INT_MIN, INT_MIN).part("any start"),
};

struct Problem {
    int rounds = size(0), teams = size(1), start = Random("start").between(size(2), size(3));
    Input<int> winners{"winners", rounds, uniform(0, teams - 1)};
    Output<int> scores{"scores", teams};
};

#ifdef WARPBOOK_DRIVER

void drive() {
    Problem p;
    call([&] { score_quiz(p.winners, p.rounds, p.scores, p.teams, p.start); });
}

#else

void judge() {
    Problem p;
    int *wins = device_scratch<int>(p.teams);
    for_each(p.rounds, [=] __device__(int i) { atomicAdd(&wins[p.winners[i]], 1); });
    expect_equal(
        p.scores, [=] __device__(int i) { return p.start + wins[i]; },
        "what did this score hold before the first point was added?");
    expect_parallel_reads(p.rounds);
    expect_finished();
}

#endif

} // namespace checker
