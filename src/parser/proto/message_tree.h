/* A protobuf message of unknown type that can be changed in place.
 *
 * Without a type, a text cannot be told from a message, so bytes stay as they are until something
 * looks inside. They are not copied. Nodes are in pool memory and are never freed, so one that has
 * been taken out of the tree can still be used, to no effect. */
#pragma once

#include "base/vec.h"
#include "wire/cursor.h"

/* The values of one field, in the order of their keys. */
struct tree_field {
    uint32_t number;
    bool is_map; /* Otherwise a key is a position. */
    VEC(struct tree_node *) values;
};

struct tree_node {
    enum { NODE_UNSET, NODE_NUMBER, NODE_BYTES, NODE_OPEN } state;
    struct field value;              /* Of a number or bytes. */
    VEC(struct tree_field *) fields; /* Of an open message, by number. */
    struct tree_field *holder;       /* NULL for the root. */
    uint64_t key;
};

/* All of these add to *work about the bytes that they have used or read. Those that can fail do so
 * if a node is not of the kind that they need. */

/* Makes it an open message. */
bool tree_open(struct tree_node *node, uint64_t *work);

/* Of an open message. NULL if it has no such value and `adds` is false. */
struct tree_field *tree_field(struct tree_node *node, uint32_t number, bool adds, uint64_t *work);

/* Adds an unset one if there is none. */
struct tree_node *tree_value(struct tree_field *field, uint64_t key, uint64_t *work);

/* Makes the field a map, whose messages have their key in the field `key_number`. */
bool tree_make_map(struct tree_field *field, uint32_t key_number, uint64_t *work);

bool tree_set(struct tree_node *node, struct field value);
void tree_remove(struct tree_node *node, uint64_t *work);

struct merge_rules {
    bool spares_open;   /* A field that is an open message stays as it is. */
    bool empty_removes; /* Empty bytes remove their field. */
};

/* Each field of the message takes the place of all values that the node has for it. */
bool tree_merge(struct tree_node *node, struct bytes message, struct merge_rules rules,
                uint64_t *work);

/* Appends the fields of a message. */
void tree_write(const struct tree_node *node, struct buffer *out, uint64_t *work);
