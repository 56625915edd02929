#include "storage/numbers.h"

#include <math.h>
#include <string.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

/* A REAL column turns stored integers back into doubles, and below this they are shorter. */
#define WHOLE_REAL_LIMIT 0x1p47

#define SIZES_BY_TYPE 0, 1, 2, 3, 4, 6, 8, 8, 0, 0, 0, 0, 0, 0, 0, 0

static ALWAYS_INLINE struct number encode_as(uint8_t type, int64_t value)
{
    static const uint8_t sizes[] = {SIZES_BY_TYPE};
    uint8_t size = sizes[type];
    return (struct number){type, size,
                           size ? __builtin_bswap64((uint64_t)value << (64 - 8 * size)) : 0};
}

static ALWAYS_INLINE struct number encode_integer(int64_t value)
{
    static const uint8_t types_by_bytes[] = {1, 2, 3, 4, 5, 5, 6, 6};
    uint64_t magnitude = (uint64_t)(value < 0 ? ~value : value);
    uint8_t type = types_by_bytes[(63 - __builtin_clzll(magnitude << 1 | 1)) / 8];
    return encode_as((uint64_t)value < 2 ? (uint8_t)(TYPE_ZERO + value) : type, value);
}

struct number number_encode(enum column_type type, int64_t cell)
{
    if (type != COLUMN_REAL)
        return cell == null_cell_of(type) ? encode_as(TYPE_NULL, 0) : encode_integer(cell);
    double value;
    memcpy(&value, &cell, sizeof value);
    if (fabs(value) < WHOLE_REAL_LIMIT && value == (double)(int64_t)value)
        return encode_integer((int64_t)value);
    return encode_as(isnan(value) ? TYPE_NULL : TYPE_REAL, cell);
}

void number_batch_init(struct number_batch *batch, const struct table_spec *spec)
{
    batch->spec = spec;
    batch->has_reals = false;
    for (size_t i = 0; i < NUMBER_BATCH_ROWS * spec->column_count; i++) {
        enum column_type type = spec->columns[i % spec->column_count].type;
        batch->nulls[i] = null_cell_of(type);
        batch->real_masks[i] = -(type == COLUMN_REAL);
        batch->has_reals |= type == COLUMN_REAL;
    }
}

void number_batch_fill_portably(struct number_batch *batch, const int64_t *cells, size_t rows)
{
    const struct table_spec *spec = batch->spec;
    for (size_t row = 0, at = 0; row < rows; row++) {
        for (size_t column = 0; column < spec->column_count; column++, at++) {
            struct number number = number_encode(spec->columns[column].type, cells[at]);
            batch->types[at] = number.type;
            batch->sizes[at] = number.size;
            batch->bytes[at] = number.bytes;
        }
    }
}

#ifdef __x86_64__
#define AVX2 __attribute__((target("avx2")))
#define ALL(value) _mm256_set1_epi64x(value)

/* Makes whole reals integers. Returns the lanes that stay real, and adds NaNs to `nulls`. */
AVX2 static ALWAYS_INLINE __m256i shorten_reals(__m256i *values, __m256i *nulls, __m256i is_real)
{
    const __m256d shifter =
        _mm256_set1_pd(0x1.8p52); /* Adding it leaves the integer in the low bits. */
    __m256d reals = _mm256_castsi256_pd(*values & is_real), shifted = reals + shifter;
    __m256d magnitudes = _mm256_castsi256_pd(*values & is_real & ALL(INT64_MAX));
    __m256i is_whole = is_real &
                       _mm256_castpd_si256(_mm256_cmp_pd(shifted - shifter, reals, _CMP_EQ_OQ)) &
                       _mm256_castpd_si256(
                           _mm256_cmp_pd(magnitudes, _mm256_set1_pd(WHOLE_REAL_LIMIT), _CMP_LT_OQ));
    *nulls |= _mm256_castpd_si256(_mm256_cmp_pd(reals, reals, _CMP_UNORD_Q));
    *values = _mm256_blendv_epi8(
        *values, _mm256_sub_epi64(_mm256_castpd_si256(shifted), _mm256_castpd_si256(shifter)),
        is_whole);
    return is_real & ~is_whole;
}

AVX2 static ALWAYS_INLINE __m256i integer_types(__m256i values)
{
    __m256i magnitudes = values ^ _mm256_cmpgt_epi64(ALL(0), values);
    /* Each comparison that holds is -1. */
    __m256i types = ALL(1) - _mm256_cmpgt_epi64(magnitudes, ALL(INT8_MAX)) -
                    _mm256_cmpgt_epi64(magnitudes, ALL(INT16_MAX)) -
                    _mm256_cmpgt_epi64(magnitudes, ALL(0x7fffff)) -
                    _mm256_cmpgt_epi64(magnitudes, ALL(INT32_MAX)) -
                    _mm256_cmpgt_epi64(magnitudes, ALL(0x7fffffffffff));
    return _mm256_blendv_epi8(types, values | ALL(TYPE_ZERO),
                              _mm256_cmpeq_epi64(values & ALL(~1), ALL(0)));
}

AVX2 static void fill_with_avx2(struct number_batch *batch, const int64_t *cells, size_t count)
{
    const __m256i sizes_by_type = _mm256_setr_epi8(SIZES_BY_TYPE, SIZES_BY_TYPE);
    const __m256i reverse = _mm256_setr_epi64x(0x0001020304050607, 0x08090a0b0c0d0e0f,
                                               0x0001020304050607, 0x08090a0b0c0d0e0f);
    /* From the type and size at the bottom of each lane, to four types and then four sizes. */
    const __m256i gather =
        _mm256_setr_epi64x((int64_t)0x8080090180800800, -1, 0x0901808008008080, -1);
    const bool has_reals = batch->has_reals;
    for (size_t at = 0; at < count; at += 4) {
        __m256i values = _mm256_loadu_si256((const void *)(cells + at)), stays_real = ALL(0);
        __m256i nulls =
            _mm256_cmpeq_epi64(values, _mm256_loadu_si256((const void *)(batch->nulls + at)));
        if (has_reals)
            stays_real = shorten_reals(&values, &nulls,
                                       _mm256_loadu_si256((const void *)(batch->real_masks + at)));
        __m256i types =
            _mm256_blendv_epi8(integer_types(values), ALL(TYPE_REAL), stays_real) & ~nulls;
        __m256i sizes = _mm256_shuffle_epi8(sizes_by_type, types);
        values = _mm256_sllv_epi64(values, ALL(64) - _mm256_slli_epi64(sizes, 3));
        _mm256_storeu_si256((void *)(batch->bytes + at), _mm256_shuffle_epi8(values, reverse));
        __m256i halves = _mm256_shuffle_epi8(types | _mm256_slli_epi64(sizes, 8), gather);
        uint64_t both = (uint64_t)_mm_cvtsi128_si64(_mm256_castsi256_si128(halves) |
                                                    _mm256_extracti128_si256(halves, 1));
        memcpy(batch->types + at, &both, 4);
        memcpy(batch->sizes + at, (const char *)&both + 4, 4);
    }
}
#endif

void number_batch_fill(struct number_batch *batch, const int64_t *cells, size_t rows)
{
#ifdef __x86_64__
    if (rows == NUMBER_BATCH_ROWS && __builtin_cpu_supports("avx2")) {
        fill_with_avx2(batch, cells, rows * batch->spec->column_count);
        return;
    }
#endif
    number_batch_fill_portably(batch, cells, rows);
}
