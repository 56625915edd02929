/* The files of one conversion: those that were named, and all that their archives hold. */
#pragma once

#include "parser/format.h"
#include "pipeline/convert.h"
#include "tokenizer/input.h"

enum source_role {
    SOURCE_TRACE,
    SOURCE_ARCHIVE,
    SOURCE_MANIFEST,
    SOURCE_SKIPPED, /* It is no trace. */
    SOURCE_UNREADABLE,
};

struct source {
    const char *name;      /* As it was given, or as its archive has it. */
    struct source *parent; /* Its archive. */
    enum source_role role;
    const char *type;  /* NULL if it is not known. */
    const char *fault; /* Why it is not read, or not to its end. */
    bool is_encrypted;
    bool is_repeat; /* An earlier trace has the same content. */
    struct input input;
    const struct trace_format *format;
    uint64_t expansion_left; /* For what is compressed inside a trace. */
    int64_t id;              /* In `trace_file`. A trace's is its place in the order. */
    int rank;                /* Traces are put in order by these two. */
    const char *sort_name;
};

struct sources {
    struct input_reader reader;
    VEC(struct source *) all;
    VEC(struct source *) traces; /* In the order in which they are to be read. */
    struct source *manifest;
    struct log_dates log_dates;
    size_t given; /* How many were named. */
};

/* `reader` must be set. CONVERT_WRITTEN means that each input holds a trace or is a manifest. */
enum convert_outcome sources_gather(struct sources *sources, const struct convert_options *options,
                                    struct error *error);

/* The name with those of its archives before it, for messages. */
const char *source_full_name(const struct source *source);

/* Fills `trace_file`, and counts in `stats` the files that were not read, or read twice. */
void sources_store(const struct sources *sources, struct database *db, struct stats *stats);
