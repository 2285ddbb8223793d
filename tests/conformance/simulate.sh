#!/usr/bin/env bash
# usage: simulate.sh PROGRAM COMPARE [EMULATOR...]
# Runs a conformance program on the simulator, as written and optimised, and compares each run with the GPU's.
# It is built by hand, as simulator/README.md describes, because the runner never shows the optimised run.
# With VARIANT=sanitized or VARIANT=untidied, that build of the library must then print exactly the same.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"
need_nvcc

name=$1 compare=$2 emulator=("${@:3}")
nvcc=$(nvcc_path)
folder=$root/tests/conformance
# nvcc splits a linker's option at spaces, which the checkout's path may have.
ln -s "$(dirname "$WARPBOOK")" build

"$nvcc" -std=c++17 -arch=compute_80 -lineinfo -ptx -Xcicc -O0 -o as-written.ptx "$folder/programs/$name.cu"
"$nvcc" -std=c++17 -arch=compute_80 -lineinfo --keep -cudart none --no-device-link -o program \
    "$folder/programs/$name.cu" "$root/simulator/toolkit/properties.c" -Lbuild -lwarpbook-sim -Xlinker -rpath=build

WARPBOOK_SIM_FOREIGN=$(dirname "$(dirname "$nvcc")")
export WARPBOOK_SIM_FOREIGN

# simulate PTX MODE [PREFIX...]: every program here is correct, so any finding that would be shown is a false alarm.
simulate() {
    echo "$1:"
    local status=0
    WARPBOOK_SIM_PTX=$1 WARPBOOK_SIM_MODE=$2 WARPBOOK_SIM_FD=3 "${@:3}" ./program >output 3>records || status=$?
    if grep '"finding"' records | grep -v '"only_if_failed":true'; then fail "the simulator reported a finding"; fi
    equals "$status" 0
    gzip -dc "$folder/recordings/$name.txt.gz" | "$compare" output || fail "the simulator and the GPU disagree"
}

# simulate_variant PTX MODE
simulate_variant() {
    local library=build/tests/conformance/$VARIANT/libwarpbook-sim.so sanitizer
    [[ -e $library ]] || fail "$library is not built"
    # ASan must be loaded first, so that its malloc is used in place of the runtime's. The runtime keeps the signals.
    sanitizer=$(ldd "$library" | awk '/asan/ { print $3 }')
    [[ $VARIANT != sanitized || $sanitizer ]] || skip "this compiler has no shared ASan runtime"
    mv output ordinary-output
    simulate "$@" env LD_PRELOAD="$sanitizer $library" ASAN_OPTIONS=handle_segv=0:use_sigaltstack=0 \
        UBSAN_OPTIONS=print_stacktrace=1
    cmp ordinary-output output || fail "the $VARIANT simulator prints something else"
}

simulate as-written.ptx check "${emulator[@]}"
# Only in tidied code can the decoder follow a value through a local struct. Without that, the race check does not see
# that the first load of bfloat16's atomicAdd is checked by a compare-and-swap.
mode=check
[[ ${VARIANT:-} != untidied || $name != cooperation ]] || mode=plain
[[ -z ${VARIANT:-} ]] || simulate_variant as-written.ptx "$mode"
simulate "$name.ptx" profile "${emulator[@]}"
[[ -z ${VARIANT:-} ]] || simulate_variant "$name.ptx" profile
