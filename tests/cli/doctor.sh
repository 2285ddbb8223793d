#!/usr/bin/env bash
# doctor names the cause and the remedy for each thing that can be wrong with a toolkit or a card.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"

detail() { jq -r ".checks[] | select(.name == \"$1\") | .status + \": \" + .detail" <<<"$out"; }

# fake_nvcc NAME VERSION WORDS: compiling fails with these words.
fake_nvcc() {
    cat >"$1" <<END
#!/bin/sh
case \$1 in
--version) echo "Cuda compilation tools, release ${2%.*}, V$2" ;;
--list-gpu-code) echo sm_75; echo sm_80 ;;
*) echo '$3' >&2; exit 1 ;;
esac
END
    chmod +x "$1"
}

CUDACXX=$scratch/absent expect 3 warpbook doctor --json
contains "$(detail toolkit)" "problem: CUDACXX is '$scratch/absent', which is not a program"
json_is .ready false

contains "$(detail workspace)" "absent"
contains "$(detail course)" "exercises in $root"

cp -r "$root/tests/fixtures/course" course
warpbook init mine --course course >/dev/null
CUDACXX=$scratch/absent expect 3 warpbook doctor --json --workspace mine
equals "$(detail workspace), $(detail course)" "ok: $scratch/mine, ok: 1 exercise in $scratch/course"
mv course moved
CUDACXX=$scratch/absent expect 3 warpbook doctor --json --workspace mine
contains "$(detail workspace)" "problem: this workspace's course, $scratch/course, is gone"

fake_nvcc old 11.8.89 ''
CUDACXX=$scratch/old expect 3 warpbook doctor --json
contains "$(detail toolkit)" "CUDA 11.8.89, which is too old: 12.0 is the first that serves; unset CUDACXX, and run \`warpbook setup\`"

fake_nvcc picky 12.0.76 '/cuda/include/crt/host_config.h:132:2: error: #error -- unsupported GNU version! gcc versions later than 12 are not supported!'
CUDACXX=$scratch/picky expect 3 warpbook doctor --json
contains "$(detail compiler)" "problem: CUDA 12.0.76 has no host compiler that it supports"
contains "$(detail compiler)" "gcc versions later than 12"

# The same is never the learner's failure.
fake_gpu works
echo 'int main() {}' >empty.cu
CUDACXX=$scratch/picky expect 3 warpbook run empty.cu --json
json_is '[.verdict, .findings[0].code]' '["error","no-toolchain"]'
CUDACXX=$scratch/absent expect 3 warpbook run empty.cu --json
json_is '[.verdict, .findings[0].code]' '["error","no-toolchain"]'

need_nvcc
expect 0 warpbook doctor --json
for name in compiler rdc libraries; do contains "$(detail $name)" "ok: "; done
contains "$(detail gpu)" "ok: Test Card (sm_90) ran a test kernel"

card_is() {
    fake_gpu "$1"
    out=$(warpbook doctor --json) || true
    contains "$(detail gpu)" "problem: $2"
    expect 3 warpbook run empty.cu --device gpu
    contains "$err" "error[no-device]: $2"
}
card_is '{"status": "cudaErrorInsufficientDriver", "driver": 0}' "NVIDIA's driver library, libcuda.so.1, cannot be loaded"
card_is '{"status": "cudaErrorInsufficientDriver", "driver": 11040}' "the driver supports CUDA up to 11.4, which is older"
card_is '{"status": "cudaErrorNoKernelImageForDevice", "driver": 13000, "name": "Old Card", "architecture": 35}' \
    "the Old Card (sm_35) is too old for CUDA"
card_is '{"status": "cudaErrorDevicesUnavailable", "driver": 13000}' "the GPU is busy"
CUDA_VISIBLE_DEVICES=7 card_is '{"status": "cudaErrorNoDevice", "driver": 13000}' "the driver shows no GPU, and CUDA_VISIBLE_DEVICES is '7'"
card_is 'nonsense' "a test kernel gave no answer"
