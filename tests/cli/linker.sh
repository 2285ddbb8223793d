#!/usr/bin/env bash
# The quicker linker is used where it works, and changes no message.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"
need_nvcc
need_simulator
[[ $(uname -m) == x86_64 && $(command -v ld.gold) ]] || skip "gold is not used here"

# A g++ that notes the linker of each link.
mkdir tools
cat >tools/g++ <<END
#!/bin/sh
case "\$*" in
*-fuse-ld=gold*) echo gold >>"$scratch/links"; [ -z "\$NO_GOLD" ] || exit 1 ;;
*-o\ program*) echo default >>"$scratch/links" ;;
esac
exec "$(command -v g++)" "\$@"
END
chmod +x tools/g++
export PATH=$scratch/tools:$PATH WARPBOOK_CACHE=$scratch/cache

# run STATUS SOURCE [OPTION...]
run() {
    : >links
    echo "$2" >a.cu
    expect "$1" warpbook run --device sim --json a.cu "${@:3}"
}
run 0 'int main() {}' # also tries the toolkit
run 0 'int main() { return 0; }'
equals "$(xargs <links)" gold
NO_GOLD=1 run 0 'int main() { return 1 - 1; }'
equals "$(xargs <links)" 'gold default'
run 0 'int main() {}' --nvcc-flag -lm
equals "$(xargs <links)" default

undefined=$'int missing();\nint main() { return missing(); }'
WARPBOOK_PLAIN_NVCC=1 run 1 "$undefined"
plain=$(jq -c .findings <<<"$out")
contains "$plain" missing
run 1 "$undefined"
json_is .findings "$plain"
