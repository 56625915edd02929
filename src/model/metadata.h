/* The `metadata` table. Whether a name describes the machine or the file is known here. */
#pragma once

#include "generated/tables/metadata.h"
#include "model/import.h"

enum metadata_mode {
    METADATA_SET,    /* Replaces the value that METADATA_SET gave the name before. */
    METADATA_APPEND, /* One more value of a name whose key_type is "multi". */
    METADATA_REPEAT, /* One more row, although its key_type is "single". */
};

void metadata_put_int(struct import *import, enum metadata_mode mode, struct bytes name,
                      int64_t value);
void metadata_put_text(struct import *import, enum metadata_mode mode, struct bytes name,
                       struct bytes value);

static inline void metadata_set_int(struct import *import, const char *name, int64_t value)
{
    metadata_put_int(import, METADATA_SET, bytes_of(name), value);
}

static inline void metadata_set_text(struct import *import, const char *name, struct bytes value)
{
    metadata_put_text(import, METADATA_SET, bytes_of(name), value);
}

/* The row that METADATA_SET made, or NULL. */
const struct metadata_row *metadata_find(struct import *import, const char *name);

void metadata_set_uuid(struct import *import, uint64_t high, uint64_t low);

/* Gives a trace that has no uuid one that is made from its content. */
void metadata_finish(struct import *import);
