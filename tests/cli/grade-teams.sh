#!/usr/bin/env bash
# A team's mark goes to each member. Where it is unclear who they are, they wait, and nobody gets a zero for that.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/grading.sh
source "$root/tests/grading.sh"
prepare_grading

# graded STATUS DOWNLOAD "ID=SCORE ..." [OPTION...]: into a new database, t.db. What grade said is left in $said.
graded() {
    rm -f t.db
    expect "$1" warpbook grade "$2" --db t.db --course course --device sim "${@:4}"
    said=$out$err
    marks t.db
    scores_are "$3"
}
column_of() { sed 1d "$1" | cut -d, -f"$2" | paste -sd,; }

# Moodle. Each group's number is also that of a participant in another group.
put right.cu "moodle/Red Team_3_assignsubmission_file/twice.cu"
put wrong.cu "moodle/Ramp;D_1_assignsubmission_file_twice.cu"
cat >sheet.csv <<'END'
Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade,Last modified (submission)
Participant 1,Ann Ash,ann@example.edu,Submitted,Red_Team,,100,2026-03-07 09:00
Participant 2,Bo Birch,bo@example.edu,Submitted,Red_Team,,100,-
Participant 3,Cy Cedar,cy@example.edu,Submitted,R&D,,100,2026-03-06 09:00
Participant 4,Di Doum,di@example.edu,Submitted,R&D,,100,2026-03-06 09:00
Participant 5,Ed Elm,ed@example.edu,No submission,Idle,,100,-
END
graded 0 moodle "1=10 2=10 3=0 4=0 5=0" --roster sheet.csv
json_is '[.students[] | .team]' '["Red_Team","Red_Team","R&D","R&D","Idle"]'
graded 0 moodle "1=10 2=10 3=0 4=0" --gradebook sheet.csv
equals "$(column_of sheet-graded.csv 6)" "100,100,0,0,"
expect 0 warpbook regrade --db t.db
contains "$out" "0 of 4 students' marks would change"
expect 0 warpbook grade moodle --db t.db
lacks "$out" Changes
expect 0 warpbook report --db t.db --format feedback
contains "$(<feedback/2.txt)" $'Bo Birch\nTeam: Red_Team\n\nTotal: 10 of 10'
expect 0 warpbook report --db t.db --format jplag
equals "$(cd jplag/submissions && echo *)" "group-1 group-3"

sed -e '1c ID,Koko nimi,Osoite,Tila,Ryhmä,Arviointi,Maksimi,Muokattu' -e 's/^Participant/Osallistuja/' sheet.csv >translated.csv
graded 0 moodle "1=10 2=10 3=0 4=0" --gradebook translated.csv
equals "$(column_of translated-graded.csv 6)" "100,100,0,0,"
cut -d, -f1,4- sheet.csv >blind.csv
graded 0 moodle "1=10 2=10 3=0 4=0 5=0" --roster blind.csv

# With no worksheet the folders keep their names. It can come later, to the report or to a regrade.
graded 0 moodle "1=0 3=10"
expect 0 warpbook report --db t.db --gradebook sheet.csv --output late.csv
equals "$(column_of late.csv 6)" "100,100,0,0,"
cut -d, -f1-4,6- sheet.csv >ungrouped.csv
expect 2 warpbook report --db t.db --gradebook ungrouped.csv
contains "$err" "the folders seem to be groups'"
expect 0 warpbook override "Red Team" --db t.db --score 4 --reason "for the team"
expect 2 warpbook regrade --db t.db --roster sheet.csv
contains "$err" "3 (Red Team) has an override"
expect 0 warpbook override 3 --db t.db --remove
expect 0 warpbook regrade --db t.db --roster sheet.csv
expect 0 warpbook regrade --db t.db --apply
marks t.db
scores_are "1=10 2=10 3=0 4=0 5=0"

