/* Turns a JSON value into args below a walker's current key, as its parser reports the pieces.
 * Nulls are not reported, so they are left out and take no place in an array. */
#pragma once

#include "parser/walker.h"

struct json_args {
    struct walker *walker;
    size_t depth;
    size_t skipped_depth; /* How far the parser is inside a container that is too deep. */
    bool has_arrays;
    struct {
        uint32_t key;
        bool is_array;
    } open[WALKER_MAX_DEPTH];
};

/* Parses a whole value. What precedes an error stays. True if it has an array. */
bool json_args_walk(struct walker *walker, struct bytes json);

/* For a caller that has a parser of its own. */
static inline void json_args_begin(struct json_args *args, struct walker *walker)
{
    args->walker = walker;
    args->depth = args->skipped_depth = 0;
    args->has_arrays = false;
}

/* Closes what an error left open. */
static inline void json_args_end(struct json_args *args)
{
    for (; args->depth; args->depth--)
        walker_ascend(args->walker);
}

/* Moves to the key of the next value. An object's key has been entered already. */
static inline void json_args_start_value(struct json_args *args)
{
    if (!args->depth || !args->open[args->depth - 1].is_array)
        return;
    walker_leave(args->walker, args->open[args->depth - 1].key);
    walker_enter_index(args->walker, (*walker_array_length(args->walker))++);
}

static inline void json_args_add(struct json_args *args, enum arg_type type, int64_t value)
{
    if (!args->skipped_depth) {
        json_args_start_value(args);
        walker_add(args->walker, type, value);
    }
}

static inline void json_args_key(struct json_args *args, struct bytes key)
{
    if (!args->skipped_depth) {
        walker_leave(args->walker, args->open[args->depth - 1].key);
        walker_enter(args->walker, key);
    }
}

static inline void json_args_open(struct json_args *args, bool is_array)
{
    if (args->skipped_depth || !walker_descend(args->walker)) {
        args->skipped_depth++;
        return;
    }
    json_args_start_value(args);
    args->open[args->depth].key = args->walker->key;
    args->open[args->depth++].is_array = is_array;
}

static inline void json_args_close(struct json_args *args)
{
    if (args->skipped_depth) {
        args->skipped_depth--;
    } else {
        args->depth--;
        walker_ascend(args->walker);
    }
}
