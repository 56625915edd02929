/* The built-in types together with those that one trace describes for itself.
 *
 * A zeroed struct holds just the built-ins. Additions live in pool memory, and move the fields of
 * the types that they change, but never a type. Look-ups write nothing. */
#pragma once

#include "base/map.h"
#include "base/vec.h"
#include "wire/descriptor.h"

struct descriptor_pool {
    VEC(struct added_type *) types; /* By id. NULL for a built-in that the trace left alone. */
    struct map ids;                 /* Of new types, by the hash of their full name. */
};

struct added_type {
    struct type_descriptor type;
    VEC(struct field_descriptor) fields;
    uint16_t *slots;
};

/* Never NULL: NO_TYPE gives a message with no fields. */
static inline const struct type_descriptor *descriptor_pool_type(const struct descriptor_pool *pool,
                                                                 uint32_t id)
{
    const struct added_type *added = id < pool->types.count ? pool->types.items[id] : NULL;
    return added ? &added->type : builtin_type(id);
}

/* The id of a full name, with or without its leading dot. NO_TYPE if there is none. */
uint32_t descriptor_pool_find(const struct descriptor_pool *pool, struct bytes name);

/* Adds the messages, enums and extensions of a FileDescriptorSet. A type that exists gains the new
 * members: its fields stay as they are, and its enum values take the new names. False if any part
 * was malformed or contradicted what is known; all the rest is still added. */
bool descriptor_pool_add_set(struct descriptor_pool *pool, struct bytes set);

/* Adds a lone DescriptorProto as a new message that no name finds. NO_TYPE if it is malformed. */
uint32_t descriptor_pool_add_message(struct descriptor_pool *pool, struct bytes message);
