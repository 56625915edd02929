/* Consecutive argument sets on their way to becoming pages. The merge only notes where each set's
 * arguments are. A helper then spells them out, numbers the keys and texts that the block uses, and
 * writes all three tables. Blocks share nothing, so any number can be written at once. */
#pragma once

#include "storage/arg_list.h"
#include "storage/page_jobs.h"
#include "storage/strings.h"

enum { ARG_BLOCK_SETS = 1 << ARG_BLOCK_SHIFT };

/* An argument that can be read with no table of strings at hand. */
struct spelled_arg {
    const struct text *key, *flat_key;
    enum arg_type type;
    int64_t value; /* For ARG_STRING and ARG_JSON, the text_hash() of `text`. */
    struct bytes text;
};

/* A hash of its key and flat key. */
static inline uint64_t spelled_arg_keys(const struct spelled_arg *arg)
{
    return (arg->key ? arg->key->hash : 0) * 3 + (arg->flat_key ? arg->flat_key->hash : 0) + 1;
}

struct spelled_args {
    struct spelled_arg *items; /* A VEC. */
    size_t count, capacity;
};

static inline void spelled_args_put(struct spelled_args *args, const struct text *key,
                                    const struct text *flat_key, enum arg_type type, int64_t value)
{
    VEC_PUSH(args, (struct spelled_arg){key, flat_key, type, value});
}

static inline void spelled_args_put_text(struct spelled_args *args, const struct text *key,
                                         const struct text *flat_key, enum arg_type type,
                                         const struct text *text)
{
    VEC_PUSH(args, (struct spelled_arg){key, flat_key, type, text ? (int64_t)text->hash : 0,
                                        text_bytes(text)});
}

/* Appends an argument whose texts are string ids. */
static inline void spelled_args_add(struct spelled_args *args, const struct strings *strings,
                                    const struct arg *arg)
{
    const struct text *key = strings_at(strings, arg->key);
    const struct text *flat_key = strings_at(strings, arg->flat_key);
    if (arg_holds_text(arg))
        spelled_args_put_text(args, key, flat_key, arg->type, strings_at(strings, arg->value));
    else
        spelled_args_put(args, key, flat_key, arg->type, arg->value);
}

struct arg_source;
typedef void arg_speller(const struct arg_source *source, struct spelled_args *into);

/* Where a set's arguments are. `spell` appends them, at least one. It runs on any thread, so it may
 * read only what no longer changes. */
struct arg_source {
    arg_speller *spell;
    const void *first;
    union {
        const void *second;
        size_t kept_count; /* Without `spell`: see struct arg_block. */
    };
};

enum arg_table { ARG_ROWS, ARG_KEYS, ARG_TEXTS, ARG_TABLES };

/* What a block has become. */
struct arg_pages {
    int64_t first_id;
    struct {
        struct bytes leaves;
        int64_t row_count;
    } of[ARG_TABLES];
    int64_t replaced_bytes; /* See text_mend(). */
};

struct arg_block {
    struct page_job job;
    struct arg_sets *sets;
    int64_t first_id;
    bool is_last;
    VEC(struct arg_source) sources;
    /* The arguments of sources without `spell`, one set after another. */
    struct spelled_args kept;
    struct arg_pages written;
};

/* Once written, it is emptied and joins the spare blocks of its `sets`. Unless it is the last of
 * the database, it must make at least two rows. */
void arg_block_submit(struct arg_block *block);
