# shellcheck shell=bash
# For tests of labs: forged records, real accounts, and an sshd on loopback. Source lib.sh or tmux.sh first.
: "${scratch:?}" "${root:?}"

# A syncer ends once its membership file is gone, and holds its lock until then.
stop_syncers() {
    find "$scratch" -name seat.json -delete
    find "$scratch" -name 'courier-*' -exec flock -w 30 {} true \;
}
at_exit stop_syncers

# forge FILE JSON [WORK]: writes a record for the lab in $lab. JSON is a jq object that overrides parts of its first line.
forge() {
    local work=${3:-'{}'}
    jq -cn --slurpfile plan "${lab:?}/lab.json" --argjson bytes $((${#work} + 1)) \
        "{format: 1, lab: \$plan[0].id, host: \"desk\", made: now, sent: now, joined: now, exercises: [], work_bytes: \$bytes} + $2" >"$1"
    echo "$work" >>"$1"
    chmod 644 "$1"
}

# backdate MINUTES: the lab in $lab was opened that long ago.
backdate() {
    local plan
    plan=$(jq -c --argjson ago $(($1 * 60)) '.opened -= $ago | (.exercises[].released | numbers) -= $ago' "$lab/lab.json")
    echo "$plan" >"$lab/lab.json"
}

# board_says FILTER VALUE: waits until the JSON of the lab in $lab gives that.
board_value() { warpbook lab watch "$lab" --json | jq -cr "$1"; }
board_gives() { [[ $(board_value "$1") == "$2" ]]; }
board_says() { eventually board_gives "$1" "$2" || fail "$1 is $(board_value "$1"), not $2"; }

need_root() { ((EUID == 0)) || skip "separate accounts need root"; }

# Accounts are named $prefix-NAME, and have their homes and one read-only install in $scratch.
prefix=wb$$
use_accounts() {
    need_root
    command -v useradd >/dev/null || skip "no useradd"
    chmod 755 "$scratch"
    cmake --install "$(dirname "$WARPBOOK")" --prefix "$scratch/prefix" >/dev/null
    chmod -R a+rX,a-w "$scratch/prefix"
    mkdir -m 755 "$scratch/homes"
}

# Other tests may hold the password file's lock for a moment.
remove_account() {
    pgrep -u "$1" | xargs -r kill -KILL 2>/dev/null || true
    WARPBOOK_TEST_PATIENCE=20 eventually userdel --force "$1" 2>/dev/null
    # userdel leaves a group that has other members.
    ! getent group "$1" >/dev/null || WARPBOOK_TEST_PATIENCE=20 eventually groupdel "$1"
}

# add_account NAME [USERADD-OPTION...]
add_account() {
    local account=$prefix-$1 home=$scratch/homes/$1
    useradd --no-create-home --no-log-init --user-group --home-dir "$home" --password '*' --shell /bin/sh "${@:2}" "$account"
    at_exit "remove_account $account"
    install -d -m 700 -o "$account" -g "$account" "$home"
}

# Leaves in the array `becoming` the words that run a command as NAME, at home, with nothing of our environment.
become() {
    becoming=(setpriv --reuid "$prefix-$1" --regid "$prefix-$1" --init-groups env -i -C "$scratch/homes/$1"
        "HOME=$scratch/homes/$1" "PATH=$scratch/prefix/bin:$PATH" LC_ALL=C.UTF-8 TERM=tmux-256color ${CUDACXX:+"CUDACXX=$CUDACXX"})
}

# as NAME [VARIABLE=VALUE...] COMMAND...
as() {
    become "$1"
    "${becoming[@]}" "${@:2}"
}

need_sshd() { [[ -x /usr/sbin/sshd && -n $(command -v ssh) ]] || skip "no sshd"; }

sshd_has_started() { grep -q 'Server listening' "$scratch/sshd.log" || ! kill -0 "$sshd" 2>/dev/null; }

# Listens on $ssh_port, which is chosen at the first start.
start_sshd() {
    local port
    [[ -d /run/sshd ]] || mkdir -m 755 /run/sshd
    [[ -e $scratch/host-key ]] || { ssh-keygen -q -t ed25519 -N '' -f "$scratch/host-key" && at_exit stop_sshd; }
    for port in ${ssh_port:-$(shuf -i 20000-32000 -n 20)}; do
        : >"$scratch/sshd.log"
        /usr/sbin/sshd -D -f /dev/null -E "$scratch/sshd.log" -h "$scratch/host-key" -o "ListenAddress=127.0.0.1:$port" \
            -o PidFile=none -o UsePAM=no -o PasswordAuthentication=no -o KbdInteractiveAuthentication=no -o "AllowUsers=$prefix-*" &
        sshd=$!
        wait_until sshd_has_started
        if grep -q 'Server listening' "$scratch/sshd.log"; then ssh_port=$port && return; fi
    done
    fail "sshd did not start: $(<"$scratch/sshd.log")"
}

with_descendants() {
    local child
    echo "$1"
    for child in $(pgrep -P "$1"); do with_descendants "$child"; done
}

# Ends its logins too, as a lost network would.
stop_sshd() {
    [[ -n ${sshd-} ]] || return 0
    { with_descendants "$sshd" | xargs kill -KILL || true; wait "$sshd" || true; } 2>/dev/null
    sshd=
}

# let_in LAPTOP NAME: the account LAPTOP can `ssh server`, and is NAME there.
let_in() {
    as "$1" mkdir -m 700 .ssh
    as "$1" ssh-keygen -q -t ed25519 -N '' -f .ssh/id_ed25519
    printf 'Host server\n HostName 127.0.0.1\n Port %s\n User %s\n' "$ssh_port" "$prefix-$2" | as "$1" tee .ssh/config >/dev/null
    echo "[127.0.0.1]:$ssh_port $(<"$scratch/host-key.pub")" | as "$1" tee .ssh/known_hosts >/dev/null
    as "$2" mkdir -m 700 .ssh
    as "$2" tee .ssh/authorized_keys <"$scratch/homes/$1/.ssh/id_ed25519.pub" >/dev/null
}

# With tmux.sh. sit_down NAME [VARIABLE=VALUE...] opens a window with that account's shell, and `at NAME` goes back to it.
at() { tmux select-window -t "=$1"; }
sit_down() {
    become "$1"
    tmux new-window -n "$1" "${becoming[@]}" "${@:2}" 'PS1=$ ' HISTFILE=/dev/null bash --norc --noprofile
    see '$'
}
