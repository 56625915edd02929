#include "batch/worker/other_files.h"

#include "base/macros.h"
#include "parser/format.h"
#include "parser/logcat/report_members.h"

#include <ctype.h>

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

/* Whether the test passes for what follows any zip in the name, or any folder or archive that is
 * called as Android calls its reports, which people unpack and pack again. */
static bool is_in_report_as(const char *name, bool (*test)(const char *path))
{
    for (struct bytes rest = bytes_of(name), part; part = bytes_split(&rest, '/'), rest.data;)
        if ((bytes_end_with(part, BYTES(".zip")) || bytes_start_with(part, BYTES("bugreport"))) &&
            test(rest.data))
            return true;
    return false;
}

bool is_other_by_name(const char *name)
{
    return is_in_report_as(name, report_member_is_dump);
}

const char *other_file_kind(const char *name, struct bytes head)
{
    if (is_other_by_name(name) ||
        (is_in_report_as(name, report_member_is_copy) && !is_named_as_trace(name)))
        return "a part of a bug report";
    const struct other_format *known = other_format_of(head);
    if (known && !known->is_recording)
        return known->name;
    if (known && known->is_near_miss)
        return NULL;
    return !is_text(head) || is_named_as_trace(name) ? NULL : known ? known->name : "text";
}
