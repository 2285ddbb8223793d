#!/usr/bin/env bash
# At a terminal, run outlasts the minute that it gets elsewhere.
# shellcheck source=tests/tmux.sh
source "$(dirname "$0")/../tmux.sh"
need_nvcc
need_simulator
printf '#include <unistd.h>\nint main() { return sleep(70); }\n' >sleeps.cu
open_terminal 80 24
enter 'warpbook run sleeps.cu --device sim </dev/null'
see 'passed (simulated GPU'