# A sheet that does not say who is in each group, or not in all.
graded 3 moodle "group-1=0 group-3=10 1=null 2=null 3=null 4=null 5=null" --roster ungrouped.csv
sed 's/Red_Team/Crimson/' sheet.csv >renamed.csv
graded 3 moodle "group-3=10 1=null 2=null 3=0 4=0 5=null" --roster renamed.csv --gradebook renamed.csv
equals "$(column_of renamed-graded.csv 6)" ",,0,0,"
expect 0 warpbook report --db t.db --format csv
contains "$out" "1,Ann Ash,,10,0,,error,"
expect 0 warpbook report --db t.db --format feedback
contains "$(<feedback/1.txt)" "Total: waits for your instructor"
expect 0 warpbook report --db t.db --format html
contains "$out" "<b>review</b><bdi>Ann Ash"
cp -r moodle twins && put wrong.cu "twins/Red Team_9_assignsubmission_file/twice.cu"
graded 3 twins "group-3=10 group-9=0 1=null 2=null 3=0 4=0 5=0" --roster sheet.csv

# The default group has no number. Its members may really be in two groups, so they get no zero for its absence.
sed 's/Idle/Default group/' sheet.csv >default.csv
graded 3 moodle "1=10 2=10 3=0 4=0 5=null" --roster default.csv
cp -r moodle default && put right.cu "default/Default group_assignsubmission_file/twice.cu"
graded 0 default "1=10 2=10 3=0 4=0 5=10" --roster default.csv
graded 3 default "group-1=0 group-3=10 group-default=10"
contains "$said" "group-3 (Red Team) has no known members"

# People's folders stay theirs, whatever sections the class list has and however one name has changed.
put right.cu "people/Ann Ash_1_assignsubmission_file/twice.cu"
put wrong.cu "people/Birch Bo_2_assignsubmission_file/twice.cu"
put right.cu "people/Quite Another_3_assignsubmission_file/twice.cu"
graded 0 people "1=10 2=0 3=10 4=0 5=0" --roster sheet.csv

# A team has one time. An extension is a member's or the team's.
late() {
    printf '[assignment]\ndue = 2026-03-06 23:59 UTC\ntimes = sheet.csv\n[late]\nflat = 20%%\n[extensions]\n%s\n' "$1" >late.ini
    graded 0 moodle "$2" --assignment late.ini
}
late "red_team = 1 day" "1=10 2=10 3=0 4=0"
late "ann@example.edu = 1 day" "1=10 2=8 3=0 4=0"
contains "$said" "the extension is theirs alone"
late "" "1=8 2=8 3=0 4=0"

# So is an override, or a file that the instructor gives.
expect 0 warpbook override red_team --db t.db --adjust +1 --reason "a clear report"
equals "$out" $'Ann Ash now has 9 of 10 (was 8).\nBo Birch now has 9 of 10 (was 8).'
expect 0 warpbook override 2 --db t.db --score 5 --reason "did little"
put right.cu fixed/twice.cu
expect 0 warpbook grade fixed --student 3 --db t.db
expect 0 warpbook grade moodle --db t.db
marks t.db
scores_are "1=9 2=5 3=10 4=0"
expect 0 warpbook grade fixed --student group-1 --db t.db
expect 0 warpbook grade moodle --db t.db
marks t.db
scores_are "1=9 2=5 3=10 4=10"

# Canvas names the files after the group, with one member's id.
put right.cu canvas/red_LATE_12_900_twice.cu
put wrong.cu canvas/blue_13_901_twice.cu
cat >book.csv <<'END'
Student,ID,SIS Login ID,Section,Lab (7)
Ann Ash,11,ann,A,
Bo Birch,12,bo,A,
Cy Cedar,13,cy,A,
Di Doum,14,di,A,
Ed Elm,15,ed,A,
END
cat >set.csv <<'END'
name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id
"Ash, Ann",11,13,ann,A,Red,13,
"Birch, Bo",12,14,bo,A,Red,13,
"Cedar, Cy",13,11,cy,A,Blue,12,
"Doum, Di",14,12,di,A,Blue,12,
"Elm, Ed",15,16,ed,A,Idle,14,
END
printf '[assignment]\ngroups = set.csv\n[late]\nflat = 20%%\n' >canvas.ini
graded 0 canvas "11=8 12=8 13=0 14=0" --assignment canvas.ini --gradebook book.csv
equals "$(column_of book-graded.csv 5)" "8,8,0,0,"
sed -e '/Birch/s/Red,13/Idle,14/' set.csv >moved.csv
graded 3 canvas "11=null 12=10 13=0 14=0 15=null" --groups moved.csv
contains "$said" "the work of 12 (Birch, Bo) may be this group's or another's"
graded 3 canvas "11=null 12=10 13=0 14=null 15=null" --roster book.csv
contains "$said" "say who is in each with --groups"
graded 3 canvas "12=10 13=0" --gradebook book.csv
contains "$said" "say who is in each with --groups"
equals "$(column_of book-graded.csv 5)" ",10,0,,"

