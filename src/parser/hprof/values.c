#include "parser/hprof/values.h"

enum { LONG_STRING = 256, STRING_MAX = 1 << 28, CHARACTERS_PER_FILE_BYTE = 8 };

struct hprof_values hprof_values_begin(const struct hprof *dump)
{
    return (struct hprof_values){dump,
                                 .characters_left = dump->file.size * CHARACTERS_PER_FILE_BYTE};
}

void hprof_values_end(struct hprof_values *values)
{
    VEC_FREE(&values->text);
    map_free(&values->long_strings);
}

/* Eight bytes of elements, as a little-endian machine holds them. A boolean is 0 or 1. */
static ALWAYS_INLINE uint64_t native_word(uint64_t word, enum hprof_type type)
{
    const uint64_t low_bytes = 0x00ff00ff00ff00ffU, low_bits = 0x7f7f7f7f7f7f7f7fU;
    switch (type) {
    case HPROF_BYTE:
        return word;
    case HPROF_BOOLEAN:
        return ((((word & low_bits) + low_bits) | word) & ~low_bits) >> 7;
    case HPROF_CHAR:
    case HPROF_SHORT:
        return (word & low_bytes) << 8 | (word >> 8 & low_bytes);
    case HPROF_INT:
    case HPROF_FLOAT:
        return __builtin_bswap64(word << 32 | word >> 32);
    default:
        return __builtin_bswap64(word);
    }
}

/* Austin Appleby's MurmurHash64A of those words, with the seed that gives Perfetto's numbers. */
static int64_t hash_elements(const uint8_t *at, size_t size, enum hprof_type type)
{
    const uint64_t seed = 0xe17a1465, factor = 0xc6a4a7935bd1e995U;
    enum { SHIFT = 47 };
    uint64_t hash = seed ^ size * factor, word;
    for (; size >= sizeof word; at += sizeof word, size -= sizeof word) {
        memcpy(&word, at, sizeof word);
        word = native_word(word, type) * factor;
        hash = (hash ^ (word ^ word >> SHIFT) * factor) * factor;
    }
    if (size) {
        for (word = 0; size--;)
            word = word << 8 | at[size];
        hash = (hash ^ native_word(word, type)) * factor;
    }
    hash = (hash ^ hash >> SHIFT) * factor;
    return (int64_t)(hash ^ hash >> SHIFT);
}

static uint32_t put_array(const struct hprof *dump, const struct hprof_item *array)
{
    struct database *db = dump->import->db;
    if (!array->count || array->tag == HPROF_OBJECT_ARRAY)
        return NO_ID;
    struct heap_object_data_row *row = heap_object_data_row_add(db);
    row->element_type_id = dump->type_names[array->type];
    row->array_element_count = (int64_t)array->count;
    if (array->tag == HPROF_NUMBER_ARRAY) {
        row->array_data_id = array->values - hprof_at(dump, 0);
        row->array_data_hash =
            hash_elements(array->values, hprof_values_size(dump, array), array->type);
    }
    return (uint32_t)heap_object_data_row_count(db) - 1;
}

/* A char[] is big-endian like all in the file. UTF-16 in a byte[] is as the JVM's machine has it.
 */
enum coding { LATIN_1, UTF_16_BIG, UTF_16_LITTLE };

struct characters {
    const uint8_t *first;
    size_t count;
    enum coding coding;
};

static ALWAYS_INLINE uint32_t unit_at(struct characters text, size_t index)
{
    if (text.coding == LATIN_1)
        return text.first[index];
    const uint16_t unit = (uint16_t)hprof_number(text.first + 2 * index, 2);
    return text.coding == UTF_16_BIG ? unit : __builtin_bswap16(unit);
}

/* Half a surrogate pair becomes U+FFFD. */
static struct bytes to_utf8(struct characters text, struct buffer *out)
{
    enum {
        HIGH = 0xd800,
        LOW = 0xdc00,
        HALF_BITS = 10,
        BEYOND_16_BITS = 0x10000,
        UNKNOWN = 0xfffd
    };
    VEC_RESERVE(out, 3 * text.count + 1);
    char *to = out->items;
    for (size_t i = 0; i < text.count; i++) {
        uint32_t code = unit_at(text, i);
        if (LIKELY(code < 0x80)) {
            *to++ = (char)code;
            continue;
        }
        const uint32_t next = i + 1 < text.count ? unit_at(text, i + 1) : 0;
        if (code >> HALF_BITS == HIGH >> HALF_BITS && next >> HALF_BITS == LOW >> HALF_BITS) {
            code = BEYOND_16_BITS + ((code - HIGH) << HALF_BITS) + (next - LOW);
            i++;
        } else if (code >= HIGH && code < LOW + (1 << HALF_BITS)) {
            code = UNKNOWN;
        }
        unsigned more = code < 0x800 ? 1 : code < BEYOND_16_BITS ? 2 : 3;
        *to++ = (char)(0xff80 >> more | code >> 6 * more);
        while (more--)
            *to++ = (char)(0x80 | (code >> 6 * more & 0x3f));
    }
    return (struct bytes){out->items, (size_t)(to - out->items)};
}

