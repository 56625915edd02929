/* The packages that are installed, and the device's users. */
#include "parser/android/packages.h"

#include "generated/tables/android.h"
#include "parser/android/android.h"

struct installed {
    struct map names, names_with_uids;
    struct map names_by_uid;
    struct map user_rows;
};

IMPORT_STATE(installed_of, struct installed)

static void add_package(struct import *import, const PackagesList__Package *package)
{
    struct installed *installed = installed_of(import);
    string_id name = FIELD_STRING(import->db, package, name);
    if (map_find(&installed->names, name))
        return;
    map_add(&installed->names, name);
    map_slot(&installed->names_with_uids, key_mix(name, (uint64_t)package->uid));
    if (!map_find(&installed->names_by_uid, (uint64_t)package->uid))
        *map_add(&installed->names_by_uid, (uint64_t)package->uid) = name;
    *package_list_row_add(import->db) = (struct package_list_row){
        .package_name = name,
        .uid = package->uid,
        .debuggable = package->debuggable != 0,
        .profileable_from_shell = package->profileable_from_shell != 0,
        .version_code = package->version_code,
    };
}

void package_note(struct import *import, string_id name, int64_t uid)
{
    struct map *listed = &installed_of(import)->names_with_uids;
    const uint64_t key = key_mix(name, (uint64_t)uid);
    if (map_find(listed, key))
        return;
    map_add(listed, key);
    *package_list_row_add(import->db) = (struct package_list_row){.package_name = name, .uid = uid};
}

void packages_scan(struct import *import, const struct packet *packet)
{
    PackagesList *list = PACKET_UNPACK(import, packet->payload, packages_list);
    if (!list)
        return;
    stats_set(import->stats, STAT_packages_list_has_read_errors, list->read_error != 0);
    stats_set(import->stats, STAT_packages_list_has_parse_errors, list->parse_error != 0);
    for (size_t i = 0; i < list->n_packages; i++)
        add_package(import, list->packages[i]);
    PACKET_FREE(list);
}

string_id package_of_app(struct import *import, uint32_t app_id)
{
    const uint64_t *name = map_find(&installed_of(import)->names_by_uid, app_id);
    return name ? (string_id)*name : NULL_STRING;
}

static void set_user(struct import *import, const UserList__User *user)
{
    struct map *rows = &installed_of(import)->user_rows;
    struct android_user_list_row *row = map_find_object(rows, (uint32_t)user->uid);
    if (!row) {
        row = android_user_list_row_add(import->db);
        *map_add(rows, (uint32_t)user->uid) = (uintptr_t)row;
    }
    row->android_user_id = user->uid;
    row->type = FIELD_STRING(import->db, user, type);
}

void users_scan(struct import *import, const struct packet *packet)
{
    UserList *list = PACKET_UNPACK(import, packet->payload, user_list);
    if (!list)
        return;
    if (list->error < 0)
        import_count(import, STAT_user_list_errors);
    for (size_t i = 0; i < list->n_users; i++)
        set_user(import, list->users[i]);
    PACKET_FREE(list);
}
