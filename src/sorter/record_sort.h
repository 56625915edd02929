/* A stable sort for records that are nearly in order: sorted input costs one pass. */
#pragma once

#include "sorter/sorter.h"

/* `space` has room for as many records. */
void records_sort(struct event_record *records, size_t count, struct event_record *space,
                  enum lane_ties ties);
