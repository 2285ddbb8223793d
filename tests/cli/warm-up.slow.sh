#!/usr/bin/env bash
# While the learner sits at one exercise, the next is built, so that its first check compiles nothing.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/fixture.sh
source "$root/tests/fixture.sh"
need_nvcc
need_simulator
export WARPBOOK_CACHE=$scratch/cache
make_workspace

# The toolkit's trial links one program, and each exercise a driver and a judge.
programs() { find cache/entries -name program 2>/dev/null | wc -l; }
has_built() { (($(programs) == 1 + 2 * $1)); }
mkfifo keys
"$WARPBOOK" watch again --device sim <keys >watch.out 2>&1 &
watcher=$!
at_exit "kill $watcher 2>/dev/null"
exec 3>keys
wait_until has_built 2
echo q >&3
wait $watcher

before=$(ls cache/entries)
expect 1 warpbook check last --device sim
equals "$(ls cache/entries)" "$before"
equals "$(sqlite3 course.db "SELECT count(*) FROM attempts WHERE exercise = 'last'")" 1
