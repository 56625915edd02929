/* The records of a perf.data file. The kernel's own are described in perf_event_open(2), and those
 * that perf adds in its perf.data-file-format.txt. All numbers are in the recorder's byte order. */
#pragma once

#include "base/bytes.h"
#include "base/macros.h"

#include <linux/perf_event.h>

/* The types that recorders add to the kernel's PERF_RECORD_*. */
enum {
    RECORD_ATTR = 64,
    RECORD_EVENT_TYPE = 65,
    RECORD_TRACING_DATA = 66,
    RECORD_BUILD_ID = 67,
    RECORD_AUXTRACE_INFO = 70,
    RECORD_AUXTRACE = 71,
    RECORD_EVENT_UPDATE = 78,
    RECORD_TIME_CONV = 79,
    RECORD_FEATURE = 80,
    RECORD_COMPRESSED = 81,
    RECORD_COMPRESSED_PADDED = 83,
    RECORD_PERF_END = 128, /* Leaves room for later versions. */

    RECORD_SIMPLEPERF_START = 32768,
    RECORD_KERNEL_SYMBOLS,
    RECORD_BINARY,
    RECORD_SYMBOL,
    RECORD_PIECE,
    RECORD_PIECES_END,
    RECORD_EVENT_IDS,
    RECORD_SIMPLEPERF_END = RECORD_SIMPLEPERF_START + 64,
};

/* Takes values from the front of some bytes. Past their end it gives zeros, and says so. */
struct perf_reader {
    struct bytes rest;
    bool is_big_endian, has_overrun;
};

static inline struct bytes perf_take(struct perf_reader *reader, uint64_t size)
{
    reader->has_overrun |= size > reader->rest.size;
    const struct bytes taken = bytes_head(reader->rest, size);
    reader->rest = bytes_after(reader->rest, size);
    return taken;
}

/* The same as a reader of its own. */
static inline struct perf_reader perf_take_part(struct perf_reader *reader, uint64_t size)
{
    const struct bytes part = perf_take(reader, size);
    return (struct perf_reader){part, reader->is_big_endian, part.size < size};
}

/* An array of 64-bit numbers. */
static inline struct perf_reader perf_take_words(struct perf_reader *reader, uint64_t count)
{
    return perf_take_part(reader, count > reader->rest.size ? UINT64_MAX : count * 8);
}

static ALWAYS_INLINE uint64_t perf_number(struct perf_reader *reader, size_t size)
{
    uint64_t value = 0;
    if (UNLIKELY(reader->rest.size < size)) {
        perf_take(reader, size);
        return 0;
    }
    memcpy(&value, reader->rest.data, size);
    reader->rest = (struct bytes){reader->rest.data + size, reader->rest.size - size};
    return UNLIKELY(reader->is_big_endian) ? __builtin_bswap64(value) >> (64 - 8 * size) : value;
}

static inline uint32_t perf_u32(struct perf_reader *reader)
{
    return (uint32_t)perf_number(reader, sizeof(uint32_t));
}

static inline uint64_t perf_u64(struct perf_reader *reader)
{
    return perf_number(reader, sizeof(uint64_t));
}

/* A text that ends with a NUL, or with the bytes. */
static inline struct bytes perf_text(struct perf_reader *reader)
{
    struct bytes rest = reader->rest;
    const struct bytes text = bytes_split(&rest, '\0');
    reader->rest = bytes_after(reader->rest, text.size + 1);
    return text;
}

struct perf_record {
    uint32_t type;
    uint16_t misc;
    struct perf_reader body;
};

static inline unsigned perf_cpu_mode(const struct perf_record *record)
{
    return record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
}

enum record_status { RECORD_IS_WHOLE, RECORD_IS_CUT_OFF, RECORD_IS_CORRUPT };

/* Takes the next record, and any data that follows it. After a fault the reader has not moved. */
enum record_status perf_take_record(struct perf_reader *records, struct perf_record *record);
