#!/usr/bin/env bash
# A machine that runs out of memory fails nobody and passes nobody, and warpbook's own limits still hold.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/grading.sh
source "$root/tests/grading.sh"
prepare_grading

within() { (ulimit -v $(($1 * 1024)) && "${@:2}"); }
is_ours() {
    json_is '[.verdict, ([.findings[] | select(.severity == "error").code] | unique)]' "[\"error\",[\"$1\"]]"
    contains "$out" "out of memory"
    contains "$out" "ulimit -v"
}

cat >asks.cu <<'END'
#include <csignal>
#include <cstdlib>
#include <string>
int main(int, char **words) {
    std::string kind = words[1];
    size_t bytes = atol(words[2]) << 20;
    void *volatile host = &bytes;
    void *memory;
    if (kind == "device") return cudaMalloc(&memory, bytes);
    if (kind == "managed") return cudaMallocManaged(&memory, bytes);
    if (kind == "malloc") host = malloc(bytes);
    if (kind == "new") host = new char[bytes];
    while (kind == "leak" && host) host = malloc(bytes);
    if (kind == "killed") raise(SIGKILL);
    return !host;
}
END
asks() { warpbook run asks.cu --device sim --json -- "$@"; }
expect 0 asks device 1
for kind in device managed malloc new; do
    expect 0 within 600 asks $kind 1
    for mib in 400 700; do
        [[ $kind == device || $kind == managed || $mib == 700 ]] || continue
        expect 3 within 600 asks $kind $mib
        is_ours checker-error
    done
done
expect 3 asks killed 0
is_ours checker-error

# No card has a terabyte, and we allow no program that much.
expect 1 within 600 asks device 1000000
json_is '[.findings[].code]' '["api-error"]'
expect 1 within 600 asks new 1000000
json_is '[.findings[].code]' '["crash"]'
# Nor in many small parts.
expect 1 within "$(awk '$1 == "MemTotal:" { print int($2 / 1024) + 12000 }' /proc/meminfo)" asks leak 256

# The compiler's failure is not kept for when there is memory again.
printf '#include <thrust/sort.h>\nint main() {} // %s\n' "$scratch" >fresh.cu
expect 3 within 100 warpbook run fresh.cu --device sim --json
is_ours no-toolchain
expect 0 warpbook run fresh.cu --device sim

# answer STUDENT STATEMENT: the right answer, which does that first.
answer() {
    mkdir -p "class/$1"
    sed "1i #include <csignal>\n#include <cstdlib>\n#include <cstring>
        /^cudaError_t twice/a $2" right.cu >"class/$1/twice.cu"
}
answer early 'raise(SIGKILL);'
answer greedy 'for (;;) { char *volatile more = (char *)malloc(1 << 20); memset(more, 1, 1 << 20); }'
answer late 'atexit([] { raise(SIGKILL); });'
for student in early late; do
    expect 3 warpbook check twice --course course --file class/$student/twice.cu --device sim --json
    is_ours checker-error
done
printf '[assignment]\ndevice = sim\nmemory-limit = 200\n' >small.ini
warpbook grade class --db marks.db --course course --exercise twice --assignment small.ini >grade.log 2>&1 || true
equals "$(sqlite3 marks.db "SELECT verdict, review, substr(summary, 1, 13) FROM results ORDER BY 1" | xargs)" \
    "error|1|checker-error error|1|checker-error fail|0|resource-limi"
