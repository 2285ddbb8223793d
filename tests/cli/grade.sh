#!/usr/bin/env bash
# From hand-in to results: submit, lateness, reports, overrides, regrades, resuming, and what is refused.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/grading.sh
source "$root/tests/grading.sh"
prepare_grading

# A bundle holds what was edited. Its name may change on the way; its manifest says whose it is.
warpbook init learner --course course >/dev/null
expect 2 warpbook submit --workspace learner
cp right.cu learner/work/twice.cu
expect 0 warpbook submit --workspace learner --student a.learner
equals "$(unzip -Z1 a-learner.zip | xargs)" "twice.cu warpbook-submission.json"
put a-learner.zip "bundles/final (2).zip"
expect 0 warpbook grade bundles --db bundles.db --course course --device sim
marks bundles.db
json_is '[.students[] | [.id, .score, .max_score, [.exercises[].name]]]' '[["a.learner",10,10,["twice"]]]'

# Moodle's download, with its worksheet as both the class list and the list of times.
hostile=$'=cmd|<script>&"\e[31m'
moodle() { put "$3" "moodle/$1_$2_assignsubmission_file/$4"; }
moodle "Ann Early" 1 right.cu twice.cu
moodle "Bo Late" 2 right.cu twice.cu
moodle "Cy Extended" 3 right.cu twice.cu
moodle "$hostile" 4 wrong.cu twice.cu
moodle "Eve Twice" 5 right.cu twice.cu
moodle "Eve Twice" 5 <(cat right.cu; echo "// final") "twice (1).cu"
moodle "Fay Misnamed" 6 right.cu twise.cu
moodle "Fay Misnamed" 6 wrong.cu kernel.cu
touch -d 2020-01-01 "moodle/Bo Late_2_assignsubmission_file/twice.cu"
cat >worksheet.csv <<'EOF'
Identifier,"Full name","Email address",Status,Grade,"Maximum Grade","Grade can be changed","Last modified (submission)","Last modified (grade)","Feedback comments"
"Participant 1","Ann Early",ann@example.edu,Submitted,,100.00,Yes,"Friday, 6 March 2026, 11:59 PM",-,
"Participant 2","Bo Late",bo@example.edu,Submitted,,100.00,Yes,"Sunday, 8 March 2026, 9:00 AM",-,
"Participant 3","Cy Extended",cy@example.edu,Submitted,,100.00,Yes,"Sunday, 8 March 2026, 9:00 AM",-,
"Participant 4",,d@example.edu,Submitted,,100.00,Yes,"Friday, 6 March 2026, 1:00 PM",-,
"Participant 5","Eve Twice",eve@example.edu,Submitted,,100.00,Yes,"Friday, 6 March 2026, 1:00 PM",-,
"Participant 6","Fay Misnamed",fay@example.edu,Submitted,55.00,100.00,Yes,"Friday, 6 March 2026, 1:00 PM",-,
"Participant 7","Gil Absent",gil@example.edu,"No submission",,100.00,Yes,-,-,
EOF
cat >lab.ini <<EOF
[assignment]
course = course
device = sim
due = 2026-03-06 23:59 America/New_York
roster = worksheet.csv
[exercises]
twice = 20
[late]
per-day = 10%
[extensions]
cy@example.edu = 2 days
EOF
expect 2 warpbook grade moodle --db grades.db --assignment lab.ini
contains "$err" "a penalty by the day needs a CSV"
expect 3 warpbook grade moodle --db grades.db --assignment lab.ini --times worksheet.csv
contains "$out" "5 (Eve Twice), twice: 2 files answer it, and they differ"
contains "$out" "twise.cu: its name is no exercise's; it may be meant for twice"
marks grades.db
scores_are "1=20 2=16 3=20 4=0 5=null 6=null 7=0"
json_is '[.students[].exercises[0].verdict] | join(" ")' "pass pass pass fail error error missing"
seed=$(jq .seed <<<"$out")

expect 0 warpbook report --db grades.db --format moodle --gradebook worksheet.csv --comments
equals "$(sed 1d <<<"$out" | cut -d, -f5 | paste -sd,)" "100,80,100,0,,55.00,0"
contains "$out" "20% was taken from 20 (2 days late"
contains "$err" "not filled in for 5 (Eve Twice): the mark waits for your review"
filled=$out
expect 0 warpbook report --db grades.db --format moodle --comments # the assignment file's roster
equals "$out" "$filled"

