#!/usr/bin/env bash
# usage: bench/run.sh BUILD_FOLDER     (or: make bench)
# Converts made-up traces and prints the median of three runs for each. It works in BUILD_FOLDER,
# which should be on a real disk with 3 GB free.
set -euo pipefail
build=$(realpath "$1")
work=$(mktemp -d "$build/bench-XXXXXX")
trap 'rm -rf "$work"' EXIT
cd "$work"

# Anonymous and shared memory of a process and its children, in kB. File pages are left out.
memory_of() {
    local children=() files=("/proc/$1/status")
    read -ra children <"/proc/$1/task/$1/children" || true
    for child in "${children[@]}"; do files+=("/proc/$child/status"); done
    awk '/^Rss(Anon|Shmem)/ { sum += $2 } END { print sum + 0 }' "${files[@]}"
}

# Sampling takes time from the conversion, so memory has a run of its own.
peak_memory() {
    local peak=0 now
    "$build/tracemill" convert trace -o out.db --quiet --no-sync &
    while [[ -e /proc/$!/task ]]; do
        now=$(memory_of $! 2>/dev/null) || now=0
        ((now <= peak)) || peak=$now
        sleep 0.02
    done
    wait $!
    echo "$peak"
}

# Prints the wall and CPU seconds, and the serial share.
time_once() {
    rm -f out.db
    sync
    "$build/tracemill" convert trace -o out.db --quiet --timings "$@" 2>&1 |
        awk '/^serial/ { share = $3 } /^total/ { print $4, $2, share }'
}

median_time() {
    for _ in 1 2 3; do time_once "$@"; done | sort -n | sed -n 2p
}

measure() {
    "$build/make-trace" "$@" >trace
    local wall cpu serial synced
    read -r wall cpu serial < <(median_time --no-sync)
    read -r synced _ < <(median_time)
    awk -v name="$*" -v size="$(stat -c %s trace)" -v wall="$wall" -v cpu="$cpu" -v serial="$serial" \
        -v synced="$synced" -v memory="$(peak_memory)" 'BEGIN {
        printf "%-20s %7.2f %7.0f %7.2f %7s %9.2f %9.0f\n",
            name, wall, size / 1e6 / wall, cpu, serial, synced, memory * 1024 / 1e6 }'
}

printf '%-20s %7s %7s %7s %7s %9s %9s\n' trace 'wall s' MB/s 'CPU s' serial 'synced s' 'memory MB'
measure linux 200M
measure linux 200M reversed
measure strings 200M
measure chrome 200M
measure json 500M
