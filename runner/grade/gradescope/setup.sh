#!/usr/bin/env bash
# Gradescope runs this once, as root, to make the autograder's image. Whatever would stop grading stops this instead.
set -euo pipefail

source_folder=${AUTOGRADER_ROOT:-/autograder}/source
root=$source_folder/warpbook
warpbook=$root/build/warpbook
export WARPBOOK_TOOLS=$source_folder/tools WARPBOOK_CACHE=$source_folder/cache
# A container sees all of its host's cores, but may have memory for only two compilers.
export CMAKE_BUILD_PARALLEL_LEVEL=2
# shellcheck source=scripts/setup.sh
source "$root/scripts/setup.sh"

need_packages compiler build
build "$root/build" warpbook
# On the one core that this is running on, since nvcc's steps side by side take nearly all of the default 768 MB.
taskset --cpu-list "$(cut -d ' ' -f 39 /proc/self/stat)" "$warpbook" setup --yes

# The build cache knows these files by their times, of which an image keeps only the whole seconds.
mkdir -p "$tools"
find "$tools" "$root/build/libwarpbook-sim.so" -type f -exec touch -d "@$(date +%s)" {} +

# Grading the solutions just as a submission will be graded proves the image, and leaves the checkers compiled.
samples=$source_folder/course/solutions
[[ -d $samples ]] || samples=$source_folder/course/exercises
mapfile -t options <"$source_folder/options"
trap 'rm -f "$source_folder/trial.db"' EXIT
noting "$warpbook" grade "$samples" --student solutions --db "$source_folder/trial.db" \
    --assignment "$source_folder/assignment.ini" --jobs 1 "${options[@]}" && exit

printf '%s' "$errors" >&2
[[ $errors != *"cannot be confined"* ]] ||
    give_up "this platform cannot run warpbook's sandbox. Make the zip again with \`warpbook gradescope --no-sandbox\`," \
        "which lets a submission read the solutions and write its own results."
"$warpbook" report --db "$source_folder/trial.db" --format gradescope >&2 || true
give_up "the course's own solutions could not be graded here: see the messages above"
