#include "parser/stacks/java_names.h"

#include "base/macros.h"

struct bytes java_described_type(struct bytes type)
{
    const struct bytes opening = BYTES("java.lang.Class<");
    if (!bytes_start_with(type, opening) || !bytes_end_with(type, BYTES(">")))
        return NO_BYTES;
    return bytes_after(bytes_head(type, type.size - 1), opening.size);
}

struct bytes java_base_class(struct bytes type)
{
    struct bytes described = java_described_type(type);
    struct bytes base = described.data ? described : type;
    while (bytes_end_with(base, BYTES("[]")))
        base.size -= 2;
    return base;
}

/* Preinstalled apps, whose paths do not hold their package. */
static struct bytes preinstalled_package(struct bytes location)
{
    static const struct {
        const char *mark; /* The start of the path if it has a slash first, else any part of it. */
        const char *package;
    } apps[] = {
        {"/system_ext/priv-app/SystemUIGoogle/SystemUIGoogle.apk", "com.android.systemui"},
        {"/system_ext/priv-app/NexusLauncherRelease/NexusLauncherRelease.apk",
         "com.google.android.apps.nexuslauncher"},
        {"/product/app/LatinIMEGooglePrebuilt/LatinIMEGooglePrebuilt.apk",
         "com.google.android.inputmethod.latin"},
        {"/product/app/Maps/Maps.apk", "com.google.android.apps.maps"},
        {"/product/app/Photos/Photos.apk", "com.google.android.apps.photos"},
        {"/product/app/PrebuiltBugle/PrebuiltBugle.apk", "com.google.android.apps.messaging"},
        {"/product/app/PrebuiltGmail/PrebuiltGmail.apk", "com.google.android.gm"},
        {"/product/priv-app/Phonesky/Phonesky.apk", "com.android.vending"},
        {"/product/priv-app/Velvet/Velvet.apk", "com.google.android.googlequicksearchbox"},
        {"/product/priv-app/WellbeingPrebuilt/WellbeingPrebuilt.apk",
         "com.google.android.apps.wellbeing"},
        {"DevicePersonalizationPrebuilt", "com.google.android.as"},
        {"MatchMaker", "com.google.android.as"},
        {"DeviceIntelligenceNetworkPrebuilt", "com.google.android.as.oss"},
        {"SettingsIntelligenceGooglePrebuilt", "com.google.android.settings.intelligence"},
        {"PrebuiltGmsCore", "com.google.android.gms"},
        {"com.google.android.gms", "com.google.android.gms"},
    };
    for (size_t i = 0; i < COUNT_OF(apps); i++) {
        struct bytes mark = bytes_of(apps[i].mark);
        if (mark.data[0] == '/' ? bytes_start_with(location, mark)
                                : bytes_find(location, mark) >= 0)
            return bytes_of(apps[i].package);
    }
    return NO_BYTES;
}

/* What follows "/data/app/" in the path of an installed app, or of code unpacked from one. */
static struct bytes installed_path(struct bytes location)
{
    const struct bytes folder = BYTES("/data/app/");
    if (bytes_start_with(location, folder))
        return bytes_after(location, folder.size);
    const struct bytes unpacked = BYTES("dex extracted in memory from /data/app/");
    ptrdiff_t at = bytes_find(location, unpacked);
    return at < 0 ? NO_BYTES : bytes_after(location, at + unpacked.size);
}

struct bytes package_of_location(struct bytes location, bool *malformed)
{
    struct bytes package = preinstalled_package(location);
    struct bytes rest = installed_path(location);
    *malformed = false;
    if (package.data || !rest.data)
        return package;

    /* PACKAGE-RANDOM/base.apk, which since Android 11 is in a folder ~~RANDOM. */
    if (bytes_start_with(rest, BYTES("~")))
        bytes_split(&rest, '/');
    struct bytes folder = bytes_split(&rest, '/');
    package = bytes_split(&folder, '-');
    *malformed = !rest.data || !folder.data;
    return *malformed ? NO_BYTES : package;
}
