/* A kind of trace file. Formats are told by content, after any decompression. */
#pragma once

#include "model/import.h"
#include "parser/file_kind.h"

struct trace_format {
    const char *name;                       /* The metadata's trace_type. */
    bool (*recognizes)(struct bytes trace); /* Should look at little more than the start. */
    /* The whole trace, which stays mapped to the end. Damage is counted and skipped; false means
     * that nothing could be read, and the error then says why, without the file's name. */
    bool (*scan)(struct import *import, struct bytes trace, struct error *error);
    enum file_kind kind;
};

/* Both are NULL if there is none. */
const struct trace_format *trace_format_of(struct bytes trace);
const struct trace_format *trace_format_named(const char *name);

/* One that is known, but not read. */
struct other_format {
    const char *name;  /* To follow "it is". */
    bool is_recording; /* A trace, profile or log, unlike a picture or a program. */
    bool is_near_miss; /* A form of a format that is read, so surely meant as input. */
};

/* NULL if it is not known. It is enough to give the start. */
const struct other_format *other_format_of(struct bytes content);
