#!/usr/bin/env bash
# A toolkit that cannot do its work is never the learner's failure, and the learner's mistakes stay theirs.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/grading.sh
source "$root/tests/grading.sh"
prepare_grading
real_nvcc=$(nvcc_path)

detail() { jq -r ".checks[] | select(.name == \"$1\") | .status + \": \" + .detail" <<<"$out"; }
first_error_is() { json_is '[.findings[] | select(.severity == "error")][0].code' "$1"; }

# toolkit NAME: the real one, but for the system headers that the test puts in NAME/include.
toolkit() {
    mkdir -p "$1"/{bin,include}
    printf '#!/bin/sh\nexec "%s" -isystem "%s" "$@"\n' "$real_nvcc" "$scratch/$1/include" >"$1/bin/nvcc"
    chmod +x "$1/bin/nvcc"
}

# As with CUDA 12 and glibc 2.41, the error is in a function of math.h that trimming would leave out.
toolkit clashing
printf '#include_next <math.h>\ninline double unused() { return seldom; }\n' >clashing/include/math.h
export CUDACXX=$scratch/clashing/bin/nvcc
expect 3 warpbook doctor --json
contains "$(detail compiler)" "cannot build a correct program with this machine's compiler and C library"
contains "$(detail compiler)" "warpbook setup"
contains "$(detail compiler)" seldom
sed 's/return/retrun/' right.cu >typo.cu
for file in right.cu typo.cu; do
    expect 3 warpbook check twice --course course --file $file --device sim --json
    first_error_is no-toolchain
done
put right.cu class/ada/twice.cu
expect 3 warpbook grade class --db grades.db --course course --device sim
contains "$err" seldom
equals "$(results_in grades.db)" 0

# The next one on the machine is used in its place.
mkdir -p sound/bin
ln -s "$real_nvcc" sound/bin/nvcc
expect 0 env -u CUDACXX -u CUDA_PATH -u CUDA_ROOT "PATH=$scratch/clashing/bin:$PATH" "CUDA_HOME=$scratch/sound" \
    "$WARPBOOK" check twice --course course --file right.cu --device sim

# One header is broken. A file that includes it cannot be judged; the others can.
toolkit partly
echo 'int broken = no_such_name;' >partly/include/chrono
export CUDACXX=$scratch/partly/bin/nvcc
expect 0 warpbook doctor --json
contains "$(detail rdc)" "ok: "
contains "$(detail libraries)" "problem: "
expect 3 warpbook setup --check
contains "$err" no_such_name

# run_is STATUS CODE LINE...
run_is() {
    printf '%s\n' "${@:3}" >program.cu
    expect "$1" warpbook run program.cu --device sim --json
    first_error_is "$2"
}
run_is 3 no-toolchain '#include <chrono>' 'int main() {}'
contains "$out" "even with none of its code"
run_is 1 compile-error 'int main() { retrun 0; }'
# These errors lie in library headers too, and the file causes them.
run_is 1 compile-error '#include <vector>' 'int main() { std::vector<int &> values; }'
run_is 1 compile-error '#define size 3' '#include <vector>' 'int main() {}'
run_is 1 compile-error '#include <bits/stl_vector.h>' 'int main() { std::vector<int> values(1); }'
run_is 1 compile-error '#include <device_atomic_functions.hpp>' 'int main() {}'
# CUB is there, so this name is mistyped.
run_is 1 compile-error '#include <cub/absent.cuh>' 'int main() {}'

# A library that the machine has, in a place where the sandbox does not let the compiler read.
mkdir -p shown elsewhere
touch elsewhere/library.h
ln -s "$scratch/elsewhere/library.h" shown/
sed '1i #include <library.h>' right.cu >class/ada/twice.cu
grade_class() { CPATH=$scratch/shown warpbook grade class --course course --device sim "$@"; }
CUDACXX=$real_nvcc expect 3 grade_class --db forbidden.db
marks forbidden.db
json_is '.students[0].exercises[0] | [.score, .findings[0].code]' '[null,"no-toolchain"]'
contains "$out" --allow-read
CUDACXX=$real_nvcc expect 0 grade_class --db allowed.db --allow-read elsewhere
marks allowed.db
json_is '.students[0].exercises[0].verdict' pass

# A compiler that came without the libraries, or without the device runtime.
cat >alone <<END
#!/bin/sh
case "\$*" in
*' program.cu'* | *' header.cpp'*)
    header=\$(grep -ohm 1 'curand[_a-z]*\\.h' program.cu header.cpp 2>/dev/null)
    [ -z "\$header" ] || { echo "program.cu:1:10: fatal error: \$header: No such file or directory" >&2; exit 1; } ;;
*-rdc=true*'-o program'* | *'-o program'*-rdc=true*) echo '/usr/bin/ld: cannot find -lcudadevrt' >&2; exit 1 ;;
esac
exec "$real_nvcc" "\$@"
END
chmod +x alone
export CUDACXX=$scratch/alone
run_is 3 no-toolchain '#include <curand_kernel.h>' 'int main() {}'
contains "$out" "came without the library that has <curand.h>"
fake_gpu works
printf '__global__ void child() {}\n__global__ void parent() { child<<<1, 1>>>(); }\nint main() {}\n' >nested.cu
expect 3 warpbook run nested.cu --device gpu --json
first_error_is no-toolchain
contains "$out" "cannot build a correct program with -rdc"
