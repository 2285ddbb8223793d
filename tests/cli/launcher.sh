#!/usr/bin/env bash
# Every way that ./warpbook sets up, on a toy project, with stand-ins for apt-get and sudo.
# shellcheck source=tests/tmux.sh
source "$(dirname "$0")/../tmux.sh"

checkout="$scratch/a checkout"
mkdir -p "$checkout"/{scripts,base,protocol,runner,simulator} tools
cp "$root/warpbook" "$checkout"
cp "$root"/scripts/{setup,packages,talk}.sh "$checkout/scripts"
printf 'build gcc program gcc\nbuild toy-package program toy-tool\ntest other program other\n' >"$checkout/scripts/packages.txt"
cat >"$checkout/CMakeLists.txt" <<'EOF'
cmake_minimum_required(VERSION 3.18)
project(toy C)
add_executable(warpbook runner/main.c)
EOF
cat >"$checkout/runner/main.c" <<'EOF'
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int main(int count, char **words) {
    if (count == 2 && !strcmp(words[1], "setup") && getenv("TOY_SETUP")) {
        puts("chatter");
        fprintf(stderr, "set up in %s\n", getenv("WARPBOOK_TOOLS"));
        return atoi(getenv("TOY_SETUP"));
    }
    printf("first [%s] in %s\n", words[count - 1], getenv("WARPBOOK_DEFAULT_WORKSPACE"));
    return 7;
}
EOF

# The launcher sees only these real programs, so it can never reach the real package managers.
for tool in true bash sh env dirname realpath readlink find grep sed cat mkdir rm mv cp ln touch chmod flock nproc uname tail ls \
    gcc cc as ld ar ranlib cmake ninja; do
    ! path=$(type -P $tool) || ln -s "$path" tools/
done

fake() {
    printf '#!/bin/sh\necho "%s $*" >>"%s/calls"\n%s\n' "$1" "$scratch" "$2" >"fakes/$1"
    chmod +x "fakes/$1"
}

# machine UID: a machine with apt-get, on which toy-package is missing and nothing is built.
machine() {
    rm -rf fakes "$checkout"/{.local,build/built}
    mkdir fakes
    : >calls
    fake id "echo $1"
    fake dpkg-deb "mkdir -p \"\$3/usr/bin\" && cp $scratch/fakes/id \"\$3/usr/bin/toy-tool\" && ln -s ../../bin/sh \"\$3/usr/bin/link\" && ln -s $scratch/calls \"\$3/whole\""
    fake apt-get "case \"\$*\" in
        *'install -y'*) cp $scratch/fakes/id $scratch/fakes/toy-tool ;;
        *'install -s'*) echo 'Inst toy-library (1 Debian)'; echo 'Inst toy-package (1 Debian)'; echo 'Conf toy-package' ;;
        *download*) touch toy.deb ;;
        esac"
}

launcher=(env -u CUDACXX -u WARPBOOK_TOOLS "PATH=$scratch/fakes:$scratch/tools" "$checkout/warpbook")
launch() { "${launcher[@]}" "$@" </dev/null; }

# As root it installs, builds and starts. Only the program writes to stdout.
machine 0
expect 7 launch check 'two words'
equals "$out" "first [two words] in $checkout"
contains "$err" "these packages are needed: toy-package"
contains "$(<calls)" "apt-get -q install -y --no-install-recommends toy-package"

# It is silent when nothing has changed, and builds again when something has.
expect 7 launch
equals "$err" ""
sed -i s/first/second/ "$checkout/runner/main.c"
expect 7 launch
contains "$out" second
cp "$checkout/runner/main.c" good.c
echo nonsense >>"$checkout/runner/main.c"
expect 3 launch
contains "$err" "the build failed"
cp good.c "$checkout/runner/main.c"

# With sudo that needs no password.
machine 1000
fake sudo 'shift; exec "$@"'
expect 7 launch
contains "$(<calls)" "sudo -n env DEBIAN_FRONTEND=noninteractive apt-get -q install -y"

# Without root, the packages and what they depend on are unpacked locally, and used from then on.
machine 1000
fake sudo 'exit 1'
expect 7 launch
contains "$(<calls)" "download toy-library toy-package"
lacks "$(<calls)" "install -y"
[[ -x $checkout/.local/root/usr/bin/link ]] || fail "a link to a file of the system's was left dangling"
rm "$checkout/build/built"
expect 7 launch
lacks "$err" needed

# When that fails too, or there is no apt-get, it says what to do.
machine 1000
fake apt-get 'exit 100'
expect 3 launch
contains "$err" "sudo apt-get install toy-package"
fake apt-get "echo \"E: Temporary failure resolving 'mirror'\" >&2; exit 100"
expect 3 launch
contains "$err" "apt's mirror could not be reached"
machine 1000
fake dpkg-deb "mkdir -p \"\$3/usr/bin\" && echo 'tar: Cannot write: No space left on device' >&2; exit 2"
expect 3 launch
contains "$err" "the disk is full"
equals "$(ls -A "$checkout/.local")" warpbook.lock
rm fakes/apt-get
expect 3 launch
contains "$err" "Install this system's equivalents"

# `warpbook setup` comes first, and its failure does not stop the start. It is tried again until the user says no.
machine 0
for status in 3 0 1; do
    TOY_SETUP=$status expect 7 launch
    contains "$err" "set up in $checkout/.local"
    lacks "$out" chatter
done
TOY_SETUP=0 expect 7 launch
equals "$err" ""
TOY_SETUP=0 expect 0 launch setup
equals "$err" "set up in $checkout/.local"

# At a terminal it asks first, and a no installs nothing.
machine 1000
fake sudo 'exec "$@"'
open_terminal 200 50
enter "$(printf '%q ' "${launcher[@]}")"
see "Install them with sudo apt-get? [Y/n]"
enter n
see "which needs no root? [Y/n]"
enter n
see "sudo apt-get install toy-package"
lacks "$(<calls)" apt-get
enter "clear; $(printf '%q ' "${launcher[@]}")"
see_no "no root?"
see "Install them with sudo apt-get? [Y/n]"
press Enter
see "second ["

# A checkout that has moved builds again.
mv "$checkout" moved
launcher[-1]=$scratch/moved/warpbook
expect 7 launch
contains "$out" "in $scratch/moved"
