#include "parser/logcat/report_members.h"

#include "base/macros.h"

#include <fnmatch.h>
#include <stddef.h>

bool report_member_is_dump(const char *path)
{
    static const char *const patterns[] = {"proto/*.proto", "FS/data/tombstones/*", "lshal-debug/*",
                                           "dumpstate_board*", "visible_windows.zip*"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (fnmatch(patterns[i], path, 0) == 0)
            return true;
    return false;
}

bool report_member_is_copy(const char *path)
{
    return fnmatch("FS/*", path, 0) == 0;
}
