#!/usr/bin/env bash
# usage: cross-trace.sh BUILD TRACE...
# Makes an archive of COUNT traces (default: 1,000) under 10 labels by repeating the given ones, and
# asks it one question: with `tracemill query`, and with `duckdb` on its export. The answers must
# agree. Each question is asked three times, and the quickest counts.
set -euo pipefail
mapfile -t traces < <(realpath "${@:2}")
# shellcheck source=bench/common.sh
. "$(dirname "$(realpath "$0")")/common.sh"
PATH=$build:$PATH

ask_archive() {
    tracemill query archive --format csv --raw \
        'SELECT name, count(*) AS n, sum(dur) AS dur FROM slice WHERE dur > 0 GROUP BY name' --then \
        'SELECT label, name, sum(n) AS n, sum(dur) AS dur FROM result JOIN trace ON id = trace_id
         GROUP BY 1, 2 ORDER BY 4 DESC, 1, 2 LIMIT 20'
}

ask_lake() {
    duckdb -csv -c "SELECT label, name, count(*) AS n, sum(dur) AS dur FROM 'lake/slice/*/*.parquet'
        WHERE dur > 0 GROUP BY 1, 2 ORDER BY 4 DESC, 1, 2 LIMIT 20"
}

# usage: measure NAME RUNS COMMAND...   The command's output goes to the file NAME.out.
measure() {
    local TIMEFORMAT='%R %U %S' run
    for ((run = 0; run < $2; run++)); do { time "${@:3}" >"$1.out" 2>log; } 2>&1; done | sort -n |
        awk -v name="$1" 'NR == 1 { printf "%-8s %7.2f s  %7.2f s of CPU\n", name, $1, $2 + $3 }'
}

for ((i = 0; i < ${COUNT:-1000}; i++)); do
    folder=traces/build-$((i * 10 / ${COUNT:-1000}))
    mkdir -p "$folder"
    ln -s "${traces[i % ${#traces[@]}]}" "$folder/$i"
done
measure batch 1 tracemill batch traces -o archive --path-pattern '{label}/*' --no-sync
measure export 1 tracemill export archive -o lake --no-sync
measure rerun 3 tracemill export archive -o lake --no-sync
measure query 3 ask_archive
measure duckdb 3 ask_lake
diff <(tr -d '"\r' <query.out) <(tr -d '"\r' <duckdb.out)
cat export.out
du -sh --si archive lake
duckdb -list -c "SELECT count(*) AS slices FROM 'lake/slice/*/*.parquet'"