static string_id intern_characters(struct hprof_values *values, struct characters text)
{
    struct import *import = values->dump->import;
    if (text.count < LONG_STRING)
        return intern(import->db, to_utf8(text, &values->text));
    const uint64_t key = key_mix(key_mix((uintptr_t)text.first, text.count), text.coding);
    uint64_t *known = map_slot(&values->long_strings, key);
    if (!*known && text.count <= MIN(values->characters_left, STRING_MAX)) {
        values->characters_left -= text.count;
        *known = intern(import->db, to_utf8(text, &values->text));
    }
    stats_add(import->stats, STAT_tracemill_hprof_texts_too_long, !*known);
    return (string_id)*known;
}

/* `parts` has the values of a string's fields by their role, or NULL_CELL. Up to Java 6 and Android
 * 5 a string is a part of a char[]. Since Java 9 and Android 8 its array may be a byte[]. */
static string_id string_of(struct hprof_values *values, const int64_t parts[ROLE_COUNT])
{
    const struct hprof *dump = values->dump;
    const uint32_t index = hprof_find_object(dump, (uint64_t)parts[ROLE_STRING_VALUE]);
    const uint8_t *start =
        index == NO_ID ? NULL : hprof_at(dump, dump->objects.items[index].offset);
    if (!start || *start != HPROF_NUMBER_ARRAY)
        return NULL_STRING;
    const struct hprof_item array = hprof_item_at(dump, start);
    /* An empty array gives NULL, as in Perfetto. */
    if (!array.count || (array.type != HPROF_CHAR && array.type != HPROF_BYTE))
        return NULL_STRING;
    const enum coding coding = array.type == HPROF_CHAR        ? UTF_16_BIG
                               : parts[ROLE_STRING_CODER] == 1 ? UTF_16_LITTLE
                                                               : LATIN_1;
    const size_t unit = coding == LATIN_1 ? 1 : 2, length = hprof_values_size(dump, &array) / unit;
    const int64_t offset = parts[ROLE_STRING_OFFSET], count = parts[ROLE_STRING_COUNT];
    const size_t first = offset == NULL_CELL ? 0 : (size_t)offset;
    const size_t taken = count == NULL_CELL ? length - first : (size_t)count;
    if (first > length || taken > length - first)
        return NULL_STRING;
    return intern_characters(values,
                             (struct characters){array.values + first * unit, taken, coding});
}

static void set_value(struct heap_primitive_row *row, enum hprof_type type, uint64_t bits)
{
    const uint32_t low_bits = (uint32_t)bits;
    float single;
    switch (type) {
    case HPROF_BOOLEAN:
        row->bool_value = bits != 0;
        break;
    case HPROF_BYTE:
        row->byte_value = (uint8_t)bits;
        break;
    case HPROF_CHAR:
        row->char_value = (uint16_t)bits;
        break;
    case HPROF_SHORT:
        row->short_value = (int16_t)bits;
        break;
    case HPROF_INT:
        row->int_value = (int32_t)bits;
        break;
    case HPROF_FLOAT:
        memcpy(&single, &low_bits, sizeof single);
        row->float_value = single;
        break;
    case HPROF_DOUBLE:
        memcpy(&row->double_value, &bits, sizeof bits);
        break;
    default:
        row->long_value = (int64_t)bits;
    }
}

/* Perfetto has 0 for every static boolean and short. So have its columns here, and the true value
 * goes into one of our own. */
static void move_static_value(struct stats *stats, struct heap_primitive_row *row)
{
    int64_t *value = row->bool_value != NULL_CELL ? &row->bool_value : &row->short_value;
    if (*value == NULL_CELL)
        return;
    stats_add(stats, STAT_tracemill_hprof_static_values_moved, *value != 0);
    row->static_value = *value;
    *value = 0;
}

static uint32_t put_fields(struct hprof_values *values, const struct hprof_class *class,
                           const uint8_t *start)
{
    struct import *import = values->dump->import;
    const int64_t set = heap_primitive_row_count(import->db);
    int64_t parts[ROLE_COUNT];
    for (size_t role = 0; role < ROLE_COUNT; role++)
        parts[role] = NULL_CELL;
    struct hprof_fields fields = hprof_fields_of(values->dump, class, start);
    const uint8_t *value = NULL;
    for (const struct hprof_field *field; (field = hprof_next_field(&fields, &value));) {
        const uint64_t bits = hprof_number(value, field->size);
        parts[field->role] = (int64_t)bits;
        if (field->type == HPROF_OBJECT)
            continue;
        struct heap_primitive_row *row = heap_primitive_row_add(import->db);
        row->field_set_id = set;
        row->field_id = field->row;
        set_value(row, field->type, bits);
        if (class->statics)
            move_static_value(import->stats, row);
    }
    const bool has_numbers = heap_primitive_row_count(import->db) > set;
    const string_id text =
        parts[ROLE_STRING_VALUE] == NULL_CELL ? NULL_STRING : string_of(values, parts);
    if (!has_numbers && !text)
        return NO_ID;
    struct heap_object_data_row *row = heap_object_data_row_add(import->db);
    row->field_set_id = has_numbers ? set : NULL_CELL;
    row->text_id = text;
    return (uint32_t)heap_object_data_row_count(import->db) - 1;
}

uint32_t hprof_values_put(struct hprof_values *values, const struct hprof_class *class,
                          const uint8_t *start)
{
    if (*start == HPROF_INSTANCE || *start == HPROF_CLASS)
        return put_fields(values, class, start);
    const struct hprof_item array = hprof_item_at(values->dump, start);
    return put_array(values->dump, &array);
}
