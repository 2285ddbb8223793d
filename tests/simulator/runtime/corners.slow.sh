#!/usr/bin/env bash
# The h100 model prints what these programs printed on an H100 (CUDA 13.0), wherever CUDA defines the result.
# corners/undefined.txt has the start of each other line that differs, and the reason.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../../lib.sh"
need_nvcc

here=$root/tests/simulator/runtime/corners
grep -v '^#' "$here/undefined.txt" | grep . >undefined

for program in "$here"/*.cu; do
    # It names types that CUDA 13 brought.
    [[ $program == */api_args.cu && $(nvcc --version) == *"release 12."* ]] && continue
    # The programs make mistakes on purpose, so only their output counts.
    warpbook run --device sim --sim-gpu h100 "$program" >printed 2>findings || true
    diff -u <(grep -vFf undefined "${program%.cu}.out") <(grep -vFf undefined printed) ||
        fail "${program##*/} differs from the GPU"$'\n'"$(tail -n 20 findings)"
done