# A student's text stays text everywhere.
expect 0 warpbook report --db grades.db --format csv
contains "$out" $'\n4,"\'=cmd|<script>&""\\x1b[31m",0,20,0,0,fail,'
contains "$out" $'\n5,Eve Twice,,20,0,,error,'
expect 0 warpbook report --db grades.db
lacks "$out" $'\e'
expect 0 warpbook report --db grades.db --format html
lacks "$out" "<script"
contains "$out" "out[i] = 3 * i"
contains "$out" "error[wrong-result]"
warpbook report --db grades.db --format junit --output junit.xml
equals "$(xmllint --xpath 'concat(count(//failure), count(//error), count(//skipped), //testsuite[4]/@name)' junit.xml)" \
    '121=cmd|<script>&"\x1b[31m'
expect 0 warpbook report --db grades.db --format feedback --output told
contains "$(<told/4.txt)" "error[wrong-result]"
contains "$(<told/2.txt)" "Total: 16 of 20"
lacks "$(cat told/*)" "$seed"
expect 0 warpbook report --db grades.db --format jplag
cmp jplag/submissions/1/twice.cu right.cu
cmp jplag/base-code/twice.cu wrong.cu

# A private report stays private, and a database that fails halfway replaces no marks with zeros.
mkdir kept && echo earlier >kept/marks && chmod 600 kept/marks
expect 0 warpbook report --db grades.db --format csv --output kept/marks
equals "$(stat -c %a kept/marks)" 600
cp -r kept kept-before && cp -r told told-before
sqlite3 grades.db ".backup broken.db" && sqlite3 broken.db "DROP TABLE results"
expect 3 warpbook report --db broken.db --format csv --output kept/marks
contains "$err" "broken.db is damaged"
expect 3 warpbook report --db broken.db --format csv
equals "$out" ""
expect 3 warpbook report --db broken.db --gradebook worksheet.csv --output kept/marks
expect 3 warpbook report --db broken.db --format feedback --output told
diff -r kept-before kept
diff -r told-before told

# The instructor settles both, and grading the same download again undoes neither.
put right.cu fixed/twice.cu
expect 3 warpbook grade fixed/twice.cu --student 6 --db grades.db
contains "$out" "6 (Fay Misnamed): review -> 20"
expect 2 warpbook override 5 twice --db grades.db --score 15
expect 2 warpbook override 5 --db grades.db --adjust +1 --reason bonus
contains "$err" "has no mark to adjust"
expect 2 warpbook override 5 twice --db grades.db --score 21 --reason generous
expect 0 warpbook override "eve twice" twice --db grades.db --score 15 --reason "two versions"
expect 0 warpbook override 1 --db grades.db --score 19 --reason "shared work"
expect 0 warpbook grade moodle --db grades.db
marks grades.db
scores_are "1=19 2=16 3=20 4=0 5=15 6=20 7=0"

# An adjustment follows the mark under it, and stays in range. A sign does not make --score one.
sqlite3 grades.db ".backup adjusted.db"
expect 0 warpbook override 2 --db adjusted.db --adjust +3 --reason bonus
equals "$out" "Bo Late now has 19 of 20 (was 16)."
expect 0 warpbook override 2 --db adjusted.db --adjust -0.5 --reason style
expect 0 warpbook override 2 twice --db adjusted.db --adjust -10 --reason slow
equals "$out" $'Bo Late, twice: 20 -> 10 of 20.\nBo Late now has 10.5 of 20 (was 18.5).'
expect 0 warpbook override 1 --db adjusted.db --adjust -4 --reason copied
expect 2 warpbook override 3 --db adjusted.db --adjust 1 --reason bonus
contains "$err" "has 20, and would have 21"
expect 2 warpbook override 3 --db adjusted.db --adjust 1 --score 1 --reason both
expect 0 warpbook override 3 --db adjusted.db --score +5 --reason bonus
contains "$err" "use --adjust +5"
contains "$out" "now has 5 of 20 (was 20)"
expect 0 warpbook override 4 --db adjusted.db --adjust 2 --reason effort
expect 0 warpbook grade fixed/twice.cu --student 4 --db adjusted.db
marks adjusted.db
scores_are "1=15 2=10.5 3=5 4=20 5=15 6=20 7=0"
json_is '.students[1] | [.adjustment, .override, .exercises[0].adjustment]' '[2.5,"bonus; style",-10]'
expect 0 warpbook report --db adjusted.db --format feedback --output adjusted
contains "$(<adjusted/2.txt)" "Your instructor changed the total by +2.5: bonus; style"

# One database never mixes two ways of grading.
sqlite3 grades.db ".backup other.db" && sqlite3 other.db "UPDATE rounds SET toolkit = '11.8.0'"
expect 3 warpbook grade moodle --db other.db
contains "$err" "come from CUDA 11.8.0"
expect 3 warpbook grade moodle --db grades.db --device gpu
expect 3 warpbook grade moodle --db grades.db --seed 1000000001

