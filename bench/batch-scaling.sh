#!/usr/bin/env bash
# usage: batch-scaling.sh TRACEMILL [FOLDER]
# Times batches of 1,000 and 10,000 small traces in a temporary folder under FOLDER. It fails unless
# the larger takes at most 11 times as long, at flat memory, and its rerun under a twentieth.
# It needs GNU time (Debian: time). Each figure is from the fastest of RUNS runs (default: 3).
set -euo pipefail

tracemill=$(realpath "$1")
generate=$(dirname "$(realpath "$0")")/../tests/batch/small-traces.sh
work=$(realpath "$(mktemp -d "${2:-.}/batch-scaling-XXXXXX")")
trap 'rm -rf "$work"' EXIT
cd "$work"

# Appends "wall, user and system seconds, kB of the largest process" to the file $1.
measure() {
    command time -a -o "$1" -f '%e %U %S %M' "$tracemill" batch "$2" -o out --no-sync &>log
}

"$generate" 1000 small
"$generate" 10000 large
for ((run = 0; run < ${RUNS:-3}; run++)); do
    for inputs in small large; do
        rm -rf out
        sync --file-system .
        measure "$inputs.times" "$inputs"
    done
    measure rerun.times large
done

for name in small large rerun; do sort -n "$name.times" | sed -n 1p; done | awk '
    BEGIN { split("1,000 traces;10,000 traces;10,000 again", names, ";") }
    {
        seconds[NR] = $1; memory[NR] = $4
        printf "%-14s %6.2f s  %6.2f s of CPU  %5.1f MB\n", names[NR], $1, $2 + $3, $4 / 1000
    }
    END {
        growth = seconds[2] / seconds[1]; rerun = seconds[3] / seconds[2]
        extra = (memory[2] - memory[1]) / 1000
        printf "time:   %.1f times as long (at most 11)\n", growth
        printf "memory: %.1f MB more (at most 8, for caches to fill)\n", extra
        printf "rerun:  %.1f%% of the first run (under 5%%)\n", rerun * 100
        exit !(growth <= 11 && extra <= 8 && rerun < 0.05)
    }'
