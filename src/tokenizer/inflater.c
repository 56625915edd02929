#include "tokenizer/inflater.h"

#include "base/alloc.h"

#include <stdlib.h>

struct inflater {
    struct decompressor *decompressor;
    struct bytes input;
    size_t position;
    bool has_unchecked_output; /* Since the end of the last member. */
    enum inflate_fault fault;
    struct bytes (*next_part)(void *source); /* NULL if `input` is the last. */
    void *source;
    size_t earlier_bytes;
};

struct inflater *inflater_new(enum codec codec, struct bytes compressed)
{
    struct inflater *inflater = xmalloc(sizeof *inflater);
    *inflater = (struct inflater){decompressor_new(codec), compressed};
    return inflater;
}

struct inflater *inflater_new_fed(enum codec codec, struct bytes (*next_part)(void *source),
                                  void *source)
{
    struct inflater *inflater = inflater_new(codec, NO_BYTES);
    inflater->next_part = next_part;
    inflater->source = source;
    return inflater;
}

void inflater_free(struct inflater *inflater)
{
    decompressor_free(inflater->decompressor);
    free(inflater);
}

size_t inflater_position(const struct inflater *inflater)
{
    return inflater->earlier_bytes + inflater->position;
}

enum inflate_fault inflater_fault(const struct inflater *inflater)
{
    return inflater->fault;
}

static bool take_next_part(struct inflater *inflater)
{
    if (!inflater->next_part)
        return false;
    inflater->earlier_bytes += inflater->input.size;
    inflater->position = 0;
    inflater->input = inflater->next_part(inflater->source);
    if (!inflater->input.size)
        inflater->next_part = NULL;
    return true;
}

/* Tapes and some uploaders fill the last block with zeros. */
static bool only_padding_is_left(struct inflater *inflater)
{
    do {
        for (size_t at = inflater->position; at < inflater->input.size; at++)
            if (inflater->input.data[at])
                return false;
    } while (take_next_part(inflater));
    return true;
}

static enum inflate_status step(struct inflater *inflater, char *out, size_t room, size_t *size)
{
    if (inflater->position == inflater->input.size)
        take_next_part(inflater);
    const struct bytes in = bytes_head(bytes_after(inflater->input, inflater->position), GIB);
    struct codec_buffers buffers = {in, out, MIN(room, GIB)};
    enum codec_step result = decompressor_step(inflater->decompressor, &buffers);
    const size_t taken = in.size - buffers.in.size, made = (size_t)(buffers.out - out);
    inflater->position += taken;
    *size += made;
    if (result == STEP_ENDED_MEMBER) {
        inflater->has_unchecked_output = false;
        return only_padding_is_left(inflater) ? INFLATE_DONE : INFLATE_MORE;
    }
    inflater->has_unchecked_output |= made > 0;
    if (result == STEP_WITHIN_MEMBER && (taken || made))
        return INFLATE_MORE;
    inflater->fault = !inflater->has_unchecked_output ? INFLATE_BAD_MEMBER_START
                      : result == STEP_FAILED         ? INFLATE_CORRUPT
                                                      : INFLATE_CUT_OFF;
    return INFLATE_DAMAGED;
}

enum inflate_status inflater_read(struct inflater *inflater, char *out, size_t capacity,
                                  size_t *size)
{
    enum inflate_status status = INFLATE_MORE;
    for (*size = 0; status == INFLATE_MORE && *size < capacity;)
        status = step(inflater, out + *size, capacity - *size, size);
    return status;
}
