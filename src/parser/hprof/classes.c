/* The classes of an HPROF dump: their names, fields and ancestors. */
#include "parser/hprof/items.h"

#include <inttypes.h>

/* Each field's name repeats that of its class, so a long one would be stored many times. */
enum { NAME_BYTES_MAX = 2048 };

static const struct {
    const char *name;
    char letter; /* In the JVM's descriptors. */
} number_types[HPROF_TYPES] = {
    [HPROF_BOOLEAN] = {"boolean", 'Z'}, [HPROF_CHAR] = {"char", 'C'},
    [HPROF_FLOAT] = {"float", 'F'},     [HPROF_DOUBLE] = {"double", 'D'},
    [HPROF_BYTE] = {"byte", 'B'},       [HPROF_SHORT] = {"short", 'S'},
    [HPROF_INT] = {"int", 'I'},         [HPROF_LONG] = {"long", 'J'},
};

static const char *const role_fields[ROLE_COUNT] = {
    [ROLE_STRING_VALUE] = "java.lang.String.value",
    [ROLE_STRING_OFFSET] = "java.lang.String.offset",
    [ROLE_STRING_COUNT] = "java.lang.String.count",
    [ROLE_STRING_CODER] = "java.lang.String.coder",
    [ROLE_REGISTRY_SIZE] = "libcore.util.NativeAllocationRegistry.size",
};

#define NO_KIND "[unknown class kind]"

/* Their subclasses are of the same kind. */
static const struct {
    const char *class_name, *kind;
} reference_kinds[] = {
    {"java.lang.ref.WeakReference", "KIND_WEAK_REFERENCE"},
    {"java.lang.ref.SoftReference", "KIND_SOFT_REFERENCE"},
    {"java.lang.ref.PhantomReference", "KIND_PHANTOM_REFERENCE"},
    {"java.lang.ref.FinalizerReference", "KIND_FINALIZER_REFERENCE"},
};

static uint32_t add_class(struct hprof *dump, uint64_t id)
{
    VEC_PUSH(&dump->classes,
             (struct hprof_class){id, .superclass = NO_ID, .declaring_superclass = NO_ID,
                                  .object_class = NO_ID});
    return heap_graph_index(dump->classes.count) - 1;
}

uint32_t hprof_note_class(struct hprof *dump, uint64_t id)
{
    uint64_t *known = map_slot(&dump->class_indexes, id);
    if (!*known)
        *known = add_class(dump, id) + 1;
    return (uint32_t)*known - 1;
}

static struct heap_graph_class_row *row_of(const struct hprof *dump, uint32_t class)
{
    return heap_graph_class_row_at(dump->import->db, dump->first_class_row + class);
}

/* Classes get their rows in the order of their indexes. */
static void add_row(struct hprof *dump, uint32_t class, string_id name)
{
    struct heap_graph_class_row *row = heap_graph_class_row_add(dump->import->db);
    row->name = dump->classes.items[class].name = name;
    row->kind = intern_c(dump->import->db, NO_KIND);
}

static string_id made_up_name(const struct hprof *dump, uint64_t id)
{
    import_count(dump->import, STAT_hprof_class_errors);
    return intern_printf(dump->import->db, "unknown 0x%" PRIx64, id);
}

struct bytes hprof_name(struct hprof *dump, uint64_t id)
{
    const struct bytes text = hprof_text(dump, id);
    if (!text.data)
        return text_of(dump->import->db, made_up_name(dump, id));
    stats_add(dump->import->stats, STAT_tracemill_hprof_texts_too_long, text.size > NAME_BYTES_MAX);
    return bytes_head(text, NAME_BYTES_MAX);
}

/* "La/B;" is "a/B", and "I" is "int". Absent if it is neither kind. */
static struct bytes element_name(struct bytes descriptor)
{
    if (descriptor.size > 1 && descriptor.data[0] == 'L' && bytes_end_with(descriptor, BYTES(";")))
        return (struct bytes){descriptor.data + 1, descriptor.size - 2};
    for (size_t type = HPROF_BOOLEAN; descriptor.size == 1 && type < HPROF_TYPES; type++)
        if (descriptor.data[0] == number_types[type].letter)
            return bytes_of(number_types[type].name);
    return NO_BYTES;
}

