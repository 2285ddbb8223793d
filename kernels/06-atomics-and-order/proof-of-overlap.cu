#define WARPBOOK_CHECKER 1
#include "checker.h"

#include <sys/mman.h>
#include <unistd.h>

struct Stamp {
    unsigned long long ticket, ns;
};
struct Span {
    Stamp begin, end;
};
cudaError_t record_spans(unsigned long long *counter, Span *thread_spans, Span *block_spans, int blocks, int threads);
int most_at_once(const Span *spans, int count);

namespace checker {

// Blocks and threads; or spans and their greatest length.
const Cases cases = {
    Case("3 blocks of 33", 3, 33).part("spans"), Case("23 blocks of 129", 23, 129).part("spans").weight(5),
    Case("one span", 1, 9).part("count"),        Case("7 spans in a row", 7, 0).part("count"),
    Case("101 spans", 101, 30).part("count"),
};

// Scrambled, with no ticket used twice.
inline Span random_span(int i, Random &random) {
    unsigned long long n = size(0), first = i * 37 % n, last = first + random.between(0, size(1));
    return {{2 * (first * n + i), 0}, {2 * (last * n + i) + 1, 0}};
}

struct Problem {
    int blocks = size(0), threads = in_part("spans") ? size(1) : 1, n = blocks * threads;
    InOut<unsigned long long> counter{"counter", 1, uniform(1, 1000000)};
    Output<Span> thread_spans{"thread_spans", n}, block_spans{"block_spans", blocks};
    Input<Span> spans{"spans", blocks, random_span, Place::Host};
};

#ifdef WARPBOOK_DRIVER

// A copy that ends where memory does. Reading one span too many seldom changes the answer, but here it faults.
const Span *at_end_of_memory(const Span *spans, int count) {
    size_t bytes = count * sizeof *spans, page = sysconf(_SC_PAGESIZE), room = (bytes / page + 1) * page;
    auto *start = static_cast<char *>(mmap(nullptr, room + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    if (start == MAP_FAILED || mprotect(start, room, PROT_READ | PROT_WRITE) != 0) give_up("cannot map the spans");
    return static_cast<const Span *>(memcpy(start + room - bytes, spans, bytes));
}

void drive() {
    Problem p;
    if (in_part("spans"))
        return call([&] { return record_spans(p.counter, p.thread_spans, p.block_spans, p.blocks, p.threads); });
    const Span *copy = at_end_of_memory(p.spans, p.blocks);
    call([&] { most_at_once(copy, p.blocks); });
    call([&] { return most_at_once(p.spans, p.blocks); });
}

#else

void judge_count(const Problem &p) {
    int most = 0, open = 0, tickets = 2 * p.blocks * (p.blocks + size(1));
    int *change = scratch<int>(tickets);
    for (int i = 0; i < p.blocks; i++) change[p.spans[i].begin.ticket]++, change[p.spans[i].end.ticket]--;
    for (int ticket = 0; ticket < tickets; ticket++) most = max(most, open += change[ticket]);
    expect_value("most_at_once's answer", returned<int>(), most,
                 "are the spans that you count all open at one moment?");
}

void judge() {
    Problem p;
    if (in_part("count")) return judge_count(p);
    expect_success();
    auto is_real = [&](Span span) {
        const unsigned long long minute_ns = 60000000000;
        return p.counter.before(0) <= span.begin.ticket && span.begin.ticket < span.end.ticket &&
               span.end.ticket < p.counter[0] && span.end.ns - span.begin.ns < minute_ns;
    };
    auto in_order = [](Stamp a, Stamp b) { return a.ticket <= b.ticket && a.ns <= b.ns; };
    for (int i = 0; i < p.n && !failed(); i++) {
        int b = i / p.threads, t = i % p.threads;
        Span block = p.block_spans[b], thread = p.thread_spans[i];
        expect(is_real(thread), text("block %d's thread %d left no span", b, t), "every thread must call work");
        expect(is_real(block), text("block_spans[%d] does not hold two stamps from this run, in order", b));
        expect(in_order(block.begin, thread.begin), text("block %d's span begins after its thread %d began", b, t),
               "what holds the threads back until the stamp is taken?");
        expect(in_order(thread.end, block.end), text("block %d's span ends before its thread %d ended", b, t),
               "how does the thread that takes the stamp know that the others are done?");
    }
    expect_parallel(p.thread_spans, p.n);
}

#endif

} // namespace checker
