# shellcheck shell=bash
# A tiny course and workspace for tests, which stay the same as the built-in course grows. Source lib.sh or tmux.sh first.

# add_exercise CHAPTER NAME TITLE ORDER WORD: `twice` under another name, with no question to predict.
add_exercise() {
    local from=course/exercises/01-basics to=course/exercises/$1
    mkdir -p "$to/$2" course/{solutions,kernels}/"$1"
    [[ -e $to/chapter.ini ]] || printf '[chapter]\nformat = 1\ntitle = Going further\n' >"$to/chapter.ini"
    cp $from/twice/twice.cu "$to/$2/$2.cu"
    cp $from/twice/hints.md "$to/$2/"
    sed "/^\[predict\]/,\$d; s/^title = .*/title = $3/; s/^order = .*/order = $4/" $from/twice/exercise.ini >"$to/$2/exercise.ini"
    printf '# %s\n\nThis lesson mentions a %s.\n' "$3" "$5" >"$to/$2/lesson.md"
    cp course/solutions/01-basics/twice.cu "course/solutions/$1/$2.cu"
    cp course/kernels/01-basics/twice.cu "course/kernels/$1/$2.cu"
}

make_course() {
    cp -r "${root:?}/tests/fixtures/course" course
    add_exercise 01-basics again "Once again" 20 barrier
    add_exercise 02-further last "The last one" 10 ballot
}

# A new learner, in the current folder.
make_workspace() {
    make_course
    warpbook init . --course course >/dev/null
}

# A learner who has passed `again`, and is at `twice` with three attempts, the last of which is in their file.
# Showing those needs no compiler.
make_used_workspace() {
    make_course
    sqlite3 course.db <"$root/tests/fixtures/formats/course-1.sql"
    sqlite3 course.db "DELETE FROM findings WHERE attempt IN (SELECT id FROM attempts WHERE exercise = 'last');
        DELETE FROM attempts WHERE exercise = 'last'; DELETE FROM hints WHERE exercise = 'last';
        DELETE FROM progress WHERE exercise = 'last'; UPDATE settings SET value = 'twice' WHERE value = 'last'"
    warpbook init . --course course >/dev/null
}

# Puts an nvcc in CUDACXX that never finishes compiling. It adds its process id to the file `compiles` each time.
use_stuck_nvcc() {
    cat >stuck-nvcc <<EOF
#!/bin/sh
case "\$*" in *--version* | *--list-gpu* | */dev/null | *trial_* | *--unresolved-symbols*) exec "$(nvcc_path)" "\$@" ;; esac
echo \$\$ >>"${scratch:?}/compiles"
exec sleep 1000
EOF
    chmod +x stuck-nvcc
    touch compiles
    export CUDACXX=$PWD/stuck-nvcc XDG_CACHE_HOME=$scratch/cache
}
