#!/usr/bin/env bash
# usage: slurm.sh TRACEMILL
# Runs contrib/slurm/tracemill-array.sh on a private one-node Slurm cluster on the loopback address.
# It needs root, and Debian's slurm-wlm and munge. SLURM_TEST_PORT moves its two ports.
set -euo pipefail

if ((EUID != 0)) || ! type slurmctld slurmd munged >/dev/null; then
    echo "SKIP: this test needs root, slurm-wlm and munge" >&2
    exit 77
fi
# Slurm listens on the address of the host's name, so any other would open it to the network.
if [[ $(getent ahostsv4 "$(hostname)") != 127.* ]]; then
    echo "SKIP: this host's name must resolve to a loopback address" >&2
    exit 77
fi
TRACEMILL=$(realpath "$1")
here=$(dirname "$(realpath "$0")")
port=${SLURM_TEST_PORT:-16817}
work=$(mktemp -d)
daemons=()

stop_cluster() {
    local status=$?
    if ((status)); then tail -n 15 "$work"/*.log "$work"/{out.shards,lake.logs}/*.log >&2 || true; fi
    kill "${daemons[@]}" || true
    wait
    rm -rf "$work"
}

wait_until() {
    for _ in $(seq 100); do
        if "$@"; then return; fi
        sleep 0.2
    done
    return 1
}

node_is_idle() {
    [[ $(sinfo --noheader --format=%t) == idle ]]
}

start_cluster() {
    cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=2048
PartitionName=main Nodes=localhost Default=YES
END
    export SLURM_CONF=$work/slurm.conf
    mkdir state spool
    mungekey --create --keyfile=munge.key
    munged --foreground --key-file="$work/munge.key" --socket="$work/munge.socket" \
        --pid-file="$work/munged.pid" --seed-file="$work/munge.seed" >munged.log 2>&1 &
    daemons+=($!)
    wait_until test -S munge.socket
    slurmctld -D >slurmctld.log 2>&1 &
    daemons+=($!)
    slurmd -D -N localhost >slurmd.log 2>&1 &
    daemons+=($!)
    wait_until node_is_idle
}

run_array() {
    TRACEMILL=$TRACEMILL CPUS=1 SBATCH_WAIT=1 timeout 180 \
        "$here/../../contrib/slurm/tracemill-array.sh" 3 out in --tag label=night
}

expect() {
    local found
    found=$("$TRACEMILL" query "${@:2}" --format csv | tail -n 1)
    if [[ $found != "$1" ]]; then
        echo "FAIL: expected $1, found $found" >&2
        exit 1
    fi
}

trap stop_cluster EXIT
chmod 755 "$work"
cd "$work"
start_cluster

"$here/small-traces.sh" 30 in
run_array
expect 30,6000 out 'SELECT id FROM slice' --where "label = 'night'" \
    --then 'SELECT count(DISTINCT trace_id), count(*) FROM result'

TRACEMILL=$TRACEMILL CPUS=1 SBATCH_WAIT=1 timeout 180 \
    "$here/../../contrib/slurm/tracemill-array.sh" export 3 out lake --tables slice
[[ $(cat lake.logs/*.log | grep -c '] ok ') == 30 ]]
[[ $("$TRACEMILL" export out -o lake --tables slice) == '0 exported, 0 relabelled, 30 up to date'* ]]

# A bad trace fails the last job, and costs none of the others.
"$here/small-traces.sh" 33 in
: >in/empty.pftrace
if run_array; then
    echo "FAIL: the failed trace went unnoticed" >&2
    exit 1
fi
expect 33,1 out/catalog.db "SELECT sum(status = 'ok'), sum(status = 'failed') FROM trace"
echo PASS
