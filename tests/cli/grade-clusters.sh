#!/usr/bin/env bash
# grade --slurm at a site with several clusters and small arrays, played by two scripts.
# grade-slurm.slow.sh has a real Slurm, but more than one cluster would need its accounting server too.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/grading.sh
source "$root/tests/grading.sh"
prepare_grading

# The job is known only on the cluster `far`, where it runs when it is asked about for the second time.
mkdir bin
cat >bin/sbatch <<'END'
#!/usr/bin/env bash
last=$(grep -oP -- '--array=0-\K[0-9]+' <<<"$*")
((last < 2)) || { echo "Batch job submission failed: Invalid job array specification" >&2 && exit 1; }
echo "$last" >>"$site/sent"
command=("${@: -3}")
for ((task = 0; task <= last; task++)); do echo "SLURM_ARRAY_TASK_ID=$task ${command[*]@Q}"; done >"$site/job"
echo '7;far'
END
cat >bin/squeue <<'END'
#!/usr/bin/env bash
[[ $* == *"--jobs 7 --clusters=far"* ]] || { echo "Invalid job id specified" >&2 && exit 1; }
echo "CLUSTER: far"
if mkdir "$site/asked" 2>/dev/null; then echo 7_0; else bash "$site/job" >&2; fi
END
chmod +x bin/*
export PATH=$scratch/bin:$PATH site=$scratch

put right.cu class/a/twice.cu && put wrong.cu class/b/twice.cu && put right.cu class/b/again.cu
expect 3 warpbook grade class --db marks.db --course course --slurm
contains "$err" "fewer than 3 tasks in an array, add --slurm-array-size"
WARPBOOK_SLURM_ARRAY_SIZE=few expect 2 warpbook grade class --db marks.db --slurm
WARPBOOK_SLURM_ARRAY_SIZE=2 expect 0 warpbook grade class --db marks.db --slurm
contains "$err" "Sent Slurm job 7 on the cluster far, for 3 sources"
marks marks.db
scores_are "a=10 b=10"
WARPBOOK_SLURM_ARRAY_SIZE=2 expect 0 warpbook regrade --db marks.db --slurm-array-size 1
equals "$(xargs <sent)" "1 0"
