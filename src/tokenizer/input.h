/* Turns a file, a pipe or a member of an archive into bytes, mapped until the pool scope ends. A
 * plain file is mapped as it is. Anything else is read and decompressed on the libuv loop, into a
 * spool. Errors do not name the file. */
#pragma once

#include "base/error.h"
#include "tokenizer/inflater.h"

#include <uv.h>

struct input_reader {
    uv_loop_t *loop;
    size_t memory; /* For all inputs that are held. Larger spools go to scratch files. */
    void (*progress)(void *context, double share);
    void *context;
    uint64_t expansion_left; /* What the file that was last opened may still expand to. */
    size_t memory_used;
};

struct input {
    struct bytes content;
    bool is_damaged;     /* Decompression stopped early, */
    uint64_t damaged_at; /* at this offset in the compressed data. */
    unsigned layers;     /* Of compression and archives, that were around it. */
    bool is_mapped;      /* Otherwise it is pool memory, */
    size_t memory;       /* of this size. */
};

bool input_open(struct input_reader *reader, int fd, struct input *input, struct error *error);

/* Fills up to *size bytes, and sets *size. It may be called on another thread. */
typedef enum inflate_status input_producer(void *source, char *out, size_t *size);

/* Gives the input the content that the producer makes, as one more layer. */
bool input_expand(struct input_reader *reader, input_producer *produce, void *source,
                  struct input *input, struct error *error);

/* Replaces the content with what its layers of compression hold, and UTF-16 text with UTF-8. */
bool input_unwrap(struct input_reader *reader, struct input *input, struct error *error);

/* Only the first damage counts. */
void input_note_damage(struct input *input, uint64_t offset);

/* Frees the content early. Its size stays. */
void input_release(struct input_reader *reader, struct input *input);
