#!/usr/bin/env bash
# Every stored format that was ever released opens whole, and a newer one is refused and left as it is.
# NAME-N.txt, beside each fixture, is what warpbook shows of it. lab.sh opens a lab's folder.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/fixture.sh
source "$root/tests/fixture.sh"
formats=$root/tests/fixtures/formats
export TZ=UTC
make_course

# People have such files, so a fixture is never brought up to date. A new format adds a line to this list.
(cd "$formats" && sha256sum --quiet --check released.sha256) || fail "a released fixture was changed"

# Each picks its keys, because later versions may add others.
show_course() {
    mkdir shown && cp "$1" shown/course.db
    warpbook list --workspace shown 2>&1 | grep -o 'course, .* is gone'
    warpbook init shown --course course >/dev/null 2>&1
    local name WARPBOOK_WORKSPACE=shown
    export WARPBOOK_WORKSPACE
    {
        warpbook list --json && warpbook summary --json
        for name in twice again last; do warpbook history $name --json && warpbook hint $name --seen --json; done
    } | jq -c 'if .current then .current, (.exercises[] | [.name, .status, .checks, .hints, .solution_seen])
        elif .mistakes then [.score, .early_solutions, .predictions, .right_predictions, [.mistakes[] | [.code, .versions]]]
        elif .attempts then .name as $name | .attempts[] | [$name, .number, .time, .kind, .source,
            (.report // empty | .verdict, .score, .seed, .toolkit, [.runs[].device], [.findings[] | .code, .line, .message])]
        else [.name, [.hints[] | .number // .code]] end'
    for name in twice last; do warpbook history $name | grep -oE 'wrong-result|compile-error|no-toolchain' | xargs; done
    rm -r shown
}

show_grades() {
    local round
    cp "$1" shown.db
    for round in $rounds; do warpbook report --db shown.db --round "$round" --json || true; done |
        jq -c '[.round, .title, .time, .seed, .toolkit, .device], (.notices[] | [.student, .file, .cause, .serious]),
            (.students[] | [.id, .name, .score, .max_score, .earned, .penalty_percent, .lateness, .override,
            (.exercises[] | .name, .verdict, .score, .review, .override, .file, .copy, .isolation, [.findings[].message])],
            (select(.team or .adjustment) | [.team, .adjustment]))'
    warpbook report --db shown.db --format jplag --output shown >/dev/null && (cd shown && find . -type f | sort | xargs sha256sum)
    warpbook regrade --db shown.db --apply | grep -o '[0-9]* of [0-9]* students'
    rm -rf shown shown.db
}

schema() { sqlite3 "$1" 'PRAGMA application_id; PRAGMA user_version; SELECT sql FROM sqlite_master ORDER BY name'; }
unused_columns() {
    sqlite3 "$1" "SELECT format('SELECT ''%s.%s'' FROM (SELECT count(%s) AS used FROM %s) WHERE NOT used;', t.name, c.name,
        c.name, t.name) FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table'" | sqlite3 "$1"
}

# Those whose deletion changes nothing that is shown.
find_unseen_rows() {
    local table row
    sqlite3 "$2" "SELECT format('SELECT ''%s'', rowid FROM %s;', name, name) FROM sqlite_master WHERE type = 'table'" |
        sqlite3 -separator ' ' "$2" >rows
    while read -r table row <&3; do
        cp "$2" less.db && sqlite3 less.db "DELETE FROM $table WHERE rowid = $row"
        if ("show_$1" less.db || true) 2>&1 | cmp -s - "$3"; then echo "$table $row"; fi
        rm -rf shown shown.db
    done 3<rows
}

warpbook init new --course course >/dev/null
mv new/course.db new-course.db
# An empty SQLite file is brought to the newest format by whatever opens it.
sqlite3 new-grades.db VACUUM
expect 3 warpbook report --db new-grades.db

for kind in course grades; do
    newest=$(sqlite3 "new-$kind.db" 'PRAGMA user_version')
    ((newest >= 1)) || fail "a new $kind database has no format"
    for ((version = 1; version <= newest; version++)); do
        fixture=$formats/$kind-$version
        grep -q " $kind-$version.sql\$" "$formats/released.sha256" || fail "format $version of $kind has no fixture"
        rm -f old.db && sqlite3 old.db <"$fixture.sql"
        equals "$(unused_columns old.db)" ""
        [[ $kind == course ]] || rounds=$(sqlite3 old.db 'SELECT id FROM rounds')
        [[ -z ${WARPBOOK_UPDATE_SCREENS-} ]] || ("show_$kind" old.db || true) >"$fixture.txt"
        ("show_$kind" old.db || true) | diff "$fixture.txt" - || fail "$kind-$version is shown differently"
        [[ -z ${deletes_rows-} ]] || find_unseen_rows "$kind" old.db "$fixture.txt" >"unseen-$kind-$version"
    done
    [[ $(schema old.db) == "$(schema "new-$kind.db")" ]] || fail "the schema of $kind changed with no new format"
done

# store.sh does the same for course.db.
sqlite3 old.db 'PRAGMA user_version = 999'
cp old.db before.db
mkdir class && cp "$formats/bundle-1.zip" class/upload.zip
for command in report "regrade --apply" "override ada --score 1 --reason late" "grade class"; do
    # shellcheck disable=SC2086
    expect 3 warpbook $command --db old.db
    contains "$err" "newer warpbook (format 999"
done
cmp old.db before.db

# No exercise of the bundle is set, so nothing is compiled, and the notes list what was read.
need_nvcc
graded() {
    warpbook grade class --db "$1" --course course --exercise last --device sim --no-sandbox >/dev/null 2>&1 || true
    expect 0 warpbook report --db "$1" --json
}
graded bundle.db
json_is '[.students[].id, .notices[].file]' '["ada","upload.zip/again.cu","upload.zip/twice.cu"]'
cmake -E tar xf class/upload.zip
sed -i 's/"format": 1/"format": 2/' warpbook-submission.json
cmake -E tar cf class/upload.zip --format=zip warpbook-submission.json twice.cu
graded newer.db
json_is '[.students[0] | .id, .score]' '["ada",null]'
contains "$out" "a newer warpbook made it"
