#!/usr/bin/env bash
# usage: simulate.sh PROGRAM COMPARE [EMULATOR...]
# Runs a conformance program on the simulator, as written and optimised, and compares each run with the GPU's.
# It is built by hand, as simulator/README.md describes, because the runner never shows the optimised run.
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

# simulate PTX MODE: every program here is correct, so any finding is a false alarm.
simulate() {
    echo "$1:"
    local status=0
    WARPBOOK_SIM_PTX=$1 WARPBOOK_SIM_MODE=$2 WARPBOOK_SIM_FD=3 "${emulator[@]}" ./program >output 3>records || status=$?
    if grep '"finding"' records; then fail "the simulator reported a finding"; fi
    equals "$status" 0
    gzip -dc "$folder/recordings/$name.txt.gz" | "$compare" output || fail "the simulator and the GPU disagree"
}

simulate as-written.ptx check
simulate "$name.ptx" profile