/* The JVM writes "[[La/B;" where ART and Java's source have "a.B[][]". */
static string_id source_name(struct database *db, struct bytes name, struct buffer *text)
{
    size_t dimensions = 0;
    while (dimensions < name.size && name.data[dimensions] == '[')
        dimensions++;
    const struct bytes base = dimensions ? element_name(bytes_after(name, dimensions)) : name;
    if (!base.data)
        return intern(db, name);
    text->count = 0;
    buffer_append(text, base);
    VEC_FOR_EACH (character, text)
        if (*character == '/')
            *character = '.';
    while (dimensions--)
        buffer_append(text, BYTES("[]"));
    return intern(db, buffer_bytes(text));
}

static enum hprof_role role_of(struct bytes field_name)
{
    for (enum hprof_role role = ROLE_NONE + 1; role < ROLE_COUNT; role++)
        if (bytes_equal(field_name, bytes_of(role_fields[role])))
            return role;
    return ROLE_NONE;
}

/* Returns the size of their values. */
static int64_t add_fields(struct hprof *dump, struct hprof_class *class, struct hprof_list list,
                          struct buffer *name)
{
    struct database *db = dump->import->db;
    class->first_field = heap_graph_index(dump->fields.count);
    class->field_count = (uint32_t)list.count;
    int64_t total = 0;
    const uint8_t *at = list.first;
    for (size_t i = 0; i < list.count; i++) {
        const uint8_t type = at[dump->id_size], size = dump->value_sizes[type];
        name->count = 0;
        /* As in Perfetto, only a static number's name does not start with its class's. */
        if (!class->statics || type == HPROF_OBJECT) {
            buffer_append(name, text_of(db, class->name));
            buffer_append(name, BYTES("."));
        }
        buffer_append(name, hprof_name(dump, hprof_id(dump, at)));
        const uint32_t row =
            heap_field_row_of(dump->import, intern(db, buffer_bytes(name)), dump->type_names[type]);
        VEC_PUSH(&dump->fields, (struct hprof_field){row, type, size, role_of(buffer_bytes(name))});
        at += dump->id_size + 1 + (class->statics ? size : 0);
        total += size;
    }
    return total;
}

/* Reads a class's item, and adds the class of its object. */
static void read_class(struct hprof *dump, uint32_t index, struct buffer *text)
{
    struct database *db = dump->import->db;
    const uint32_t object_class = add_class(dump, 0);
    struct hprof_class *class = &dump->classes.items[index], *own = VEC_LAST(&dump->classes);
    struct hprof_class_item item = {0};
    hprof_read_class(dump, class->item, &item);
    const uint64_t *superclass = map_find(&dump->class_indexes, item.superclass_id);
    class->superclass = item.superclass_id && superclass ? (uint32_t)*superclass - 1 : NO_ID;
    class->instance_size = item.instance_size;
    class->object_class = object_class;
    add_fields(dump, class, item.fields, text);
    /* The dump's objects are the next to be written. */
    const uint32_t loader = item.loader_id ? hprof_find_object(dump, item.loader_id) : NO_ID;
    if (loader != NO_ID)
        row_of(dump, index)->classloader_id = heap_object_row_count(db) + loader;

    add_row(dump, object_class,
            intern_printf(db, "java.lang.Class<%.*s>", BYTES_FORMAT(text_of(db, class->name))));
    own->name = class->name;
    own->statics = item.statics.first;
    own->instance_size = add_fields(dump, own, item.statics, text);
}

