/* A process's memory mappings, from /proc/PID/smaps: as one message for each, or packed as one
 * array for each column. */
#include "generated/tables/smaps.h"
#include "generated/wire/profiles.h"
#include "model/bounds.h"
#include "model/threads.h"
#include "parser/profiles/families.h"
#include "parser/proto/field_values.h"

#define COLUMN(member) offsetof(struct smaps_row, member)

/* The field of each number in a SmapsEntry and in PackedSmaps, or 0 where there is none. */
static const struct column {
    size_t offset;
    uint32_t entry_field, packed_field;
} columns[] = {
    {COLUMN(aggregate_count), 0, PackedSmaps_aggregate_count},
    {COLUMN(size_kb), SmapsEntry_size_kb, PackedSmaps_size_kb},
    {COLUMN(private_dirty_kb), SmapsEntry_private_dirty_kb, PackedSmaps_private_dirty_kb},
    {COLUMN(swap_kb), SmapsEntry_swap_kb, PackedSmaps_swap_kb},
    {COLUMN(start_address), SmapsEntry_start_address, 0},
    {COLUMN(module_timestamp), SmapsEntry_module_timestamp, 0},
    {COLUMN(protection_flags), SmapsEntry_protection_flags, 0},
    {COLUMN(private_clean_resident_kb), SmapsEntry_private_clean_resident_kb,
     PackedSmaps_private_clean_kb},
    {COLUMN(shared_dirty_resident_kb), SmapsEntry_shared_dirty_resident_kb,
     PackedSmaps_shared_dirty_kb},
    {COLUMN(shared_clean_resident_kb), SmapsEntry_shared_clean_resident_kb,
     PackedSmaps_shared_clean_kb},
    {COLUMN(locked_kb), SmapsEntry_locked_kb, PackedSmaps_locked_kb},
    {COLUMN(proportional_resident_kb), SmapsEntry_proportional_resident_kb, PackedSmaps_pss_kb},
    {COLUMN(rss_kb), 0, PackedSmaps_rss_kb},
    {COLUMN(anonymous_kb), 0, PackedSmaps_anonymous_kb},
    {COLUMN(pss_dirty_kb), 0, PackedSmaps_pss_dirty_kb},
    {COLUMN(swap_pss_kb), 0, PackedSmaps_swap_pss_kb},
};

struct path {
    string_id whole, trimmed;
};

static void set_column(struct smaps_row *row, const struct column *column, uint64_t value)
{
    memcpy((char *)row + column->offset, &value, sizeof value);
}

static struct path intern_path(struct database *db, struct bytes path)
{
    const struct bytes mark = BYTES(" (deleted)");
    string_id whole = intern(db, path);
    if (!bytes_end_with(path, mark))
        return (struct path){whole, whole};
    return (struct path){whole, intern(db, bytes_head(path, path.size - mark.size))};
}

static void add_row(struct import *import, struct smaps_row row, struct path path)
{
    row.path = path.whole;
    row.path_trimmed = path.trimmed;
    row.is_deleted = path.whole != path.trimmed;
    *smaps_row_add(import->db) = row;
    bounds_cover(import, row.ts);
}

static void add_entry(struct import *import, struct smaps_row row, struct bytes message)
{
    struct database *db = import->db;
    const struct field_set entry = fields_of(message);
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        if (columns[i].entry_field)
            set_column(&row, &columns[i], fields_number(&entry, columns[i].entry_field));
    row.file_name = intern(db, fields_bytes(&entry, SmapsEntry_file_name));
    row.module_debugid = intern(db, fields_bytes(&entry, SmapsEntry_module_debugid));
    row.module_debug_path = intern(db, fields_bytes(&entry, SmapsEntry_module_debug_path));
    add_row(import, row, intern_path(db, fields_bytes(&entry, SmapsEntry_path)));
}

/* The arrays that a PackedSmaps has, which should all be as long. */
struct arrays {
    struct repeated values[COUNT_OF(columns)];
    const struct column *columns[COUNT_OF(columns)];
    size_t count;
};

static void arrays_open(struct arrays *arrays, struct bytes packed, bool is_summed)
{
    arrays->count = 0;
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        struct repeated values = repeated_in(packed, columns[i].packed_field), probe = values;
        uint64_t first;
        bool is_required = is_summed && values.number == PackedSmaps_aggregate_count;
        if (is_required || repeated_next_number(&probe, &first)) {
            arrays->values[arrays->count] = values;
            arrays->columns[arrays->count++] = &columns[i];
        }
    }
}

/* Returns how many of them had one more value. */
static size_t arrays_read(struct arrays *arrays, struct smaps_row *row)
{
    size_t found = 0;
    for (size_t i = 0; i < arrays->count; i++) {
        uint64_t value;
        if (repeated_next_number(&arrays->values[i], &value)) {
            set_column(row, arrays->columns[i], value);
            found++;
        }
    }
    return found;
}

/* Rows that sum up all mappings of a path come in the order of the paths; others name theirs.
 * False if the arrays do not fit together, which keeps the rows before that. */
static bool add_packed(struct import *import, struct smaps_row row, struct bytes packed)
{
    VEC(struct path) paths = {0};
    FOR_EACH_MESSAGE (path, packed, PackedSmaps_string_table)
        VEC_PUSH(&paths, intern_path(import->db, path));
    bool is_summed = proto_find(packed, PackedSmaps_aggregate_count).number != 0;
    struct repeated names = repeated_in(packed, PackedSmaps_name_id);
    struct arrays arrays;
    arrays_open(&arrays, packed, is_summed);

    bool fits = true;
    for (uint64_t at = 0; fits; at++) {
        uint64_t name = at;
        bool is_named = is_summed ? at < paths.count : repeated_next_number(&names, &name);
        size_t found = arrays_read(&arrays, &row);
        if (!is_named) {
            fits = found == 0 && !repeated_next_number(&names, &name) && !names.malformed;
            break;
        }
        fits = found == arrays.count && name < paths.count;
        if (fits)
            add_row(import, row, paths.items[name]);
    }
    VEC_FREE(&paths);
    return fits;
}

void smaps_apply(struct import *import, const struct packet *packet)
{
    struct field_set fields;
    if (!fields_read(&fields, packet->payload))
        packet_count_malformed(import);
    const struct smaps_row row = {
        .upid = process_get(import, (uint32_t)fields_number(&fields, SmapsPacket_pid)),
        .ts = packet->ts,
        .aggregate_count = 1,
    };
    if (!fields_have(&fields, SmapsPacket_packed_entries)) {
        FOR_EACH_MESSAGE (entry, packet->payload, SmapsPacket_entries)
            add_entry(import, row, entry);
    } else if (!add_packed(import, row, fields_bytes(&fields, SmapsPacket_packed_entries))) {
        import_count(import, STAT_smaps_parser_errors);
    }
}
