# shellcheck shell=bash
# Set-up for the scripts of a checkout: packages, the build and nvcc. Source it with $root set.
# Whatever is not installed with apt-get goes under .local/ in the checkout, if its path allows.

# shellcheck source=scripts/packages.sh
source "${root:?}/scripts/packages.sh"

# offer_nvcc WARPBOOK: lessons and hints need no compiler, so this never stops the start. A CUDACXX that the user set
# is their choice, and so is the no that version 0.1.0 noted as no-conda.
offer_nvcc() {
    local status=0 stop=$tools/stop-offering
    [[ -z ${CUDACXX-} && ! -e $stop && ! -e $tools/no-conda ]] || return 0
    "$1" setup >/dev/null || status=$?
    ((status == 1)) || return 0
    mkdir -p "$tools" && touch "$stop"
    say "you will not be asked again; './warpbook setup' installs it"
}

# name_nvcc WARPBOOK: sets CUDACXX to the nvcc that it uses, for the tests and benchmarks that call nvcc themselves.
name_nvcc() {
    local nvcc
    offer_nvcc "$1"
    nvcc=$("$1" setup --check --json 2>/dev/null | jq -r '.nvcc // empty') || true
    [[ -z $nvcc ]] || export CUDACXX=$nvcc
}

# Folders count too, because their times change when a file is added or removed.
is_stale() {
    [[ ! -x $1/warpbook || ! -e $1/built ]] ||
        [[ -n $(find "$root"/{CMakeLists.txt,base,protocol,runner,simulator} -newer "$1/built" -print -quit) ]] ||
        ! built_here "$1"
}

built_here() { grep -qxF "CMAKE_HOME_DIRECTORY:INTERNAL=$root" "$1/CMakeCache.txt" 2>/dev/null; }

# build FOLDER TARGET CMAKE_OPTION...
build() {
    local folder=$1 target=$2
    shift 2
    mkdir -p "$folder" 2>/dev/null || true
    [[ -w $folder ]] || give_up "cannot write $folder. Copy the checkout to a folder of your own, and run it there."
    (
        ! have flock || flock 9 || true
        # A checkout that was moved or copied cannot use its old configuration.
        built_here "$folder" || { rm -rf "$folder"/{CMakeCache.txt,CMakeFiles} && set -- -G Ninja "$@"; }
        # Stamped before, so that an edit during the build is seen next time.
        touch "$folder/building"
        cmake -S "$root" -B "$folder" "$@" >"$folder/configure.log" 2>&1 || { cat "$folder/configure.log" && exit 1; }
        cmake --build "$folder" --target "$target" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" && mv "$folder/building" "$folder/built"
    ) </dev/null >&2 9>"$folder/lock" || give_up "the build failed: see the messages above"
}
