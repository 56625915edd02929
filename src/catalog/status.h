/* What became of a trace: the catalog's `status` column. */
#pragma once

enum status { STATUS_OK, STATUS_DAMAGED, STATUS_FAILED, STATUS_SKIPPED, STATUS_COUNT };

static inline const char *status_name(enum status status)
{
    static const char *const names[STATUS_COUNT] = {"ok", "damaged", "failed", "skipped"};
    return names[status];
}
