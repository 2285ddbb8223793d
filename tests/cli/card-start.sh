#!/usr/bin/env bash
# On a card, the judge starts beside the driver, and the driver asks for one queue, wherever that can change nothing.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"
need_nvcc
need_simulator
fake_gpu works

# An nvcc that links the card's programs with the simulator, behind a script that notes how each is started.
cat >start <<'END'
#!/bin/bash
program=$1
export WARPBOOK_SIM_PTX=$2
shift 2
case $1 in
judge*) echo "$1" >>"$STARTS" ;;
[0-9]*) echo "driver ${CUDA_DEVICE_MAX_CONNECTIONS:-default}" >>"$STARTS" ;;
esac
if [[ $1 == judge-later && $EARLY_JUDGE_FAILS ]]; then exit 71; fi
exec "$program" "$@"
END
ln -s "$(dirname "$WARPBOOK")" library # nvcc splits a path that has a space
cat >nvcc <<END
#!/bin/bash
[[ \$1 == object0.o && \$* != *'--cudart none'* ]] || exec "$(nvcc_path)" "\$@"
[[ \$* != *--dryrun* ]] || exit 0
library=$scratch/library program=\$(mktemp "$scratch/program-XXXXXX")
properties=\$(grep -l properties.c "$scratch/cache/entries"/*/unit.o | head -n 1)
"$(nvcc_path)" "\${@:1:\$#-2}" "\$properties" --cudart none -L"\$library" -lwarpbook-sim -Xlinker -rpath="\$library" -o "\$program" || exit
printf '#!/bin/sh\nexec "$scratch/start" "%s" "%s" "\$@"\n' "\$program" "\$(dirname "\$(readlink object0.o)")/optimised.ptx" >program
chmod +x program
END
chmod +x start nvcc
export CUDACXX=$scratch/nvcc WARPBOOK_CACHE=$scratch/cache STARTS=$scratch/starts
warpbook init workspace >/dev/null
cd workspace

# check STATUS VERDICTS STARTS
check() {
    : >"$STARTS"
    expect "$1" warpbook check vector-add --json
    json_is '[.runs[].verdict] | join(" ")' "$2"
    equals "$(sort -u "$STARTS" | paste -sd,)" "$3"
}

check 1 "fail fail" "driver 1,judge-later"
cp "$root"/solutions/*/vector-add.cu work/
check 0 "pass pass" "driver 1,judge-later"
EARLY_JUDGE_FAILS=1 check 0 "pass pass" "driver 1,judge,judge-later"
CUDA_DEVICE_MAX_CONNECTIONS=4 check 0 "pass pass" "driver 4,judge-later"

echo 'void ask(size_t *free, size_t *all) { cudaMemGetInfo(free, all); }' >>work/vector-add.cu
check 0 "pass pass" "driver 1,judge"
echo 'void more(cudaStream_t *stream) { cudaStreamCreate(stream); }' >>work/vector-add.cu
check 0 "pass pass" "driver default,judge"
