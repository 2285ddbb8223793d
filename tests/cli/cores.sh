#!/usr/bin/env bash
# Checks that run side by side share the cores, and no verdict depends on the threads or on the machine's memory.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/grading.sh
source "$root/tests/grading.sh"
prepare_grading

# after STATEMENTS: the right answer, which does those first. `alone` is whether its simulator has one thread.
after() {
    sed "1i #include <cstdlib>\n#include <thread>
        /^cudaError_t twice/a bool alone = atoi(getenv(\"WARPBOOK_SIM_THREADS\")) == 1; $1" right.cu
}
check() { warpbook check twice --course course --device sim --json --file "$@"; }

after 'size_t total; cudaMemGetInfo(0, &total); if (!alone || total >> 20 != 2048) abort();' >needs-one.cu
WARPBOOK_SIM_THREADS=1 expect 1 check needs-one.cu
put needs-one.cu class/ann/twice.cu
WARPBOOK_SIM_MEMORY=1000 expect 0 warpbook grade class --db marks.db --course course --exercise twice --device sim --jobs 2
marks marks.db
scores_are ann=10

# Only a run on one thread fails a learner for processor time.
after 'if (!alone) std::thread([] { for (volatile bool on = true; on;) {} }).join();' >wasteful.cu
expect 0 check wasteful.cu --time-limit 2
after 'std::thread([] { for (volatile bool on = true; on;) {} }).join();' >endless.cu
expect 1 check endless.cu --time-limit 1
json_is '[.verdict, .findings[0].code]' '["fail","timeout"]'

cp needs-one.cu course/solutions/01-basics/twice.cu
expect 0 warpbook author verify twice --course course --device sim --jobs 2
