/* The packages that are installed, and the device's users. */
#include "model/packages.h"

#include "generated/tables/android.h"
#include "parser/android/android.h"

IMPORT_STATE(names_listed, struct map) /* A recording may list them more than once. */
MACHINE_STATE(user_rows, struct map)

static void add_package(struct import *import, const PackagesList__Package *package)
{
    string_id name = FIELD_STRING(import->db, package, name);
    if ((*map_slot(names_listed(import), name))++)
        return;
    struct package_list_row *row = package_add(import, name, package->uid);
    row->debuggable = package->debuggable != 0;
    row->profileable_from_shell = package->profileable_from_shell != 0;
    row->version_code = package->version_code;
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

static void set_user(struct import *import, const UserList__User *user)
{
    struct map *rows = user_rows(import);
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
