/* Queries that the tests of several packet families share. */
#pragma once

#include "support/text_trace.h"

#define SAMPLES "SELECT ts, name, value FROM counters ORDER BY ts, name, id"
#define RAISED \
    "SELECT name, value FROM stats WHERE value != 0 AND name NOT GLOB '*_ns' ORDER BY name"
#define RAISED_AMONG(pattern) \
    "SELECT name, value FROM stats WHERE name GLOB '" pattern "' AND value != 0 ORDER BY name"

#define expect_stat(database, name, value) \
    expect_rows(database, "SELECT value FROM stats WHERE name = '" name "'", value)

/* The arguments of a table's rows, in the order of their ids. */
#define ARGS_OF(table) \
    "SELECT key, display_value FROM " table " t JOIN args USING (arg_set_id) ORDER BY t.id, key"
