/* Short ways to write ftrace events and to read what became of them. */
#pragma once

#include "support/packets.h"
#include "support/rows.h"

/* An event of that thread at that time, such as AT(10, 5, "mark_victim { pid: 7 }"). */
#define AT(ts, pid, payload) "event { timestamp: " #ts " pid: " #pid " " payload " } "

#define ON_KERNEL(release, machine)                                                               \
    "packet { system_info { utsname { sysname: 'Linux' release: '" release "' machine: '" machine \
    "' } } } "

#define convert_events(events) convert_text(ON_CPU(0, events))

/* Lines of "track|ts|dur|name", where a track with no name shows its type. */
const char *slices(const char *database);

/* Lines of "track|ts|value". */
const char *samples(const char *database);

/* Lines of "ts|ts", from the slice that a flow leaves to the one that it reaches. */
const char *flows(const char *database);

/* "key=value key=value", by key, for the row of `slice` or `counter` that meets the condition. */
const char *args_of(const char *database, const char *table, const char *condition);
