#include "base/generator.h"

#include "base/alloc.h"
#include "base/error.h"
#include "base/vec.h"

#include <stdio.h>

struct bytes read_whole_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return NO_BYTES;
    struct buffer content = {0};
    char block[4096];
    for (size_t size; (size = fread(block, 1, sizeof block, file)) > 0;)
        buffer_append(&content, (struct bytes){block, size});
    fclose(file);
    return buffer_bytes(&content);
}

void write_if_changed(const char *folder, struct bytes name, const char *suffix,
                      struct bytes content)
{
    char *path = xasprintf("%s/%.*s%s", folder, BYTES_FORMAT(name), suffix);
    if (!bytes_equal(read_whole_file(path), content)) {
        FILE *file = fopen(path, "wb");
        if (!file || fwrite(content.data, 1, content.size, file) < content.size ||
            fclose(file) != 0)
            fatal("%s: cannot be written", path);
    }
    free(path);
}
