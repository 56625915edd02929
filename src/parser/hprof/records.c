/* The first pass over an HPROF dump. Whatever it lists is whole, so later steps check no bounds. */
#include "parser/hprof/items.h"
#include "parser/text.h"

enum record_tag {
    RECORD_TEXT = 0x01,       /* id | text */
    RECORD_CLASS_NAME = 0x02, /* number (4) | class | stack (4) | text */
    RECORD_ALLOCATION_SITES = 0x06,
    RECORD_WHOLE_HEAP = 0x0c,
    RECORD_CPU_SAMPLES = 0x0d,
    RECORD_SETTINGS = 0x0e,
    RECORD_SEGMENT = 0x1c,
    RECORD_LAST_SEGMENT = 0x2c,
};

enum { RECORD_SIZE_AT = 5, RECORD_HEAD = 9 };

/* ART's, which names the heap of the objects after it: number (4) | text */
enum { ITEM_HEAP = 0xfe };

/* By tag. Each has the id of its object and then other ids and bytes, which are not read. */
static const struct root_form {
    uint8_t ids, bytes;
    enum heap_root_type type;
} root_forms[UINT8_MAX + 1] = {
    [0x01] = {2, 0, HEAP_ROOT_JNI_GLOBAL},
    [0x02] = {1, 8, HEAP_ROOT_JNI_LOCAL},
    [0x03] = {1, 8, HEAP_ROOT_JAVA_FRAME},
    [0x04] = {1, 4, HEAP_ROOT_NATIVE_STACK},
    [0x05] = {1, 0, HEAP_ROOT_STICKY_CLASS},
    [0x06] = {1, 4, HEAP_ROOT_THREAD_BLOCK},
    [0x07] = {1, 0, HEAP_ROOT_MONITOR_USED},
    [0x08] = {1, 8, HEAP_ROOT_THREAD_OBJECT},
    [0xff] = {1, 0, HEAP_ROOT_UNKNOWN},
    /* ART's. The last marks an object as unreachable. */
    [0x89] = {1, 0, HEAP_ROOT_INTERNED_STRING},
    [0x8a] = {1, 0, HEAP_ROOT_FINALIZING},
    [0x8b] = {1, 0, HEAP_ROOT_DEBUGGER},
    [0x8c] = {1, 0, HEAP_ROOT_REFERENCE_CLEANUP},
    [0x8d] = {1, 0, HEAP_ROOT_VM_INTERNAL},
    [0x8e] = {1, 8, HEAP_ROOT_JNI_MONITOR},
    [0x90] = {1, 0, HEAP_NOT_A_ROOT},
};

struct listing {
    struct hprof *dump;
    struct stats *stats;
    struct map heaps; /* Their numbers, by the id of their name. */
    uint16_t heap;
    bool has_heap, awaits_last_segment, has_other_profile, is_cut;
};

static size_t bytes_left(const struct hprof *dump, const uint8_t *at)
{
    return (size_t)(hprof_at(dump, dump->file.size) - at);
}

/* Each entry has `key_size` bytes and then a type. Returns the list's size. */
static size_t read_list(const struct hprof *dump, const uint8_t *start, size_t key_size,
                        bool has_values, struct hprof_list *list)
{
    const size_t left = bytes_left(dump, start);
    size_t size = 2;
    if (left < size)
        return HPROF_CUT;
    *list = (struct hprof_list){start + size, hprof_number(start, size)};
    for (size_t i = 0; i < list->count; i++) {
        size += key_size + 1;
        if (size > left)
            return HPROF_CUT;
        const size_t value_size = dump->value_sizes[start[size - 1]];
        if (!value_size)
            return HPROF_CORRUPT;
        size += has_values ? value_size : 0;
    }
    return size <= left ? size : HPROF_CUT;
}

size_t hprof_read_class(const struct hprof *dump, const uint8_t *start,
                        struct hprof_class_item *item)
{
    const size_t id_size = dump->id_size, superclass_at = 1 + id_size + 4;
    size_t size = superclass_at + 6 * id_size + 4;
    if (size > bytes_left(dump, start))
        return HPROF_CUT;
    item->superclass_id = hprof_id(dump, start + superclass_at);
    item->loader_id = hprof_id(dump, start + superclass_at + id_size);
    item->instance_size = (uint32_t)hprof_number(start + size - 4, 4);
    struct hprof_list *const lists[] = {&item->constants, &item->statics, &item->fields};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        const size_t list_size =
            read_list(dump, start + size, lists[i] == &item->constants ? 2 : id_size,
                      lists[i] != &item->fields, lists[i]);
        if (list_size == HPROF_CUT || list_size == HPROF_CORRUPT)
            return list_size;
        size += list_size;
    }
    return size;
}