# listed STATUS "ID=SCORE ..." ROW...: with a list of logins, which only the class list joins to the download.
listed() {
    printf '%s\n' Login,Team "${@:3}" >list.csv
    graded "$1" canvas "$2" --roster book.csv --groups list.csv
}
listed 0 "11=10 12=10 13=0 14=0 15=0" ann,1 bo,1 cy,2 di,3 ed,3
listed 3 "11=null 12=10 13=0 14=null 15=null" ann,Rde bo,Red cy,Blue-2 "di,Blue 2" "ed,Blue 2"
contains "$said" "may be misspelled in list.csv"
listed 3 "11=null 12=10 13=0 14=0 15=null" ann,1 ann,2 bo,1 cy,2 di,2
contains "$said" "has this student in more than one group"
contains "$said" "has this student in no group"
listed 3 "11=null 12=10 13=0 14=0 15=0" 'ann,"1, 2"' bo,1 cy,2 di,3 ed,3
listed 3 "11=null 12=10 13=0 14=0 15=null" ann,1 bo,1 bo,3 cy,2 di,2 ed,3
listed 3 "11=null 12=10 13=0 14=0 15=null" ann,1 bob,1 cy,2 di,2 ed,3
listed 3 "11=null 12=null 13=null 14=0 15=0" ann,1 bo,1 cy,1 di,2 ed,2
contains "$said" "the group has work from both 12 and 13"
expect 2 warpbook grade canvas --db t.db --groups book.csv
contains "$err" "which column of book.csv has the groups"

# With no roster, members still have the gradebook's ids, so their rows, extensions and overrides find them.
printf '%s\n' Email,Group ann@example.edu,Red bo@example.edu,Red cy@example.edu,Blue di@example.edu,Blue >emails.csv
printf '[assignment]\ndevice = sim #no GPU\ndue = 2026-03-06 23:59 UTC#Friday\n[late]\nflat = 20%%\n' >base.ini
{ cat base.ini && printf '[extensions]\nbo = waived #ill\n'; } >bo.ini
graded 0 canvas "11=8 12=10 13=0 14=0" --groups emails.csv --gradebook book.csv --assignment bo.ini
equals "$(column_of book-graded.csv 5)" "8,10,0,0,"
expect 0 warpbook override 11 --db t.db --adjust -1 --reason "did little"
expect 3 warpbook grade canvas --db t.db --roster book.csv
marks t.db
scores_are "11=7 12=10 13=0 14=0 15=null"
expect 0 warpbook override Red --db t.db --remove
equals "$out" "Ann Ash now has 8 of 10 (was 7)."
expect 2 warpbook override Red --db t.db --remove
expect 2 warpbook override 11 --db t.db --score +50 --reason "too many"
contains "$err" "use --adjust +50"
lacks "$err" --remove
{ cat base.ini && printf '[extensions]\n"Red" = waived\n'; } >red.ini
graded 0 canvas "11=10 12=10 13=0 14=0" --groups set.csv --assignment red.ini

# An override whose id has gone is not dropped in silence.
printf '%s\n' Name,Group "Ann Ash,Red" "Bo Birch,Red" "Cy Cedar,Blue" "Di Doum,Blue" "Ed Elm,Blue" >names.csv
expect 0 warpbook grade canvas --db n.db --course course --device sim --groups names.csv
expect 0 warpbook override "Ann Ash" --db n.db --score 3 --reason "did little"
expect 0 warpbook grade canvas --db n.db
lacks "$out" "the override for"
expect 0 warpbook grade canvas --db n.db --roster book.csv
contains "$out" "the override for \`Ann Ash\` is not used"

