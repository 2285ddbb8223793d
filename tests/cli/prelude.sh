#!/usr/bin/env bash
# What a build keeps from earlier ones, the preprocessed headers and nvcc's list of steps, is used and is never stale.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"
need_nvcc
need_simulator

# cuda_runtime.h includes <time.h>, so this one stands among the headers of every file.
mkdir system tools
header() { printf '#include_next <time.h>\n#undef ANSWER\n%s\n' "$1" >system/time.h; }
# A gcc that notes each call.
printf '#!/bin/sh\necho "$*" >>"%s/calls"\nexec "%s" "$@"\n' "$scratch" "$(command -v gcc)" >tools/gcc
chmod +x tools/gcc
export PATH=$scratch/tools:$PATH CPLUS_INCLUDE_PATH=$scratch/system WARPBOOK_CACHE=$scratch/cache

run() {
    : >calls
    expect "$1" warpbook run --device sim --json a.cu "${@:2}"
}
headers_read() { grep -c -e '-include cuda_runtime.h' calls || true; }
edit() { echo "// $1" >>a.cu; }

cat >a.cu <<'END'
#include <cstdio>
__global__ void show() { printf("%d ", ANSWER); }
int main() {
    show<<<1, 1>>>();
    cudaDeviceSynchronize();
    printf("%d %d", ANSWER, __LINE__);
}
END
header $'#ifdef __CUDA_ARCH__\n#define ANSWER 1\n#else\n#define ANSWER 2\n#endif'
run 0
json_is .stdout '1 2 6'

# An edit reads no headers, and nvcc does not ask gcc its version. The PTX names this build's folder, not the last's.
edit once
run 0
json_is .stdout '1 2 6'
equals "$(headers_read) $(grep -c tmpxft calls || true)" '0 0'
equals "$(find cache -name written.ptx -exec grep -oh -m 1 'warpbook-build-....../a.cu' {} + | sort -u | wc -l)" 2

# A changed header counts, though the file is the same. So does a flag.
header '#define ANSWER 50'
run 0
json_is .stdout '50 50 6'
header $'#if __cplusplus < 201700\n#define ANSWER 14\n#else\n#define ANSWER 17\n#endif'
run 0
run 0 --nvcc-flag -std=c++14
json_is .stdout '14 14 6'

# Of two builds that need a new prelude at once, one makes it, in a pass for the host and one for the device.
sed 's/show/other/' a.cu >b.cu
: >calls
warpbook run --device sim --json b.cu --nvcc-flag -std=c++20 >other.json &
expect 0 warpbook run --device sim --json a.cu --nvcc-flag -std=c++20
wait $!
json_is .stdout '17 17 6'
equals "$(jq -r .stdout other.json) $(headers_read)" '17 17 6 2'

# A header that turns up in a folder of the learner's counts too.
mkdir own
run 0 --nvcc-flag -Iown
printf '#include_next <time.h>\n#undef ANSWER\n#define ANSWER 3\n' >own/time.h
edit twice
run 0 --nvcc-flag -Iown
json_is .stdout '3 3 6'

# Damage is mended.
find cache -name device.h -exec truncate -s 0 {} +
edit thrice
run 0
json_is .stdout '17 17 6'
edit again
run 0
equals "$(headers_read)" 0

# The preprocessor's warnings, and those of gcc and ptxas, are plain nvcc's, in its order.
cp a.cu good.cu
cat >>a.cu <<'END'
#define ANSWER 4
__global__ void __launch_bounds__(1024, 64) crowded() {}
int *dangling() { int local = 0; return &local; }
END
WARPBOOK_PLAIN_NVCC=1 run 0
plain=$(jq -c .findings <<<"$out")
contains "$plain" redefined
run 0
json_is .findings "$plain"
cp good.cu a.cu

# Options in a file are read afresh, and the headers that were preprocessed with others are not used.
echo -std=c++17 >options
run 0 --nvcc-flag "--options-file=$scratch/options"
echo -std=c++14 >options
edit "for other options"
run 0 --nvcc-flag "--options-file=$scratch/options"
json_is .stdout '14 14 6'
for reason in "to make them again" "to use them"; do
    edit "$reason"
    run 0 --nvcc-flag "--options-file=$scratch/options"
done
equals "$(headers_read)" 0

# Headers that leave more than macros behind are read every time.
header $'#define ANSWER __COUNTER__\n#ifndef COUNTED\n#define COUNTED\nenum { counted = __COUNTER__ };\n#endif'
run 0
json_is .stdout '1 2 6'
