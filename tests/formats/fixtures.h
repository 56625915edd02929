/* What the tests of the formats other than protobuf share. */
#pragma once

#include "base/vec.h"
#include "core/fixtures.h"

#define SLICES "SELECT ts, dur, depth, name FROM slice ORDER BY ts, depth, name"

/* The counters that make a trace damaged. */
#define LOSSES "SELECT name, value FROM stats WHERE severity = 'data_loss' AND value > 0 ORDER BY 1"

const char *convert_string(const char *trace);

/* The same with single quotes for double ones. */
const char *convert_json(const char *trace);

/* With a byte-order mark and CRLF. */
struct bytes as_saved_on_windows(const char *text);

int64_t stat_of(const char *database, const char *name);

/* Converts the file with one worker and with eight, expects the same rows, and returns a database.
 */
const char *convert_both_ways(const char *path);

/* `message` must be part of the error. */
void expect_refused(struct bytes content, const char *message);
