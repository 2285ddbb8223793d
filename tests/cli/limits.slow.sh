#!/usr/bin/env bash
# The table "Limits" in docs/commands.md: what people really bring fits, and past a limit comes its name and a remedy.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/grading.sh
source "$root/tests/grading.sh"
prepare_grading

cat >large.cu <<'END'
#include <cstdio>
#include <cstdlib>
#include <cstring>

int main(int, char **words) {
    size_t bytes = size_t(atoi(words[2])) << 20;
    void *memory;
    if (!strcmp(words[1], "allocate")) return cudaMalloc(&memory, bytes) || cudaFree(memory);
    if (!strcmp(words[1], "try")) return cudaMalloc(&memory, bytes) != cudaErrorMemoryAllocation;
    for (size_t line = 0; line < bytes / 64; line++) printf("%063zu\n", line);
}
END
large() { warpbook run large.cu --device sim -- "$@"; }
count_output() { large "$@" | wc -c; }
expect 0 count_output print 50
equals "$out" $((50 << 20))
expect 1 count_output print 129
contains "$err" "printed more than 128 MiB"
contains "$err" "have the program write a file"

# What fits a real card and not the simulated one is no failure of the learner's.
export WARPBOOK_SIM_MEMORY=$((2 << 30))
expect 0 large allocate 1024
expect 3 large allocate 2049
contains "$err" "error[unsupported]: the program needs more than the simulated GPU's 2048 MiB"
contains "$err" WARPBOOK_SIM_MEMORY
WARPBOOK_SIM_MEMORY=$((3 << 30)) expect 0 large allocate 2049
WARPBOOK_SIM_MEMORY=$((5 << 30)) expect 0 large allocate 4097
expect 0 large try 2049
unset WARPBOOK_SIM_MEMORY
expect 1 large allocate 1000000

# Managed memory is no file, whatever a check allows those.
sed 's|^cudaError_t twice.*|&\n    void *spare;\n    if (cudaMallocManaged(\&spare, 300 << 20) \|\| cudaFree(spare)) return cudaErrorUnknown;|' right.cu >roomy.cu
grep -q spare roomy.cu
expect 0 warpbook check --file roomy.cu twice --course course --device sim

padded() { head -c "$1" <(cat right.cu && yes '// a line of padding') >"$2"; }
padded $((4 << 20)) longest.cu
expect 0 warpbook check --file longest.cu twice --course course --device sim
padded $(((4 << 20) + 1)) too-long.cu
expect 1 warpbook check --file too-long.cu twice --course course --device sim
contains "$out" "larger than the limit of 4 MiB"
warpbook init mine --course course >/dev/null
cp too-long.cu mine/work/twice.cu
for command in check reset; do
    expect 3 warpbook $command twice --workspace mine
    contains "$err" "larger than the limit of 4 MiB"
done
cmp too-long.cu mine/work/twice.cu

# A Canvas download of 300 students, each with a report and a build folder, and one with a 100 MiB video as well.
zip_of() { (cd "$2" && cmake -E tar cf "$scratch/$1" --format=zip .); }
mkdir -p project/build/CMakeFiles canvas
cp right.cu project/twice.cu
head -c 1M /dev/urandom >project/report.pdf
head -c 5M /dev/zero >project/build/twice
touch project/build/CMakeFiles/{1..300}.o
zip_of project.zip project
for id in {1..299}; do ln project.zip "canvas/student_${id}_${id}_project.zip"; done
head -c 100M /dev/urandom >project/demo.mp4
zip_of canvas/student_300_300_project.zip project
tar -cf submissions.tar --hard-dereference -C canvas .
expect 0 warpbook grade submissions.tar --db canvas.db --course course --device sim
marks canvas.db
json_is '[(.students | length), ([.students[].score] | unique)]' '[300,[10]]'
rm -r submissions.tar canvas project

mkdir -p class/{fine,large,many,sources,deep,deepest} packing/{many,sources}
cp right.cu class/fine/twice.cu
truncate -s 2049M packing/data.bin && tar -cSf class/large/work.tar -C packing data.bin
touch packing/many/f && head -n 100001 <(yes f) >names
tar -czf class/many/work.tgz -C packing/many --hard-dereference -T names
truncate -s 4M packing/sources/{1..20}.cu && tar -czf class/sources/work.tgz -C packing sources
cp right.cu twice.cu && tar -cf 1.tar twice.cu
for depth in 2 3 4 5 6; do tar -cf $depth.tar $((depth - 1)).tar; done
cp 5.tar class/deepest && cp 6.tar class/deep
mkdir class/video && truncate -s 513M class/video/work.zip
tar -cSf class.tar class
expect 3 warpbook grade class.tar --db limits.db --course course --device sim
marks limits.db
scores_are "deep=null deepest=10 fine=10 large=null many=null sources=null video=null"
refused() {
    local cause
    cause=$(jq -r --arg id "$1" '.notices[] | select(.student == $id) | .cause' <<<"$out")
    contains "$cause" "limit of $2"
    contains "$cause" "grade them with --student"
}
refused large "2048 MiB"
refused many "100000 files"
refused sources "64 MiB"
refused deep "5 archives"
refused video "512 MiB"
