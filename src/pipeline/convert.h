/* Traces in, one database out: the whole pipeline behind one call.
 *
 * It may fork workers, and it ends the process through fatal() if memory or scratch space runs
 * out, having removed its unfinished output. It can be called any number of times in a process. */
#pragma once

#include "base/error.h"
#include "base/resources.h"
#include "parser/logcat/stamp.h"

#include <stddef.h>
#include <stdint.h>

/* Until it is whole, the database at DIR/NAME is written to DIR/.NAME followed by this. */
#define CONVERT_DRAFT_SUFFIX ".tracemill-draft"

enum convert_stage {
    STAGE_INPUT,
    STAGE_LOOKAHEAD,
    STAGE_TOKENIZE,
    STAGE_DECODE,
    STAGE_ORDER,
    STAGE_MERGE,
    STAGE_ROWS,
    STAGE_PAGES,
    STAGE_FINISH,
    STAGE_COUNT
};

struct database;

struct convert_options {
    int input;              /* An open file or pipe, at its start. The caller closes it. */
    const char *input_name; /* For messages. */
    /* The paths of further files, to be merged with it. */
    char *const *more;
    size_t more_count;
    const char *output;
    const char *scratch; /* NULL: the output's folder. */
    unsigned jobs;       /* At most this many workers. 0: by the cores and the trace's size. */
    size_t memory;       /* 0: convert_default_memory(). */
    bool sync;
    bool no_ftrace_raw; /* Leaves out the rows of `ftrace_event`, as Perfetto's flag does. */
    struct log_dates log_dates;
    /* Optional. Called now and then, with the share of the stage that is done. */
    void (*progress)(void *context, enum convert_stage stage, double share);
    void *progress_context;
    /* Optional. Called once the database is written, while its resident tables can be read. */
    void (*inspect)(void *context, const struct database *db);
    void *inspect_context;
};

enum convert_outcome {
    CONVERT_WRITTEN,
    CONVERT_EMPTY,
    CONVERT_NOT_A_TRACE, /* No format recognizes the content. */
    CONVERT_FAILED,
};

struct convert_result {
    const char *format;   /* A static string: that of the first trace, once it is known. */
    uint64_t trace_bytes; /* After decompression. */
    uint64_t output_bytes;
    int64_t rows;
    unsigned workers;
    double seconds;
    double cpu_seconds[STAGE_COUNT];
    struct error error; /* Names the file and the cause, unless the outcome is CONVERT_WRITTEN. */
};

enum convert_outcome convert_trace(const struct convert_options *options,
                                   struct convert_result *result);

/* For that many conversions at once: 384 MiB each, up to half of what the process may use. */
size_t convert_default_memory(unsigned conversions);
