#!/usr/bin/env bash
# usage: tracemill-array.sh SHARDS DIR INPUT... [BATCH OPTION]...
#        tracemill-array.sh export SHARDS DIR LAKE [EXPORT OPTION]...
#
# Submits `tracemill batch` to Slurm as an array of SHARDS tasks, which write to DIR.shards/, and
# one more job that merges those into DIR when they have ended. Prints the id of that job.
# Every node must see the same files. Run it again to convert only what is new or failed.
#
# The second form submits `tracemill export` as one array, with its logs in LAKE.logs/.
#
# sbatch reads SBATCH_PARTITION, SBATCH_ACCOUNT, SBATCH_TIMELIMIT and SBATCH_WAIT from the
# environment. CPUS and MEMORY_MB size each task, and TRACEMILL names the program.

#SBATCH --job-name=tracemill
#SBATCH --nodes=1
set -euo pipefail

tracemill=${TRACEMILL:-tracemill}
cpus=${CPUS:-4}
memory_mb=${MEMORY_MB:-$((cpus * 512))}
memory=$((memory_mb * 3 / 4))M # A quarter is left for what --memory does not count.

convert_shard() {
    local shards=$1 folder=$2
    shift 2
    "$tracemill" batch "$@" -o "$folder.shards/$SLURM_ARRAY_TASK_ID" --shard "auto/$shards" \
        -j "$cpus" --memory "$memory"
    touch "$folder.shards/$SLURM_ARRAY_TASK_ID.done"
}

# Merges whatever there is, and then fails if a shard did not end well.
merge_shards() {
    local shards=$1 folder=$2 parts=() status=0 shard
    for ((shard = 0; shard < shards; shard++)); do
        if [[ -e $folder.shards/$shard/catalog.db ]]; then parts+=("$folder.shards/$shard"); fi
        if [[ ! -e $folder.shards/$shard.done ]]; then
            echo "shard $shard did not end well: see $folder.shards/$shard.log" >&2
            status=1
        fi
    done
    "$tracemill" merge "${parts[@]}" -o "$folder"
    return "$status"
}

submit() {
    local shards=$1 folder=${2%/} array
    shift 2
    mkdir -p "$folder.shards"
    rm -f "$folder.shards"/*.done
    array=$(env -u SBATCH_WAIT sbatch --parsable --array="0-$((shards - 1))" \
        --cpus-per-task="$cpus" --mem="${memory_mb}M" --output="$folder.shards/%a.log" \
        "$0" --convert "$shards" "$folder" "$@")
    sbatch --parsable --dependency="afterany:${array%%;*}" --mem="${memory_mb}M" \
        --output="$folder.shards/merge.log" "$0" --merge "$shards" "$folder"
}

export_shard() {
    local shards=$1 folder=$2 lake=$3
    shift 3
    "$tracemill" export "$folder" -o "$lake" "$@" --shard "auto/$shards" -j "$cpus" --memory "$memory"
}

submit_export() {
    local shards=$1 logs=${3%/}.logs
    mkdir -p "$logs"
    sbatch --parsable --array="0-$((shards - 1))" --cpus-per-task="$cpus" --mem="${memory_mb}M" \
        --output="$logs/%a.log" "$0" --export "$@"
}

if [[ ${1-} == --convert ]]; then
    convert_shard "${@:2}"
elif [[ ${1-} == --merge ]]; then
    merge_shards "${@:2}"
elif [[ ${1-} == --export ]]; then
    export_shard "${@:2}"
elif (($# >= 4)) && [[ $1 == export && $2 =~ ^[1-9][0-9]*$ ]]; then
    submit_export "${@:2}"
elif (($# >= 3)) && [[ $1 =~ ^[1-9][0-9]*$ ]]; then
    submit "$@"
else
    echo "usage: ${0##*/} SHARDS DIR INPUT... [BATCH OPTION]..." >&2
    echo "       ${0##*/} export SHARDS DIR LAKE [EXPORT OPTION]..." >&2
    exit 2
fi
