#include "model/packages.h"

#include "model/threads.h"

struct packages {
    struct map first_names; /* By uid_key(). */
    struct map listed;      /* The set of names under each of those. */
};

DATABASE_STATE(packages_of, struct packages)

static uint64_t uid_key(int64_t machine_id, int64_t uid)
{
    return key_mix((uint64_t)uid, (uint64_t)machine_id);
}

struct package_list_row *package_add(struct import *import, string_id name, int64_t uid)
{
    struct packages *packages = packages_of(import);
    const uint64_t key = uid_key(import->machine_id, uid);
    if (!map_find(&packages->first_names, key))
        *map_add(&packages->first_names, key) = name;
    map_slot(&packages->listed, key_mix(key, name));
    if (import->machine_id)
        *guest_package_row_add(import->db) =
            (struct guest_package_row){package_list_row_count(import->db), import->machine_id};
    struct package_list_row *row = package_list_row_add(import->db);
    *row = (struct package_list_row){.package_name = name, .uid = uid};
    return row;
}

void package_note(struct import *import, string_id name, int64_t uid)
{
    if (!map_find(&packages_of(import)->listed, key_mix(uid_key(import->machine_id, uid), name)))
        package_add(import, name, uid);
}

static string_id first_name(struct import *import, int64_t machine_id, int64_t uid)
{
    const uint64_t *name = map_find(&packages_of(import)->first_names, uid_key(machine_id, uid));
    return name ? (string_id)*name : NULL_STRING;
}

string_id package_of_app(struct import *import, uint32_t app_id)
{
    return first_name(import, import->machine_id, app_id);
}

struct bytes package_of_process(struct import *import, int64_t upid)
{
    const struct process_row *process = process_row_at(import->db, upid);
    return text_of(import->db, first_name(import, process->machine_id, process->android_appid));
}
