/* Finds the files that a batch's arguments stand for, and picks one share of them. */
#pragma once

#include "base/bytes.h"
#include "catalog/input_share.h"

struct inputs {
    char *const *names; /* Files, folders, @LIST files, and "-" for a tar on standard input. */
    size_t count;
    struct input_share share;
    const char *stream_name; /* What stands for "-" in the catalog, or NULL. */
};

struct input {
    const char *file;    /* Absolute, so that a rerun from elsewhere knows it. */
    struct bytes folder; /* The input that it was found in, or absent. */
    int64_t size;
    int64_t modified_ms;
    int64_t stamp;       /* Changes whenever the content may have. */
    const char *problem; /* Why it cannot be read, or NULL. */
    bool is_stream;      /* Then `file` is only its name, and it has no size or stamp. */
};

typedef void input_visitor(void *context, const struct input *input);

bool inputs_have_stream(const struct inputs *inputs);

/* What the catalog calls the first of them, from the heap. */
char *inputs_first_name(const struct inputs *inputs);

/* Catches mistakes in the arguments before anything is written. */
bool inputs_check(const struct inputs *inputs, const char *output, struct error *error);

/* False if a list cannot be read. Any other trouble is an input with a `problem`. `listing` becomes
 * a hash of the names and sizes of the files of all shares. */
bool inputs_list(const struct inputs *inputs, const char *output, input_visitor *visit,
                 void *context, uint64_t *listing, struct error *error);
