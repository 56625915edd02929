#!/usr/bin/env bash
# usage: export.sh BUILD TRACE...
# Times the conversion of each trace, the export of its database, and the same tables through
# pyarrow, which `python` must have. The first two are the median of RUNS runs (default: 5), taken in
# turn, and pyarrow runs once. Nothing waits for the disk.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
mapfile -t traces < <(realpath "${@:2}")
# shellcheck source=bench/common.sh
. "$here/common.sh"

median() { sort -n "$1" | sed -n "$((($(wc -l <"$1") + 1) / 2))p"; }
bytes() { find "$1" -type f -printf '%s\n' | awk '{ sum += $1 } END { print sum }'; }

# Appends the wall, user and system seconds to the file $1.
measure() {
    local TIMEFORMAT='%R %U %S'
    { time "${@:2}" &>log; } 2>>"$1" || { cat log >&2 && return 1; }
}

for trace in "${traces[@]}"; do
    rm -rf ./*
    for ((run = 0; run < ${RUNS:-5}; run++)); do
        rm -rf trace.db lake
        sync --file-system .
        measure convert.times "$build/tracemill" convert "$trace" -o trace.db --no-sync
        measure export.times "$build/tracemill" export trace.db -o lake --no-sync
    done
    measure pyarrow.times python "$here/pyarrow_export.py" trace.db lake arrow
    echo "$trace"
    {
        echo "convert $(median convert.times) $(bytes trace.db)"
        echo "export $(median export.times) $(bytes lake)"
        echo "pyarrow $(median pyarrow.times) $(bytes arrow)"
    } | awk 'NR == 1 { wall = $2; size = $5 }
        { printf "  %-8s %6.2f s (%5.1f times)  %6.2f s of CPU  %6.1f MB (%.2f)\n",
              $1, $2, $2 / wall, $3 + $4, $5 / 1e6, $5 / size }'
done