# Canvas keeps the names of those who work alone, beside the groups'.
put right.cu mixed/red_12_900_twice.cu
put wrong.cu mixed/elmed_15_901_twice.cu
graded 3 mixed "11=null 12=10 13=null 14=null 15=0" --roster book.csv
put wrong.cu mixed/doumdi_14_902_twice.cu
graded 0 mixed "11=0 12=10 13=0 14=0 15=0" --roster book.csv
mv mixed/{red,labgroup1}_12_900_twice.cu
graded 3 mixed "11=null 12=10 13=null 14=0 15=0" --roster book.csv

# A team's name may end in a number. Such names also show teams when there is no sheet, or it has only numbers.
put right.cu numbered/Team_1_3_assignsubmission_file/twice.cu
put wrong.cu numbered/Team_2_1_assignsubmission_file_twice.cu
sed 's/Red_Team/Team_1/; s/R&D/Team_2/' sheet.csv >numbered.csv
graded 0 numbered "1=10 2=10 3=0 4=0 5=0" --roster numbered.csv
cut -d, -f1,4,6- sheet.csv >bare.csv
graded 3 moodle "group-1=0 group-3=10 1=null 2=null 3=null 4=null 5=null" --roster bare.csv
graded 3 numbered "group-1=0 group-3=10"
expect 2 warpbook report --db t.db --gradebook bare.csv
graded 0 people "1=10 2=0 3=10 4=0 5=0" --roster bare.csv

# Version 0.1.0 gave group 1's folder to participant 1. Such marks go into no worksheet: her override is not the group's.
graded 0 moodle "1=0 3=10"
sqlite3 t.db "UPDATE students SET name = 'Ann Ash' WHERE id = '1'"
expect 0 warpbook override 1 --db t.db --score 10 --reason "for Ann"
expect 2 warpbook report --db t.db --gradebook sheet.csv
contains "$err" "were marked as people's"

# A stray file beside the instructor's correction replaces no other answer, whether a sender's or a member's.
cp -r canvas both && put right.cu both/red_12_902_again.cu
put wrong.cu fixed/scratch.cu
graded 0 both "11=20 12=20 13=0 14=0" --groups set.csv --exercise twice,again
expect 0 warpbook grade fixed --student 11 --db t.db
expect 0 warpbook grade fixed --student 12 --db t.db
contains "$out" "scratch.cu: its name is no exercise's"
marks t.db
scores_are "11=20 12=20 13=0 14=0"

# The instructor may give a file by the team's name.
put right.cu one/twice.cu
graded 0 moodle "1=10 2=10 3=0 4=0 5=0" --roster sheet.csv
expect 0 warpbook grade one --student "r&d" --db t.db
expect 2 warpbook grade one --student Idle --db t.db
contains "$err" "give --student each member's id"
marks t.db
scores_are "1=10 2=10 3=10 4=10 5=0"

# Teams may be called after their members, and so may a class list's groups when everyone worked alone.
put right.cu "called/Team Ash_1_assignsubmission_file/twice.cu"
put wrong.cu "called/Cedar and Doum_3_assignsubmission_file/twice.cu"
graded 3 called "group-1=10 group-3=0 1=null 2=null 3=null 4=null 5=null" --roster ungrouped.csv
printf '%s\n' ID,Name,Group "1,Ann Ash,Ann Ash" "2,Bo Birch,Ann Ash" "3,Cy Cedar,Cy Cedar" >leaders.csv
graded 0 people "1=10 2=0 3=10" --roster leaders.csv

# Older Moodle has a folder for each member, with the participant's number.
put right.cu "older/Red Team-Ann Ash_1_assignsubmission_file_/twice.cu"
put right.cu "older/Red Team-Bo Birch_2_assignsubmission_file_/twice.cu"
graded 0 older "1=10 2=10"
graded 0 older "1=10 2=10 3=0 4=0 5=0" --roster sheet.csv
