#!/usr/bin/env bash
# usage: bench/run.sh BUILD_FOLDER     (or: make bench)
# Converts made-up traces and prints the median of three runs for each. It works in BUILD_FOLDER,
# which should be on a real disk with 3 GB free.
set -euo pipefail
# shellcheck source=bench/common.sh
. "$(dirname "$0")/common.sh"

median_time() {
    for _ in 1 2 3; do time_once "$@"; done | sort -n | sed -n 2p
}

measure() {
    "$build/make-trace" "$@" >trace
    local wall cpu serial synced
    read -r wall cpu serial < <(median_time --no-sync)
    read -r synced _ < <(median_time)
    awk -v name="$*" -v size="$(stat -c %s trace)" -v wall="$wall" -v cpu="$cpu" -v serial="$serial" \
        -v synced="$synced" -v memory="$(peak memory_of --no-sync)" 'BEGIN {
        printf "%-20s %7.2f %7.0f %7.2f %7s %9.2f %9.0f\n",
            name, wall, size / 1e6 / wall, cpu, serial, synced, memory * 1024 / 1e6 }'
}

printf '%-20s %7s %7s %7s %7s %9s %9s\n' trace 'wall s' MB/s 'CPU s' serial 'synced s' 'memory MB'
measure linux 200M
measure linux 200M reversed
measure strings 200M
measure chrome 200M
measure json 500M
measure perf 200M
measure hprof 200M