static size_t instance_or_array_size(const struct hprof *dump, const uint8_t *start)
{
    const size_t head_size = hprof_item_head_size(dump, *start);
    if (head_size > bytes_left(dump, start))
        return HPROF_CUT;
    const struct hprof_item item = hprof_item_at(dump, start);
    if (item.count > INT32_MAX || !dump->value_sizes[item.type] ||
        (item.type == HPROF_OBJECT && item.tag != HPROF_OBJECT_ARRAY))
        return HPROF_CORRUPT;
    return head_size + (item.tag == HPROF_STRIPPED_ARRAY ? 0 : hprof_values_size(dump, &item));
}

/* It may be more than the file has left. */
static size_t item_size(const struct hprof *dump, const uint8_t *start)
{
    const struct root_form *root = &root_forms[*start];
    struct hprof_class_item class;
    switch (*start) {
    case HPROF_CLASS:
        return hprof_read_class(dump, start, &class);
    case HPROF_INSTANCE:
    case HPROF_OBJECT_ARRAY:
    case HPROF_NUMBER_ARRAY:
    case HPROF_STRIPPED_ARRAY:
        return instance_or_array_size(dump, start);
    case ITEM_HEAP:
        return 1 + 4 + dump->id_size;
    default:
        return root->ids ? 1 + root->ids * dump->id_size + root->bytes : HPROF_CORRUPT;
    }
}

static void enter_heap(struct listing *listing, uint64_t name_id)
{
    struct hprof *dump = listing->dump;
    uint64_t *heap = map_slot(&listing->heaps, name_id);
    if (!*heap && dump->heap_name_ids.count < UINT16_MAX) {
        VEC_PUSH(&dump->heap_name_ids, name_id);
        *heap = dump->heap_name_ids.count;
    }
    stats_add(listing->stats, STAT_hprof_heap_dump_errors, !*heap);
    listing->heap = (uint16_t)*heap;
}

static void list_item(struct listing *listing, size_t offset)
{
    struct hprof *dump = listing->dump;
    const uint8_t *item = hprof_at(dump, offset);
    const uint64_t id = hprof_id(dump, item + 1);
    switch (*item) {
    case HPROF_CLASS: {
        const uint32_t class = hprof_note_class(dump, id);
        dump->classes.items[class].item = item;
        break;
    }
    case HPROF_INSTANCE:
        stats_raise(listing->stats, STAT_hprof_instance_counter);
        break;
    case HPROF_OBJECT_ARRAY:
        stats_raise(listing->stats, STAT_hprof_object_array_counter);
        break;
    case HPROF_NUMBER_ARRAY:
    case HPROF_STRIPPED_ARRAY:
        stats_raise(listing->stats, STAT_hprof_primitive_array_counter);
        break;
    case ITEM_HEAP:
        enter_heap(listing, hprof_id(dump, item + 1 + 4));
        return;
    default:
        if (root_forms[*item].type != HEAP_NOT_A_ROOT) {
            VEC_PUSH(&dump->roots, (struct hprof_root){id, root_forms[*item].type});
            stats_raise(listing->stats, STAT_hprof_root_counter);
        }
        return;
    }
    VEC_PUSH(&dump->objects, (struct hprof_object){id, offset, listing->heap});
}

static bool is_record_tag(uint8_t tag)
{
    return (tag >= RECORD_TEXT && tag <= RECORD_SETTINGS) || tag == RECORD_SEGMENT ||
           tag == RECORD_LAST_SEGMENT;
}

/* Where the record's header says that it ends. */
static size_t record_end(const struct hprof *dump, size_t offset)
{
    return offset + RECORD_HEAD + hprof_number(hprof_at(dump, offset + RECORD_SIZE_AT), 4);
}

static bool is_whole_record(const struct hprof *dump, size_t offset)
{
    return offset + RECORD_HEAD <= dump->file.size && is_record_tag(*hprof_at(dump, offset)) &&
           record_end(dump, offset) <= dump->file.size;
}

static bool ends_record(const struct hprof *dump, size_t offset)
{
    return offset == dump->file.size || is_whole_record(dump, offset);
}

/* Both return where to go on. */
static size_t skip_corrupt(const struct listing *listing, size_t from, size_t to)
{
    const struct hprof *dump = listing->dump;
    import_count_corrupt(dump->import, listing->stats,
                         bytes_after(bytes_head(dump->file, to), from));
    return to;
}

static size_t cut_off(struct listing *listing, size_t offset)
{
    mark_truncated(listing->dump->import, listing->stats, listing->dump->file.data + offset);
    listing->is_cut = true;
    return listing->dump->file.size;
}

