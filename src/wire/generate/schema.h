/* Reads the schema files, which are words separated by white space. `#` starts a comment.
 *
 *     package perfetto.protos          applies to the types after it
 *     message Outer.Inner              names are unique without their package
 *         pid:int32 name:string        numbers start at 1 and go up by one...
 *         7=children:Outer.Inner[]     ...unless given. [] is repeated; so is [packed]
 *         rest:message                 a message whose body is not described
 *         extensions                   the fields after this word are extensions
 *         1000=owner:int32@pid         @pid, @tid, or @SomeEnum for a mask of that enum's bits
 *     enum Outer.State
 *         IDLE BUSY 10=GONE            numbers start at 0
 */
#pragma once

#include "base/vec.h"
#include "wire/descriptor.h"

struct schema_type {
    struct bytes name, full_name;
    const char *path;
    bool is_enum;
    VEC(struct field_descriptor) fields;
    VEC(struct bytes) field_types; /* The name of each field's type, if it has one. */
};

struct schema {
    VEC(struct schema_type) types; /* Once resolved, a type's id is its index plus one. */
};

/* Both end the process at the first mistake. */
void schema_read(struct schema *schema, const char *path);
void schema_resolve(struct schema *schema);
