#include "sql/other_modules.h"

#include "base/embedded.h"
#include "sql/token.h"

extern const struct embedded_file embedded_other_modules[];

bool other_module_next(struct other_module *module)
{
    if (!module->name.data)
        module->rest = bytes_of(embedded_other_modules[0].text);
    module->objects = bytes_split(&module->rest, '\n');
    module->name = bytes_split(&module->objects, ' ');
    return module->name.size;
}

struct bytes other_module_defining(struct bytes name)
{
    for (struct other_module module = {0}; other_module_next(&module);)
        while (module.objects.data)
            if (names_equal(bytes_split(&module.objects, ' '), name))
                return module.name;
    return NO_BYTES;
}