/* Items have no size, so one that cannot be read costs the rest of its segment. */
static size_t list_segment(struct listing *listing, size_t at, size_t end)
{
    const struct hprof *dump = listing->dump;
    stats_raise(listing->stats, STAT_hprof_heap_dump_counter);
    for (size_t size; at < end; at += size) {
        size = at < dump->file.size ? item_size(dump, hprof_at(dump, at)) : HPROF_CUT;
        const bool is_whole = size != HPROF_CORRUPT && size <= dump->file.size - at;
        if (UNLIKELY(!is_whole) && end > dump->file.size)
            return cut_off(listing, at);
        /* Some writers leave a part of the last item out of the segment's size. */
        if (UNLIKELY(!is_whole || (at + size > end && !ends_record(dump, at + size))))
            return skip_corrupt(listing, at, end);
        list_item(listing, at);
    }
    stats_add(listing->stats, STAT_hprof_segment_overshoot_counter, at > end);
    return at;
}

/* Any but a segment. False if it is too short for its kind. */
static bool list_record(struct listing *listing, size_t offset)
{
    struct hprof *dump = listing->dump;
    const uint8_t tag = *hprof_at(dump, offset), *body = hprof_at(dump, offset + RECORD_HEAD);
    const size_t size = record_end(dump, offset) - offset - RECORD_HEAD;
    switch (tag) {
    case RECORD_TEXT:
        if (size < dump->id_size)
            return false;
        *map_slot(&dump->texts, hprof_id(dump, body)) = offset;
        stats_raise(listing->stats, STAT_hprof_string_counter);
        return true;
    case RECORD_CLASS_NAME: {
        if (size < 2 * (4 + dump->id_size))
            return false;
        const uint32_t class = hprof_note_class(dump, hprof_id(dump, body + 4));
        dump->classes.items[class].name_id = hprof_id(dump, body + 4 + dump->id_size + 4);
        dump->classes.items[class].has_name = true;
        stats_raise(listing->stats, STAT_hprof_class_counter);
        return true;
    }
    case RECORD_LAST_SEGMENT:
        listing->awaits_last_segment = false;
        return true;
    default:
        listing->has_other_profile |= tag == RECORD_ALLOCATION_SITES || tag == RECORD_CPU_SAMPLES;
        ++*stats_at(listing->stats, STAT_tracemill_hprof_records_skipped, tag);
        return true;
    }
}

/* The first place from which several whole records follow one another, or the end of the file. */
static size_t find_records(const struct hprof *dump, size_t from)
{
    enum { CONVINCING = 4 };
    for (; from < dump->file.size; from++) {
        size_t at = from, count = 0;
        for (; count < CONVINCING && is_whole_record(dump, at); count++)
            at = record_end(dump, at);
        if (count == CONVINCING || (count > 1 && at == dump->file.size))
            return from;
    }
    return from;
}

static size_t list_next(struct listing *listing, size_t at)
{
    const struct hprof *dump = listing->dump;
    if (at + RECORD_HEAD > dump->file.size)
        return cut_off(listing, at);
    const uint8_t tag = *hprof_at(dump, at);
    const size_t end = record_end(dump, at);
    if (tag == RECORD_SEGMENT || tag == RECORD_WHOLE_HEAP) {
        listing->has_heap = true;
        listing->awaits_last_segment = tag == RECORD_SEGMENT;
        return list_segment(listing, at + RECORD_HEAD, end);
    }
    if (is_whole_record(dump, at) && list_record(listing, at))
        return end;
    if (end <= dump->file.size && ends_record(dump, end))
        return skip_corrupt(listing, at, end);
    const size_t next = find_records(dump, at + 1);
    return next == dump->file.size && is_record_tag(tag) ? cut_off(listing, at)
                                                         : skip_corrupt(listing, at, next);
}

bool hprof_list(struct hprof *dump, size_t first_record)
{
    struct listing listing = {dump, dump->import->stats};
    for (size_t at = first_record; at < dump->file.size;)
        at = list_next(&listing, at);
    map_free(&listing.heaps);
    if (!listing.has_heap && listing.has_other_profile)
        return false;
    if (!listing.is_cut && (!listing.has_heap || listing.awaits_last_segment))
        cut_off(&listing, dump->file.size);
    return true;
}

struct bytes hprof_text(const struct hprof *dump, uint64_t id)
{
    const uint64_t *offset = map_find(&dump->texts, id);
    if (!offset)
        return NO_BYTES;
    return bytes_after(bytes_head(dump->file, record_end(dump, *offset)),
                       *offset + RECORD_HEAD + dump->id_size);
}
