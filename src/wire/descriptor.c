#include "wire/descriptor.h"

const struct field_descriptor *descriptor_field_named(const struct type_descriptor *type,
                                                      struct bytes name)
{
    for (uint32_t i = 0; i < type->field_count; i++)
        if (bytes_equal(type->fields[i].name, name))
            return &type->fields[i];
    return NULL;
}
