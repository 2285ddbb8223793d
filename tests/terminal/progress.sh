#!/usr/bin/env bash
# run at a terminal: the line of progress, findings as they arise, Ctrl-C, and a program that uses the terminal itself.
# shellcheck source=tests/tmux.sh
source "$(dirname "$0")/../tmux.sh"
need_nvcc
need_simulator
cp "$root/tests/fixtures/long.cu" .
open_terminal 110 40
start() {
    enter clear
    see_no status=
    enter "warpbook run long.cu --device sim $*"
}
ends_with() {
    wait_until at_prompt
    enter 'echo status=$?'
    see "status=$1"
}
shows_line() { screen | grep -qE "$1"; }
see_line() { eventually shows_line "$1" || fail "no line matches '$1':"$'\n'"$(screen)"; }

start -- bug,work
see_line '^found error\[out-of-bounds\]: .*1 thread wrote'
see '--> long.cu:10'
see_line '^\[[0-9]+ s\] launch 2, .work.: [0-9]+ of 1048576 blocks, about [0-9]+ (s|min|h) left$'
equals "$(screen | grep -c 1048576)" 1
press C-c
see 'error[interrupted]: the device was still at work here when the run was stopped with Ctrl-C'
see_line '^error\[out-of-bounds\]: 1 thread wrote'
see 'not checked: what the program would have done'
see_line '^failed'
ends_with 130
lacks "$(screen)" ' left'

# The line follows what the program has printed, and leaves nothing behind.
start -- announce,repeat
see_line '^begun \[[0-9]+ s\] launch [0-9]+, .work.: [0-2] of 2 blocks$'
touch go
see_line '^begun and ended$'
ends_with 0
lacks "$(screen)" blocks

# A run that was stopped does not go on to the card.
fake_gpu works
enter clear
enter "WARPBOOK_GPU_PROBE=$WARPBOOK_GPU_PROBE warpbook run long.cu -- work"
see 'of 1048576 blocks'
press C-c
see 'the GPU was left out, because the run was stopped'
see_line '^could not check'
ends_with 130

# Nothing of it gets into stdout.
start '--json -- bug,work >report.json'
see 'of 1048576 blocks'
press C-c
ends_with 130
lacks "$(screen)" found
out=$(<report.json)
json_is '[.verdict, [.findings[].code], .stderr]' '["fail",["out-of-bounds","interrupted"],""]'

start -- terminal
see '110 columns; press a key'
press x
see 'got x'
ends_with 0

start --time-limit 1 -- work
see 'could not check'
ends_with 3
