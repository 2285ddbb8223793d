#!/usr/bin/env bash
# Whatever a path holds, a check works, or says which path is at fault and what to do. It never blames the learner.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/fixture.sh
source "$root/tests/fixture.sh"
need_nvcc
need_simulator

harmless="DOMAIN\\user \$x 'é',;:#"
# shellcheck disable=SC2016 # nothing is to expand these
unfit=('a"b' 'a`b' $'a\nb' 'a$(b' 'a${b')
worst=$harmless$(printf %s "${unfit[@]}")

cat >overrun.cu <<'END'
__global__ void write(int *out) { out[1] = 1; }
int main() { int *out; cudaMalloc(&out, sizeof *out); write<<<1, 1>>>(out); cudaFree(out); }
END
finds_the_overrun() {
    expect 1 "${1:-warpbook}" run overrun.cu --device sim --json
    json_is '.findings[0] | [.code, .file, .line]' '["out-of-bounds","overrun.cu",1]'
}
is_refused() {
    json_is '[.verdict, .findings[].code]' '["error","no-toolchain"]'
    contains "$out" "$1"
}

WARPBOOK_CACHE=$scratch/$harmless finds_the_overrun
mkdir temporary
for name in "${unfit[@]}"; do
    WARPBOOK_CACHE=$scratch/$name expect 3 warpbook run overrun.cu --device sim --json
    is_refused "set WARPBOOK_CACHE"
    TMPDIR=$scratch/temporary XDG_CACHE_HOME=$scratch/$name finds_the_overrun
    TMPDIR=$scratch/temporary XDG_CACHE_HOME='' HOME=$scratch/$name finds_the_overrun
done
ln -s "${unfit[0]}" link
WARPBOOK_CACHE=$scratch/link/new expect 3 warpbook run overrun.cu --device sim --json
is_refused "a double quote"

# The workspace, its course and TMPDIR may be anywhere.
mkdir "$worst"
cd "$worst"
make_workspace
cp course/solutions/01-basics/twice.cu work/twice.cu
TMPDIR=$PWD expect 0 warpbook check twice --device sim
expect 3 warpbook run work/twice.cu --nvcc-flag -Icourse --device sim --json
is_refused "Move those files"
cd ..

install_in() { mkdir -p "$1" && cp "$WARPBOOK" "$(dirname "$WARPBOOK")"/{libwarpbook-sim.so,data-folder} "$1"; }
install_in "${worst//[:;]/}"
finds_the_overrun "$scratch/${worst//[:;]/}/warpbook"
install_in a:b
expect 3 a:b/warpbook run overrun.cu --device sim --json
is_refused "Move warpbook"