/* Its superclass has inherited already. */
static void inherit(struct hprof *dump, uint32_t index)
{
    struct database *db = dump->import->db;
    struct hprof_class *class = &dump->classes.items[index];
    struct heap_graph_class_row *row = row_of(dump, index);
    if (class->superclass != NO_ID) {
        const struct hprof_class *super = &dump->classes.items[class->superclass];
        class->declaring_superclass =
            super->field_count ? class->superclass : super->declaring_superclass;
        row->superclass_id = dump->first_class_row + class->superclass;
        row->kind = row_of(dump, class->superclass)->kind;
    }
    for (size_t i = 0; i < COUNT_OF(reference_kinds); i++)
        if (bytes_equal(text_of(db, class->name), bytes_of(reference_kinds[i].class_name)))
            row->kind = intern_c(db, reference_kinds[i].kind);
}

/* Climbs from each class to one that was passed before, and inherits on the way down. A link that
 * closes a circle is cut, so that no query follows it forever. */
static void inherit_all(struct hprof *dump, uint32_t count)
{
    struct hprof_class *classes = dump->classes.items;
    uint32_t *passed_by = pool_alloc(count * sizeof *passed_by); /* The climb's start + 1. */
    VEC(uint32_t) path = {0};
    for (uint32_t start = 0; start < count; start++) {
        uint32_t at = start;
        for (; at != NO_ID && !passed_by[at]; at = classes[at].superclass) {
            passed_by[at] = start + 1;
            VEC_PUSH(&path, at);
        }
        if (path.count && at != NO_ID && passed_by[at] == start + 1) {
            classes[*VEC_LAST(&path)].superclass = NO_ID;
            import_count(dump->import, STAT_hprof_class_errors);
        }
        while (path.count)
            inherit(dump, path.items[--path.count]);
    }
    VEC_FREE(&path);
    pool_release(passed_by, count * sizeof *passed_by);
}

static string_id array_name(const struct hprof *dump, enum hprof_type type)
{
    return intern_printf(dump->import->db, "%s[]", number_types[type].name);
}

/* The last of that name, or NO_ID. */
static uint32_t find_class(const struct hprof *dump, uint32_t count, string_id name)
{
    while (count--)
        if (dump->classes.items[count].name == name)
            return count;
    return NO_ID;
}

void hprof_describe_classes(struct hprof *dump)
{
    struct database *db = dump->import->db;
    const uint32_t count = (uint32_t)dump->classes.count;
    struct buffer text = {0};
    dump->first_class_row = heap_graph_index(heap_graph_class_row_count(db));
    for (uint32_t i = 0; i < count; i++) {
        const struct hprof_class *class = &dump->classes.items[i];
        add_row(dump, i,
                class->has_name ? source_name(db, hprof_name(dump, class->name_id), &text)
                                : made_up_name(dump, class->id));
    }
    for (enum hprof_type type = HPROF_BOOLEAN; type < HPROF_TYPES; type++) {
        dump->type_names[type] = intern_c(db, number_types[type].name);
        dump->array_classes[type] = find_class(dump, count, array_name(dump, type));
    }
    for (uint32_t i = 0; i < count; i++)
        if (dump->classes.items[i].item)
            read_class(dump, i, &text);
    VEC_FREE(&text);
    inherit_all(dump, count);

    /* A class's object is an instance of java.lang.Class, followed by the static fields. */
    const uint32_t of_classes = find_class(dump, count, intern_c(db, "java.lang.Class"));
    for (size_t i = count; of_classes != NO_ID && i < dump->classes.count; i++)
        dump->classes.items[i].instance_size += dump->classes.items[of_classes].instance_size;
}

uint32_t hprof_class_with_id(struct hprof *dump, uint64_t id)
{
    const size_t count = dump->classes.count;
    const uint32_t class = hprof_note_class(dump, id);
    if (UNLIKELY(class == count))
        add_row(dump, class, made_up_name(dump, id));
    return class;
}

uint32_t hprof_class_of_array(struct hprof *dump, enum hprof_type type)
{
    if (UNLIKELY(dump->array_classes[type] == NO_ID)) {
        dump->array_classes[type] = add_class(dump, 0);
        add_row(dump, dump->array_classes[type], array_name(dump, type));
    }
    return dump->array_classes[type];
}