# The checker was wrong: three times was meant. Until its solution passes, nobody gets a mark from it, not even a zero.
sed -i 's/return 2 \* i/return 3 * i/' course/kernels/01-basics/twice.cu
expect 3 warpbook grade moodle --db grades.db
contains "$err" "the checker of twice"
expect 3 warpbook regrade --db grades.db
contains "$out" "the exercise's own solution does not pass here (wrong-result"
contains "$out" "4 (=cmd|<script>&\"\\x1b[31m): 0 -> review"
cp wrong.cu course/solutions/01-basics/twice.cu
expect 0 warpbook regrade --db grades.db
contains "$out" "2 (Bo Late): 16 -> 0; twice: pass 20 -> fail 0"
marks grades.db
scores_are "1=19 2=16 3=20 4=0 5=15 6=20 7=0"
expect 0 warpbook regrade --db grades.db --apply
marks grades.db
scores_are "1=19 2=0 3=0 4=20 5=15 6=0 7=0"
json_is .seed "$seed"
marks grades.db --round 2
scores_are "1=19 2=16 3=20 4=0 5=15 6=20 7=0"
expect 0 warpbook regrade --db grades.db
contains "$out" "0 of 7 students' marks would change"
expect 0 warpbook regrade --db grades.db --discard
expect 2 warpbook regrade --db grades.db --apply
expect 0 warpbook override 1 --db grades.db --remove
contains "$out" "Ann Early now has 0 of 20"
cp "$root/tests/fixtures/course/kernels/01-basics/twice.cu" course/kernels/01-basics/
cp right.cu course/solutions/01-basics/twice.cu

# A header that a checker includes is part of it. Nobody has handed in anything, so nothing is compiled.
cp -r course headed && mkdir headed/kernels/common
echo '#include "../common/first.h"' >>headed/kernels/01-basics/twice.cu
echo '#include "second.h"' >headed/kernels/common/first.h
echo '#include "first.h"' >headed/kernels/common/second.h
expect 0 warpbook grade nobody --db headed.db --course headed --exercise twice --device sim
expect 0 warpbook grade nobody --db headed.db
marks headed.db
json_is .round 1
echo '#define SIZE 2' >>headed/kernels/common/second.h
expect 0 warpbook grade nobody --db headed.db
marks headed.db
json_is .round 2

# A kill loses nothing, and nothing is graded twice.
make_waiting_answer
put right.cu killed/a/twice.cu && put wrong.cu killed/b/twice.cu && put waits.cu killed/c/twice.cu
"$WARPBOOK" grade killed --db killed.db --course course --assignment patient.ini --jobs 1 2>/dev/null &
grader=$!
has_two() { (($(results_in killed.db) == 2)); }
wait_until has_two
expect 3 warpbook grade killed --db killed.db
contains "$err" "another warpbook is grading"
kill -KILL $grader
wait $grader 2>/dev/null || true
rm "$gate"
marks killed.db
scores_are "a=10 b=0 c=null"
expect 0 warpbook grade killed --db killed.db
contains "$err" "graded 1 of 1 distinct file"
marks killed.db
scores_are "a=10 b=0 c=10"

# Mistakes are named, and leave nothing behind.
expect 2 warpbook grade killed --db new.db --course course --exercise twise
contains "$err" "did you mean 'twice'"
expect 2 warpbook grade nowhere --db new.db
expect 3 warpbook report --db new.db
[[ ! -e new.db ]] || fail "a database was made"
touch empty.db
expect 3 warpbook report --db empty.db
contains "$err" "empty.db is empty"
expect 0 warpbook grade nobody --db empty.db --course course --exercise twice --device sim
contains "$err" "empty.db was empty"
equals "$(stat -c %a grades.db)" 600
expect 3 warpbook report --db learner/course.db
contains "$err" "some other kind of database"

# A run that is refused leaves no database behind.
put right.cu unmatched/ada/kernel.cu
expect 2 warpbook grade unmatched --db unmatched.db --course course
contains "$err" "no file is named after an exercise"
equals "$(compgen -G 'unmatched.db*')" ""

# A file of another name is graded when only one exercise can be meant, or when the assignment lists it.
expect 0 warpbook grade unmatched --db named.db --course course --exercise twice --device sim
marks named.db
scores_are "ada=10"
printf '[exercises]\ntwice = 1\nagain = 2\n' >two.ini
expect 3 warpbook grade unmatched --db named.db --assignment two.ini
printf '[files]\nkernel.cu = again\n' >>two.ini
expect 0 warpbook grade unmatched --db named.db
marks named.db
scores_are "ada=2"
echo 'other.cu = last' >>two.ini
expect 2 warpbook grade unmatched --db named.db
contains "$err" "two.ini:6: last is not in the assignment"
