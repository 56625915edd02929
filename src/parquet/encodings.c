#include "parquet/encodings.h"

#include "parquet/thrift.h"
#include "wire/rewrite.h"

#include <endian.h>

enum { WORD = sizeof(uint64_t) };
enum { DELTA_BLOCK = 128, MINIBLOCKS = 4, MINIBLOCK = DELTA_BLOCK / MINIBLOCKS };
enum { PACKED_GROUP = 8 }; /* A run that is packed holds a multiple of so many values. */

/* Appends room, and leaves a word of slack after it. */
static char *extend(struct buffer *out, size_t size)
{
    VEC_RESERVE(out, out->count + size + WORD);
    out->count += size;
    return out->items + out->count - size;
}

static void put_word(char *at, uint64_t value)
{
    value = htole64(value);
    memcpy(at, &value, WORD);
}

/* Appends the low `width` bytes of each value less the base. */
static void put_narrow(struct buffer *out, const int64_t *values, size_t count, int64_t base,
                       size_t width)
{
    char *at = extend(out, count * width);
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++, at += width)
        put_word(at, (uint64_t)values[i] - (uint64_t)base);
}

static bool take(struct bytes *rest, size_t size, struct bytes *taken)
{
    *taken = bytes_head(*rest, size);
    *rest = bytes_after(*rest, size);
    return taken->size == size;
}

static bool take_narrow(struct bytes *rest, int64_t *values, size_t count, size_t width)
{
    struct bytes packed;
    if (width > WORD || !take(rest, count * width, &packed))
        return false;
    for (size_t i = 0; i < count; i++) {
        uint64_t word = 0;
        memcpy(&word, packed.data + i * width, width);
        values[i] = (int64_t)le64toh(word);
    }
    return true;
}

static bool take_varint(struct bytes *rest, uint64_t *value)
{
    struct cursor in = cursor_over(*rest);
    bool is_read = cursor_varint(&in, value);
    *rest = (struct bytes){(const char *)in.at, (size_t)(in.end - in.at)};
    return is_read;
}

static bool expect_varint(struct bytes *rest, uint64_t expected)
{
    uint64_t value = 0;
    return take_varint(rest, &value) && value == expected;
}

static size_t bytes_needed(uint64_t value)
{
    return value ? WORD - (size_t)__builtin_clzll(value) / 8 : 0;
}

void encode_plain(struct buffer *out, const int64_t *values, size_t count)
{
    put_narrow(out, values, count, 0, WORD);
}

bool decode_plain(struct bytes *rest, int64_t *values, size_t count)
{
    return take_narrow(rest, values, count, WORD);
}

/* What is taken off each delta of a block. The least would give the narrowest numbers, but other
 * bytes for the same delta in each block. A power of 256 leaves the low bytes as they are. */
static int64_t delta_floor(int64_t least, int64_t most)
{
    if (least >= 0)
        return least == most ? least : 0;
    size_t width = bytes_needed(~(uint64_t)least | 1);
    return width == WORD ? least : -((int64_t)1 << 8 * width);
}

/* `values` starts with the one before the block. */
static void encode_delta_block(struct buffer *out, const int64_t *values, size_t count)
{
    int64_t deltas[DELTA_BLOCK], least = INT64_MAX, most = INT64_MIN;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        deltas[i] = (int64_t)((uint64_t)values[i + 1] - (uint64_t)values[i]);
        least = MIN(least, deltas[i]);
        most = MAX(most, deltas[i]);
    }
    int64_t floor = delta_floor(least, most);
    for (size_t i = count; i < DELTA_BLOCK; i++)
        deltas[i] = floor;
    char bit_widths[MINIBLOCKS] = {0};
    for (size_t part = 0; part < MINIBLOCKS && (floor != least || floor != most); part++) {
        uint64_t bits = 0;
        for (size_t i = 0; i < MINIBLOCK; i++)
            bits |= (uint64_t)deltas[part * MINIBLOCK + i] - (uint64_t)floor;
        bit_widths[part] = (char)(8 * bytes_needed(bits));
    }
    proto_append_varint(out, zigzag_of(floor));
    buffer_append(out, (struct bytes){bit_widths, MINIBLOCKS});
    for (size_t part = 0; part < MINIBLOCKS; part++)
        if (bit_widths[part])
            put_narrow(out, deltas + part * MINIBLOCK, MINIBLOCK, floor,
                       (size_t)bit_widths[part] / 8);
}

void encode_deltas(struct buffer *out, const int64_t *values, size_t count)
{
    const uint64_t header[] = {DELTA_BLOCK, MINIBLOCKS, count, zigzag_of(values[0])};
    for (size_t i = 0; i < COUNT_OF(header); i++)
        proto_append_varint(out, header[i]);
    for (size_t at = 1; at < count; at += DELTA_BLOCK)
        encode_delta_block(out, values + at - 1, MIN(count - at, DELTA_BLOCK));
}

