#include "batch/other_files.h"

#include "base/macros.h"

#include <ctype.h>

#define MAGIC(offset, literal, kind)                 \
    {                                                \
        offset, {literal, sizeof(literal) - 1}, kind \
    }

/* Only signatures that junk will not have by chance, which is why this is not libmagic. */
static const struct {
    size_t offset;
    struct bytes signature;
    const char *kind;
} signatures[] = {
    MAGIC(0, "\x89PNG\r\n", "a picture"),
    MAGIC(0, "\xff\xd8\xff", "a picture"),
    MAGIC(0, "GIF8", "a picture"),
    MAGIC(0, "II*\0", "a picture"),
    MAGIC(0, "MM\0*", "a picture"),
    MAGIC(0, "RIFF", "a picture, sound or video"),
    MAGIC(4, "ftyp", "a picture or video"),
    MAGIC(0, "\x1a\x45\xdf\xa3", "a video"),
    MAGIC(0, "OggS", "a sound or video"),
    MAGIC(0, "%PDF-", "a PDF document"),
    MAGIC(0, "\177ELF", "a program"),
    MAGIC(0, "\xcf\xfa\xed\xfe", "a program"),
    MAGIC(0, "dex\n0", "a program"),
    MAGIC(0, "MDMP", "a crash dump"),
    MAGIC(0, "SQLite format 3", "an SQLite database"),
    MAGIC(0, "\0\5\26\7", "macOS file attributes"),
    MAGIC(0, "\0\0\0\1Bud1", "macOS folder settings"),
    MAGIC(0, "\xd0\xcf\x11\xe0", "a Windows document"),
};

static bool is_text(struct bytes head)
{
    for (size_t i = 0; i < head.size; i++) {
        unsigned char character = (unsigned char)head.data[i];
        bool is_control = character < ' ' && !isspace(character) && character != '\033';
        if (is_control || character > 0xfc) /* Erased flash memory reads as 0xff. */
            return false;
    }
    return head.size > 0;
}

/* An error page that was saved as "run1.pftrace" is a lost trace, not a README. */
static bool is_named_as_trace(const char *name)
{
    static const char *const endings[] = {
        ".pftrace", ".perfetto-trace", ".perfetto_trace", ".ctrace", ".fxt", ".pb"};
    static const char *const compressions[] = {"", ".gz", ".zst", ".xz", ".bz2"};
    for (size_t i = 0; i < COUNT_OF(compressions); i++) {
        struct bytes rest = bytes_of(name), compression = bytes_of(compressions[i]);
        if (!bytes_end_with(rest, compression))
            continue;
        rest.size -= compression.size;
        for (size_t j = 0; j < COUNT_OF(endings); j++)
            if (bytes_end_with(rest, bytes_of(endings[j])))
                return true;
    }
    return false;
}

const char *other_file_kind(const char *name, struct bytes head)
{
    for (size_t i = 0; i < COUNT_OF(signatures); i++)
        if (bytes_start_with(bytes_after(head, signatures[i].offset), signatures[i].signature))
            return signatures[i].kind;
    return is_text(head) && !is_named_as_trace(name) ? "text" : NULL;
}
