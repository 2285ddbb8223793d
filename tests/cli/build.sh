#!/usr/bin/env bash
# Compile errors, and what the cache does and does not reuse. The programs use no device.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"
need_nvcc
fake_gpu works

# An nvcc that notes each call, with a cache of its own.
real_nvcc=$(nvcc_path)
cat >nvcc <<END
#!/bin/sh
echo "\$*" >>"$scratch/calls"
if [ -n "\$STRANGE" ]; then case "\$*" in *--dryrun*) echo '#\$ newtool --unknown' >&2; exit 0 ;; esac; fi
exec "$real_nvcc" "\$@"
END
chmod +x nvcc
export CUDACXX=$scratch/nvcc WARPBOOK_CACHE="$scratch/a cache"

run() {
    : >calls
    expect "$1" warpbook run --device gpu --json "${@:2}"
}
compiled_nothing() { equals "$(<calls)" ""; }

mkdir "one dir" two common
echo '#define ANSWER 1' >common/answer.h
printf '#include <cstdio>\n#include "../common/answer.h"\nint main() {\n    int unused;\n    printf("%%d", ANSWER);\n}\n' >"one dir/a.cu"

# Two processes that need the same build share it.
warpbook run --device gpu "one dir/a.cu" >first.out 2>first.err &
warpbook run --device gpu "one dir/a.cu" >second.out 2>second.err
wait $!
equals "$(cat first.out second.out)" 11
equals "$(grep -c 'a\.cu' calls)" 1

# So does a copy elsewhere, as Windows saves it; findings name the copy.
sed 's/$/\r/' "one dir/a.cu" | iconv -t UTF-16 >two/a.cu
run 0 two/a.cu
compiled_nothing
json_is '.findings | map([.code, .file, .line, .excerpt])' '[["compile-warning","two/a.cu",4,"int unused;"]]'

# A changed header counts, and so it does when nvcc's steps are not the known ones.
echo '#define ANSWER 2' >common/answer.h
STRANGE=1 run 0 two/a.cu
json_is .stdout 2
contains "$(grep -v -e --dryrun calls)" a.cu
echo '#define ANSWER 1' >common/answer.h
run 0 two/a.cu
json_is .stdout 1
compiled_nothing

# Errors have the header's or the learner's line, and are remembered.
printf '\n__global__ void broken() { missing = 1; }\n' >two/broken.h
printf '#include "broken.h"\nint main() { return 0 }\n' >"two/\$(it's).cu"
run 1 "two/\$(it's).cu"
json_is '.findings | map([.code, .file, .line])' "[[\"compile-error\",\"two/broken.h\",2],[\"compile-error\",\"two/\$(it's).cu\",2]]"
run 1 "two/\$(it's).cu"
compiled_nothing

# A missing header is not remembered, since it may turn up.
printf '#include "late.h"\nint main() {\n    return helper(1);\n}\n' >late.cu
run 1 late.cu
json_is '.findings[0] | [.code, .line, .message]' '["compile-error",1,"late.h: No such file or directory"]'
echo '#error not yet' >late.h
run 1 late.cu
json_is '.findings[0].file' late.h
echo 'int helper(int);' >late.h
run 1 late.cu
# shellcheck disable=SC2016
json_is '.findings | map([.code, .file, .line, .message])' \
    '[["compile-error","late.cu",3,"`helper(int)` is declared and used, but never defined"]]'

run 1 late.cu --nvcc-flag --no-such-flag
contains "$(jq -r '.findings[0].message' <<<"$out")" "Unknown option"
printf '\177ELF\2\1\0\0' >binary.cu
run 1 binary.cu
contains "$out" "not a text file"
run 2 absent.cu
contains "$err" "cannot read absent.cu"

# Entries that have been damaged are built again.
find "$WARPBOOK_CACHE" -name program -exec truncate -s 0 {} +
run 0 two/a.cu
json_is .stdout 1
equals "$(ls "$WARPBOOK_CACHE/scratch")" ""