static bool decode_delta_block(struct bytes *rest, int64_t *values, size_t count)
{
    int64_t deltas[DELTA_BLOCK];
    uint64_t floor = 0;
    struct bytes bit_widths;
    if (!take_varint(rest, &floor) || !take(rest, MINIBLOCKS, &bit_widths))
        return false;
    for (size_t part = 0; part < MINIBLOCKS; part++) {
        uint8_t bits = (uint8_t)bit_widths.data[part];
        if (bits % 8 || !take_narrow(rest, deltas + part * MINIBLOCK, MINIBLOCK, bits / 8))
            return false;
    }
    for (size_t i = 0; i < count; i++)
        values[i + 1] =
            (int64_t)((uint64_t)values[i] + (uint64_t)zigzag_value(floor) + (uint64_t)deltas[i]);
    return true;
}

bool decode_deltas(struct bytes *rest, int64_t *values, size_t count)
{
    uint64_t first = 0;
    if (!count || !expect_varint(rest, DELTA_BLOCK) || !expect_varint(rest, MINIBLOCKS) ||
        !expect_varint(rest, count) || !take_varint(rest, &first))
        return false;
    values[0] = zigzag_value(first);
    for (size_t at = 1; at < count; at += DELTA_BLOCK)
        if (!decode_delta_block(rest, values + at - 1, MIN(count - at, DELTA_BLOCK)))
            return false;
    return true;
}

/* Levels and indexes are one run, which either repeats a value or is packed. */
static uint64_t repeated_run(size_t count)
{
    return count << 1;
}

static size_t packed_groups(size_t count)
{
    return (count + PACKED_GROUP - 1) / PACKED_GROUP;
}

static uint64_t packed_run(size_t count)
{
    return packed_groups(count) << 1 | 1;
}

void encode_indexes(struct buffer *out, const int64_t *values, size_t count, int64_t base,
                    size_t entries)
{
    size_t width = bytes_needed((entries - 1) | 1);
    *extend(out, 1) = (char)(8 * width);
    proto_append_varint(out, entries == 1 ? repeated_run(count) : packed_run(count));
    put_narrow(out, values, entries == 1 ? 1 : count, base, width);
    size_t padding = entries == 1 ? 0 : -count % PACKED_GROUP * width;
    memset(extend(out, padding), 0, padding);
}

bool decode_indexes(struct bytes *rest, int64_t *indexes, size_t count, size_t entries)
{
    size_t width = bytes_needed((entries - 1) | 1);
    struct bytes padding;
    if (!expect_varint(rest, 8 * width))
        return false;
    if (entries == 1) {
        memset(indexes, 0, count * sizeof *indexes);
        return expect_varint(rest, repeated_run(count)) && expect_varint(rest, 0);
    }
    bool is_read = expect_varint(rest, packed_run(count)) &&
                   take_narrow(rest, indexes, count, width) &&
                   take(rest, -count % PACKED_GROUP * width, &padding);
    for (size_t i = 0; i < count && is_read; i++)
        is_read = (uint64_t)indexes[i] < entries;
    return is_read;
}

static void pack_levels(char *bits, const uint8_t *levels, size_t count)
{
    for (size_t at = 0; at < count; at += PACKED_GROUP) {
        uint64_t word = 0;
        if (count - at >= WORD)
            memcpy(&word, levels + at, WORD);
        else
            memcpy(&word, levels + at, count - at);
        /* This gathers the lowest bit of each byte in the highest byte. */
        *bits++ = (char)(le64toh(word) * 0x0102040810204080U >> 56);
    }
}

void encode_levels(struct buffer *out, const uint8_t *levels, size_t count, size_t ones)
{
    size_t start = out->count;
    encode_size(out, 0);
    if (ones == 0 || ones == count) {
        proto_append_varint(out, repeated_run(count));
        proto_append_varint(out, ones != 0);
    } else {
        proto_append_varint(out, packed_run(count));
        pack_levels(extend(out, packed_groups(count)), levels, count);
    }
    uint32_t size = htole32((uint32_t)(out->count - start - sizeof size));
    memcpy(out->items + start, &size, sizeof size);
}

bool decode_levels(struct bytes *rest, uint8_t *levels, size_t count)
{
    struct bytes run;
    uint64_t header = 0;
    if (!decode_text(rest, &run) || !take_varint(&run, &header))
        return false;
    if (header == repeated_run(count) && run.size == 1) {
        memset(levels, run.data[0] & 1, count);
        return true;
    }
    if (header != packed_run(count) || run.size != packed_groups(count))
        return false;
    for (size_t i = 0; i < count; i++)
        levels[i] = (uint8_t)run.data[i / PACKED_GROUP] >> i % PACKED_GROUP & 1;
    return true;
}

void encode_text(struct buffer *out, struct bytes text)
{
    encode_size(out, text.size);
    buffer_append(out, text);
}

bool decode_text(struct bytes *rest, struct bytes *text)
{
    size_t size = 0;
    return decode_size(rest, &size) && take(rest, size, text);
}

void encode_size(struct buffer *out, size_t size)
{
    put_word(extend(out, sizeof(uint32_t)), size);
}

bool decode_size(struct bytes *rest, size_t *size)
{
    int64_t value = 0;
    bool is_read = take_narrow(rest, &value, 1, sizeof(uint32_t));
    *size = (size_t)value;
    return is_read;
}
