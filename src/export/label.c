#include "export/label.h"

#include "base/hash.h"
#include "base/vec.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>

#define NO_LABEL "__HIVE_DEFAULT_PARTITION__"

enum { MARK_SIZE = 17 };

/* Spark reads each escaped byte as a character of its own, so those beyond ASCII stay as they are.
 */
static void append_character(struct buffer *name, struct bytes character, bool must_escape)
{
    unsigned char first = (unsigned char)character.data[0];
    if (character.size == 1 && (must_escape || !(isalnum(first) || strchr("-._", first))))
        buffer_printf(name, "%%%02X", first);
    else
        buffer_append(name, character);
}

const char *label_folder(const char *label, bool *is_exact)
{
    *is_exact = true;
    if (!label || !*label)
        return LABEL_COLUMN "=" NO_LABEL "/";
    struct buffer name = {0};
    buffer_append(&name, BYTES(LABEL_COLUMN "="));
    bool looks_null = strcasecmp(label, "NULL") == 0 || strcmp(label, NO_LABEL) == 0;
    size_t room_for_mark = 0;
    for (struct bytes rest = bytes_of(label); rest.size;) {
        size_t size = utf8_character_size(rest);
        append_character(&name, size ? bytes_head(rest, size) : BYTES("\uFFFD"),
                         looks_null && rest.data == label);
        *is_exact &= size && name.count <= NAME_MAX;
        room_for_mark = name.count + MARK_SIZE <= NAME_MAX ? name.count : room_for_mark;
        rest = bytes_after(rest, MAX(size, 1));
    }
    if (!*is_exact) { /* Labels that differ must not share a folder. */
        name.count = room_for_mark;
        buffer_printf(&name, "-%016" PRIx64, hash_bytes(bytes_of(label), 0));
    }
    buffer_append(&name, BYTES("/"));
    return name.items;
}
