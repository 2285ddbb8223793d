#!/usr/bin/env bash
# All state belongs to a Machine or a Runtime, apart from what CUDA's entry points and signal handlers must reach.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"

# Names that begin with an underscore, and `completed`, are the compiler's own.
writable=$(objdump -t "$(dirname "$WARPBOOK")/libwarpbook-sim.so" | grep -E ' \.(t?data|t?bss)\s' |
    awk '$NF !~ /^([_.$]|completed\.)/ { print $NF }' | sort | xargs)
equals "$writable" "default_runtime exhaustion_handler this_thread"
