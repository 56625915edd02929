/* `args` is often the largest table, and mostly text. As a frame it would be held whole, and every
 * text would be looked up and interned twice. So its pages are streamed into the row groups. */
#pragma once

#include "export/scan.h"
#include "sql/tables/stored.h"

/* For a view of which args_are_known(). False if it met anything unusual; SQLite must then give the
 * rows that follow those it added. */
bool scan_args(struct scan *scan, struct store *store);
