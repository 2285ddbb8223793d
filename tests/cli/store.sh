#!/usr/bin/env bash
# course.db: a file that we cannot use is never changed. formats.sh opens those that we can.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/fixture.sh
source "$root/tests/fixture.sh"

# The work files are missing, so this also shows that they come back from the history.
make_used_workspace
contains "$(<work/twice.cu)" "factor * i"
equals "$(sqlite3 course.db 'PRAGMA journal_mode')" delete

cp course.db good.db
cp work/twice.cu mine.cu
refused() {
    cp course.db before.db
    for command in hint reset "init ."; do
        # shellcheck disable=SC2086
        expect 3 warpbook $command
        contains "$err" "$1"
        contains "$err" "was left as it is"
    done
    cmp course.db before.db
    cmp work/twice.cu mine.cu
    cp good.db course.db
}

sqlite3 course.db 'PRAGMA user_version = 999'
refused "newer warpbook (format 999"
echo "these are my notes, and they are not a database" >course.db
refused "is damaged"
truncate -s 0 course.db
refused "course.db is empty"
echo >course.db
refused "course.db is empty"
truncate -s 9000 course.db
refused "is damaged"
rm course.db && sqlite3 course.db 'CREATE TABLE recipes (name)'
refused "course.db is some other kind of database"
sqlite3 course.db 'DROP TABLE progress'
refused "is damaged"

# Damage in a page that the command does not read still stops it from writing.
page=$(sqlite3 course.db "SELECT rootpage FROM sqlite_master WHERE name = 'findings_by_attempt'")
head -c 4096 /dev/zero | dd of=course.db bs=4096 seek=$((page - 1)) conv=notrunc status=none
cp course.db before.db
expect 3 warpbook skip
contains "$err" "is damaged"
cmp course.db before.db

# One that is too large to search at every write is still searched before it gets the only copy of a file.
cp good.db course.db
sqlite3 course.db "INSERT INTO sources (hash, content) VALUES ('large', zeroblob(5000000))"
head -c 4096 /dev/zero | dd of=course.db bs=4096 seek=$((page - 1)) conv=notrunc status=none
expect 3 warpbook reset twice
contains "$err" "is damaged"
cmp work/twice.cu mine.cu

# Several processes can make and use one workspace at once.
children=()
for _ in 1 2 3 4; do
    (warpbook init shared --course course && warpbook hint --workspace shared) >/dev/null &
    children+=($!)
done
for child in "${children[@]}"; do wait "$child"; done
equals "$(sqlite3 shared/course.db 'PRAGMA integrity_check; SELECT count(*) FROM progress' | xargs)" "ok 3"
