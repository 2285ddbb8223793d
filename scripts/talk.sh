# shellcheck shell=bash
# How the set-up scripts speak and ask. All messages go to stderr.

say() { printf 'warpbook: %s\n' "$*" >&2; }
have() { command -v "$1" >/dev/null; }
at_terminal() { [[ -t 0 && -t 2 && ${agreed-} != yes ]]; }

give_up() {
    say "$@"
    exit 3
}

# With nobody to ask, the answer is yes.
agrees() {
    local answer
    at_terminal || return 0
    read -r -p "$1 [Y/n] " answer && [[ $answer != [nN]* ]]
}

# noting COMMAND...: shows its progress, and adds its errors to $errors. They are not kept in a file, as the disk may be full.
errors=
noting() {
    local said status=0
    { said=$(LC_ALL=C.UTF-8 "$@" 2>&1 >&3 3>&-) || status=$?; } 3>&2
    errors+=${said:+$said$'\n'}
    return $status
}

disk_was_full() { [[ $errors =~ No\ space\ left|Disk\ quota\ exceeded|enough\ free\ space ]]; }

# explain_errors SOURCE: the cause of those errors and the remedy, where SOURCE is what was being downloaded from.
explain_errors() {
    local unreachable='Temporary failure|Could not resolve|not known|unreachable|Connection (refused|reset|broken)'
    unreachable+='|Unable to connect|Could not connect|timed out|ProxyError|NewConnectionError|dns error|error sending request'
    if disk_was_full; then
        echo "the disk is full. Free some space, and run this again"
    elif [[ $errors =~ CERTIFICATE_VERIFY_FAILED|UnknownIssuer|Certificate\ verification\ failed ]]; then
        echo "the certificate of $1 is not trusted. If a proxy stands between, install its certificate, and run this again"
    elif [[ $errors =~ $unreachable ]]; then
        echo "$1 could not be reached. Check the network and any proxy, and run this again"
    elif [[ $errors =~ DO\ NOT\ MATCH\ THE\ HASHES|is\ invalid|IncompleteRead|incomplete-download|Hash\ Sum ]]; then
        echo "the download from $1 broke off. Run this again"
    else
        printf 'it failed with these words:\n%s\n' "$(grep . <<<"$errors" | tail -n 5 | sed 's/^/    /')"
    fi
}
