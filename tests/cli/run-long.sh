#!/usr/bin/env bash
# run, with no terminal: limits, Ctrl-C, the card's memory, --no-checks, and what the report says went unchecked.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"
need_nvcc
need_simulator
cp "$root/tests/fixtures/long.cu" .
sim() { expect "$1" warpbook run long.cu --device sim --json "${@:2}"; }
outcome='[.verdict, [.findings[].code], [.unchecked[].cause]]'

sim 0 -- nothing
json_is "$outcome" '["pass",[],[]]'
sim 1 -- bug
json_is '.findings[0] | [.message[:14], .at_least]' '["1 thread wrote",false]'

# What was still at work could not be checked, unless it had gone wrong already.
sim 3 --time-limit 2 -- work
json_is "$outcome" '["error",["timeout"],["limit"]]'
equals "$err" ""
contains "$out" "limit of 2 s"
contains "$out" "Raise --time-limit"
contains "$out" "of 1048576 blocks"
lacks "$out" "ever become false"
WARPBOOK_SIM_STEPS=100000 sim 3 -- work
contains "$out" "limit of 100000 warp instructions"
contains "$out" "Raise WARPBOOK_SIM_STEPS"
WARPBOOK_SIM_STEPS=100000 sim 1 -- bug,work
json_is "$outcome" '["fail",["out-of-bounds","timeout"],["limit"]]'
json_is '.findings[0].at_least' true
expect 3 warpbook run long.cu --device sim --time-limit 1 -- host
contains "$err" "the host was at this line when the run reached its limit of 1 s"
contains "$err" "not checked: what the program would have done"
contains "$err" "could not check"

# What is shown never to end fails, with no limit reached.
sim 1 --time-limit 3600 -- deadlock
json_is "$outcome" '["fail",["deadlock"],[]]'
sim 1 --time-limit 3600 -- endless
json_is "$outcome" '["fail",["timeout"],[]]'

# After SIGINT comes the report, and then the status that a shell expects.
env --default-signal=INT "$WARPBOOK" run long.cu --device sim --report report.json -- announce,host 2>errors &
wait_until grep -q begun errors
kill -INT $!
expect 130 wait $!
out=$(<report.json)
json_is "$outcome" '["error",["interrupted"],["interrupted"]]'

# The card has three quarters of the machine's memory, unless it is told otherwise.
sim 0 -- memory
mib=$(jq -r .stdout <<<"$out")
physical=$(awk '$1 == "MemTotal:" { print int($2 / 1024) }' /proc/meminfo)
((mib > 0 && mib != 2048 && mib <= physical * 3 / 4)) || fail "the card has $mib MiB of the machine's $physical"
WARPBOOK_SIM_MEMORY=$((100 << 20)) sim 0 -- memory
json_is .stdout 100

sim 0 --nvcc-flag -Xcompiler=-fno-sanitize=all -- nothing
json_is "$outcome" '["pass",[],["host"]]'

export WARPBOOK_CACHE=$scratch/cache
sim 0 --no-checks -- bug
json_is "$outcome" '["pass",[],["no-checks"]]'
equals "$(grep -rls overrun cache --include=written.ptx)" ""
objects=$(grep -rls overrun cache --include=unit.o)
[[ -n $objects ]] || fail "the cache has no object"
lacks "$(xargs nm <<<"$objects")" __tsan_
expect 0 warpbook run long.cu --device sim --no-checks -- bug
contains "$err" "not checked: races"
sim 1 --no-checks -- deadlock
sim 3 --no-checks --time-limit 1 -- work
json_is "$outcome" '["error",["timeout"],["no-checks","limit"]]'
contains "$out" "limit of 1 s"
expect 2 warpbook run long.cu --no-checks --picture
expect 2 warpbook run long.cu --no-checks --sanitize
expect 2 warpbook check --no-checks
contains "$err" --no-checks
expect 2 warpbook grade . --db marks.db --no-checks
contains "$err" --no-checks
