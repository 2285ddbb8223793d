#!/usr/bin/env bash
# simulator: `warpbook run` on everyday programs, with all checks on and on one core, beside a build of release 0.1.0.
# It needs the checkout's history. Then the same at ten times the work, and the memory that long runs take.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../../tests/lib.sh"
# shellcheck source=bench/lib.sh
source "$root/bench/lib.sh"
export WARPBOOK_SIM_THREADS=1

mkdir release
git -C "$root" archive c2fc9c4204652f3d7c45e6137e4ca5a07a4ab3c1 | tar -x -C release
cmake -S release -B release/build -G Ninja >/dev/null
cmake --build release/build --target warpbook >/dev/null

# everyday RUNS KIND SIZE
everyday() { simulate "$1" everyday.cu "${@:2}"; }
released() { WARPBOOK=release/build/warpbook WARPBOOK_CACHE=$scratch/release/cache everyday "$@"; }

while read -r kind size larger work; do
    # In turns, so that a busy spell of the machine slows both.
    for _ in $(seq 10); do
        released 1 "$kind" "$size" >>"$kind.before"
        everyday 1 "$kind" "$size" >>"$kind.now"
    done
    large=$(everyday 3 "$kind" "$larger")
    echo "$kind $size $(least "$kind.before") $(least "$kind.now") $large $work"
done >results <<'SIZES'
add 8388608 83886080 10
sum 8388608 83886080 10
direct 384 832 10.2
tiled 512 1104 10.0
waves 1048576 10485760 10
SIZES
awk '{
    printf "%-6s %7d: %.2f s, and %.2f s in the release, %.1f times as long; %.1f times the work takes %.1f times the time and %.1f the memory\n",
        $1, $2, $6, $3, $3 / $6, $12, $9 / $6, $11 / $8
    sum += log($3 / $6)
} END { printf "geometric mean: %.1f times as long\n", exp(sum / NR) }' results

# The program has three buffers on the card and one on the host, each of 4 bytes an element.
awk '$1 == "add" {
    printf "memory for each byte on the card, its own included: %.2f\n", (($11 - $8) * 1024 / ($2 * ($12 - 1)) - 4) / 12 }' results

sum=$(everyday 5 sum 1048576) racy=$(everyday 5 racy 1048576)
awk '{ printf "a million racing threads: %.2f s, %.1f times as long as the sum\n", $4, $4 / $1 }' <<<"$sum $racy"

for run in "launch 30000" "launch 300000" "allocate 1000" "allocate 10000"; do
    figures=$(everyday 2 "${run% *}" "${run#* }")
    awk '{ printf "%s %d: %.2f s, %.0f MiB\n", $1, $2, $3, $5 / 1024 }' <<<"$run $figures"
done

once=$(simulate 3 repeat.cu 1) often=$(simulate 3 repeat.cu 100)
awk '{ printf "one launch %.2f s, and a hundred of it %.2f s\n", $1, $4 }' <<<"$once $often"
