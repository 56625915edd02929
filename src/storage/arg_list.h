/* The arguments of one row, while they are gathered. The same code can fill a list in the merge,
 * where texts become string ids, and in a worker, where they become refs into its store. */
#pragma once

#include "base/stored_numbers.h"
#include "base/vec.h"

struct arg {
    uint32_t key;      /* A text: "a.b[2].c". */
    uint32_t flat_key; /* The same without indexes: "a.b.c". */
    enum arg_type type;
    int64_t value; /* A text for ARG_STRING and ARG_JSON; a double's bits for ARG_REAL. */
};

struct arg_list {
    uint32_t (*add_text)(void *owner, struct bytes text); /* An absent text is 0. */
    void *owner;
    struct arg *items; /* A VEC: set count to 0 to reuse it, VEC_FREE when done with the list. */
    size_t count, capacity;
};

static inline bool arg_type_is_text(enum arg_type type)
{
    return type == ARG_STRING || type == ARG_JSON;
}

static inline bool arg_holds_text(const struct arg *arg)
{
    return arg_type_is_text(arg->type);
}

static inline uint32_t args_text(const struct arg_list *args, struct bytes text)
{
    return args->add_text(args->owner, text);
}

static inline int64_t real_bits(double value)
{
    int64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* The form for hot paths, whose callers keep their texts. If a key repeats, the last one wins. */
static inline void args_put(struct arg_list *args, uint32_t key, uint32_t flat_key,
                            enum arg_type type, int64_t value)
{
    VEC_PUSH(args, (struct arg){key, flat_key, type, value});
}

static inline void args_add(struct arg_list *args, const char *key, enum arg_type type,
                            int64_t value)
{
    uint32_t text = args_text(args, bytes_of(key));
    args_put(args, text, text, type, value);
}

static inline void args_add_string(struct arg_list *args, const char *key, struct bytes value)
{
    args_add(args, key, ARG_STRING, args_text(args, value));
}

static inline void args_add_real(struct arg_list *args, const char *key, double value)
{
    args_add(args, key, ARG_REAL, real_bits(value));
}
