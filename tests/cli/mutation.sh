#!/usr/bin/env bash
# author verify --mutate: a strong checker leaves no survivor, a weak one's is listed, and an author can accept it.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/fixture.sh
source "$root/tests/fixture.sh"

make_course
cd course
mutate() { warpbook author verify --mutate --seed 1 "$@"; }

expect 2 warpbook author verify --sample 3
expect 2 mutate --device gpu
expect 0 mutate --sample 0
contains "$out" "0 of 12 mutants"

need_nvcc
need_simulator

# Only a checker that asks for the wait notices that it is gone.
expect 1 mutate twice --json
json_is '[.mutants[] | .kind + " " + .status]' '["guard caught","bound caught","bound caught","wait survived"]'
sed -i 's/expect_success();/& expect_finished();/' kernels/01-basics/*.cu
expect 0 mutate twice --json
contains "$(jq -r '.mutants[0].finding' <<<"$out")" "out-of-bounds: "

# With whole blocks only, neither the guard nor the rounding matters.
sed -i 's/Case("33 elements", 33)/Case("32 elements", 32)/' kernels/01-basics/twice.cu
guard='fill: if (i < n) out[i] = 2 * i; => if (true) out[i] = 2 * i;'
expect 1 mutate twice
contains "$out" "survived $PWD/solutions/01-basics/twice.cu:5 (guard, seed 1)"$'\n'"    $guard"
contains "$out" "1 caught, 3 survived"

# The output's own lines are the records, and they outlast a move.
mkdir -p attempts/twice
grep '^    ' <<<"$out" >records
cp records attempts/twice/survivors.txt
expect 1 mutate twice
contains "$err" "survivors.txt:1: say why"
{ echo "// Sizes are whole blocks." && cat records && echo "fill: gone; => ;"; } >attempts/twice/survivors.txt
sed -i '1i // A new first line.' solutions/01-basics/twice.cu
expect 0 mutate twice --json
json_is '[.counts.accepted, .mutants[0].line, .mutants[0].reason]' '[3,6,"Sizes are whole blocks."]'
json_is '.stale[] | [.line, .why]' '[5,"the solution has no such mutant"]'

# A seed chooses the same sample each time. A record is stale once the checker catches its mutant.
cp kernels/01-basics/{again,twice}.cu
expect 0 mutate twice --sample 1 --json
json_is '[.counts.total, .counts.caught, (.stale | length)]' '[4,1,2]'
json_is '.stale[0].why' "this mutant was caught"
first=$out
expect 0 mutate twice --sample 1 --json
equals "$out" "$first"

# A mutant that hangs is caught, and one that does not compile is not.
cat >solutions/01-basics/again.cu <<'END'
__global__ void fill(int *out, int n) {
    int *end = out + n;
    for (unsigned left = 1; left > 0; left /= 2) out[threadIdx.x] = 2 * threadIdx.x;
    (void)(end - out);
}

cudaError_t twice(int *out, int n) {
    fill<<<1, n>>>(out, n);
    return cudaDeviceSynchronize();
}

int main() {}
END
expect 1 mutate again --json
json_is '[.mutants[].status]' '["survived","caught","uncompiled","caught"]'
[[ $(jq -r '.mutants[1].finding' <<<"$out") =~ ^(timeout|deadlock): ]] || fail "it did not hang: $out"

# Mutants of a solution that fails would all seem caught.
sed -i 's/2 \* i;/3 * i;/' solutions/02-further/last.cu
expect 3 mutate last
contains "$out" "the solution does not pass: wrong-result"
contains "$out" "0 caught, 0 survived, 0 accepted, 0 did not compile, 4 could not be checked"
