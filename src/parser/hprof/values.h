/* What the objects of an HPROF dump hold besides references: numbers, strings and arrays. */
#pragma once

#include "parser/hprof/items.h"

struct hprof_values {
    const struct hprof *dump;
    struct buffer text;
    struct map long_strings; /* String ids, by their characters' place, count and coding. */
    size_t characters_left; /* Many strings can be parts of one array, so their total is limited. */
};

struct hprof_values hprof_values_begin(const struct hprof *dump);
void hprof_values_end(struct hprof_values *values);

/* Returns the object's row in _heap_object_data, or NO_ID if it needs none. */
uint32_t hprof_values_put(struct hprof_values *values, const struct hprof_class *class,
                          const uint8_t *start);
