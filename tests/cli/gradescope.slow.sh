#!/usr/bin/env bash
# Runs the autograder's scripts in a scratch copy of Gradescope's layout. That builds warpbook again, from the zip.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/grading.sh
source "$root/tests/grading.sh"
prepare_grading
make_waiting_answer

expect 2 warpbook gradescope --course course
printf '[exercises]\ntwice = 7.5\nagain = 2.5\n' >>patient.ini
expect 0 warpbook gradescope --course course --assignment patient.ini
rm -r course

export AUTOGRADER_ROOT=$scratch/autograder
mkdir -p autograder/{source,results}
unzip -q autograder.zip -d autograder/source
cp autograder/source/run_autograder autograder/

# On a platform with no sandbox it is the set-up that fails, and not the first submission.
cat >no-landlock.c <<'END'
#include <errno.h>
#include <seccomp.h>
#include <unistd.h>
int main(int count, char **words) {
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    if (seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(landlock_create_ruleset), 0) || seccomp_load(filter)) return 99;
    return execv(words[1], words + 1);
}
END
gcc no-landlock.c -o no-landlock -lseccomp
expect 3 ./no-landlock autograder/source/setup.sh
contains "$err" "this platform cannot run warpbook's sandbox"
cp autograder/source/options sandboxed
echo --no-sandbox >>autograder/source/options
expect 0 ./no-landlock autograder/source/setup.sh
mv sandboxed autograder/source/options

expect 0 autograder/source/setup.sh

# submit FILE NAME...: leaves results.json in $out.
submit() {
    rm -rf autograder/submission && mkdir autograder/submission
    for (( ; $#; )); do cp "$1" "autograder/submission/$2" && shift 2; done
    expect 0 autograder/run_autograder
    out=$(<autograder/results/results.json)
}

submit right.cu "Twice (1).cu" wrong.cu again.cu
json_is '[.score, (.tests[] | [.name, .score, .max_score, .status])]' '[7.5,["twice",7.5,7.5,"passed"],["again",0,2.5,"failed"]]'
contains "$(jq -r '.tests[1].output' <<<"$out")" "error[wrong-result]"
lacks "$out" "$(sed -n 's/--seed=//p' autograder/source/options)"

submit
json_is '[.score, .tests[0].output]' '[0,"Nothing was handed in for this exercise.\n"]'

# What is graded is on disk before the run ends.
rm -r autograder/submission
put right.cu autograder/submission/again.cu && put waits.cu autograder/submission/twice.cu
autograder/run_autograder >/dev/null &
score_is() { [[ $(jq .score autograder/results/results.json) == "$1" ]]; }
wait_until score_is 2.5
rm "$gate"
wait $!
score_is 10 || fail "the final score is wrong"

# Our own failure is no score, and not a zero.
CUDACXX=/nowhere submit right.cu twice.cu
json_is 'has("score")' false
