#include "parser/proto/field_values.h"

#include "wire/descriptor.h"

#include <ctype.h>

string_id enum_word(struct database *db, uint32_t type, struct bytes prefix, uint64_t value,
                    const char *otherwise)
{
    struct bytes name = descriptor_enum_name(builtin_type(type), (int32_t)value);
    if (!name.data)
        return intern_c(db, otherwise);
    char word[64];
    name = bytes_head(bytes_after(name, prefix.size), sizeof word);
    for (size_t i = 0; i < name.size; i++)
        word[i] = (char)tolower(name.data[i]);
    return intern(db, (struct bytes){word, name.size});
}
