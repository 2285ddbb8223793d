#!/usr/bin/env bash
# oclgrind: the processor time of one matrix product, with all checks on, here and under that simulator of OpenCL.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../../tests/lib.sh"
# shellcheck source=bench/lib.sh
source "$root/bench/lib.sh"

ours=$(WARPBOOK_SIM_THREADS=1 simulate 5 matmul.cu)
cp "$root"/bench/kernels/matmul.{cl,sim} .
/usr/bin/time -o peer -f '%U %S' oclgrind-kernel --data-races --uninitialized matmul.sim >output
awk '{ printf "matrix product, 256 x 256: %.2f s; Oclgrind %.0f s, which is %.0f times as long\n", $1, $4 + $5, ($4 + $5) / $1 }' \
    <<<"$ours $(<peer)"
