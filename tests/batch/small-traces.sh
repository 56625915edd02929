#!/usr/bin/env bash
# usage: small-traces.sh COUNT DIR
# Writes COUNT different Perfetto traces of 200 instant events each, 100 to a folder.
set -euo pipefail

# Sets `packet` to these bytes, escaped for printf's %b:
# packet { timestamp: $1 trusted_packet_sequence_id: 1 track_event { type: TYPE_INSTANT name: $2 } }
make_packet() {
    printf -v packet '%s%02x%s%06d' '\x0a\x11\x40\x' "$1" '\x50\x01\x5a\x0b\x48\x03\xba\x01\x06' "$2"
}

common=
for ((event = 0; event < 199; event++)); do
    make_packet $((event / 2 + 1)) $((event % 20))
    common+=$packet
done
for ((trace = 0; trace < $1; trace++)); do
    if ((trace % 100 == 0)); then mkdir -p "$2/$((trace / 100))"; fi
    make_packet 101 "$trace"
    printf %b "$common$packet" >"$2/$((trace / 100))/$trace.pftrace"
done
