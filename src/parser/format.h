/* A kind of trace file. Formats are told by content, after any decompression. */
#pragma once

#include "model/import.h"

/* What a file holds. To a lab, one that lies beside files of an earlier kind is not a run. */
enum file_kind { FILE_TRACE, FILE_PROFILE, FILE_HEAP_DUMP, FILE_LOG, FILE_KINDS };

struct trace_format {
    const char *name;                       /* The metadata's trace_type. */
    bool (*recognizes)(struct bytes trace); /* Should look at little more than the start. */
    /* The whole trace, which stays mapped to the end. Damage is counted and skipped; false means
     * that nothing could be read, and the error then says why, without the file's name. */
    bool (*scan)(struct import *import, struct bytes trace, struct error *error);
    enum file_kind kind;
};

/* NULL if none recognizes it. */
const struct trace_format *trace_format_of(struct bytes trace);

/* One that is known, but not read. */
struct other_format {
    const char *name;  /* To follow "it is". */
    bool is_recording; /* A trace, profile or log, unlike a picture or a program. */
    bool is_near_miss; /* A form of a format that is read, so surely meant as input. */
};

/* NULL if it is not known. It is enough to give the start. */
const struct other_format *other_format_of(struct bytes content);
