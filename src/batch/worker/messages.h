/* What the scheduler and a worker say to each other. Each order gets one report:
 *
 *   INSPECT  a trace     IDENTIFIED, and then CONVERT unless the catalog has it already
 *            an archive  MEMBER, and then CONTINUE, until it says UNPACKED
 *   CONVERT              FINISHED
 *
 * FINISHED may also answer the others, when there is nothing to convert or the work failed. */
#pragma once

#include "base/error.h"
#include "catalog/status.h"
#include "unpack/unpack.h"

#include <limits.h>
#include <stddef.h>
#include <stdint.h>

enum { CONTENT_HASH_SIZE = 33, FACTS_SIZE = 16 * 1024 };

struct order {
    enum { ORDER_INSPECT, ORDER_CONVERT, ORDER_CONTINUE } kind;
    unsigned depth; /* How many archives it is inside. */
    unsigned jobs;
    size_t memory;
    char source[PATH_MAX];
    char path[PATH_MAX]; /* To read, or for CONVERT to write. */
};

struct outcome {
    enum status status;
    struct error error;
    bool may_pass_alone; /* The cause may have been the company, such as a lack of memory. */
    char format[32];
    int64_t trace_bytes, database_bytes, rows;
    int64_t recorded_ms; /* Since 1970. 0 if the trace does not say. */
    /* Labels that the trace holds: key, value, key, value, each with a NUL, up to an empty key. */
    char facts[FACTS_SIZE];
};

struct report {
    enum { REPORT_IDENTIFIED, REPORT_MEMBER, REPORT_UNPACKED, REPORT_FINISHED, REPORT_FATAL } kind;
    bool doubts_members; /* The archive has ended, and turned out to be corrupt. */
    union {
        char content_hash[CONTENT_HASH_SIZE];
        struct member member;
        struct outcome outcome;
        struct error last_words;
    };
};
