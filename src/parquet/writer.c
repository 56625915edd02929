#include "parquet/writer.h"

#include "base/alloc.h"
#include "config.h"
#include "parquet/encodings.h"
#include "parquet/thrift.h"

/* Readers take this apart, to know whose statistics they can trust. */
#define CREATED_BY "tracemill version " PACKAGE_VERSION " (build " PACKAGE_VERSION ")"

/* Version 1 has no deltas. */
enum { FORMAT_VERSION = 2 };

static void put(struct parquet_writer *writer, FILE *out, struct bytes data)
{
    if (!writer->bytes)
        writer->bytes = (int64_t)fwrite(PARQUET_MAGIC.data, 1, PARQUET_MAGIC.size, out);
    writer->bytes += (int64_t)fwrite(data.data, 1, data.size, out);
}

void parquet_write_group(struct parquet_writer *writer, FILE *out,
                         const struct parquet_group *group)
{
    size_t size = writer->schema.count * sizeof *writer->chunks;
    writer->chunks = xrealloc(writer->chunks, (writer->group_count + 1) * size);
    memcpy((char *)writer->chunks + writer->group_count++ * size, group->chunks.items, size);
    writer->rows += group->chunks.items[0].rows;
    put(writer, out, buffer_bytes(&group->pages));
}

static void put_empty_union(struct thrift_writer *out, int field, int member)
{
    thrift_begin(out, field);
    thrift_begin(out, member);
    thrift_end(out);
    thrift_end(out);
}

static void put_schema(struct thrift_writer *out, struct parquet_schema schema)
{
    thrift_list(out, FILE_SCHEMA, THRIFT_STRUCT, schema.count + 1);
    thrift_begin(out, THRIFT_ITEM);
    thrift_binary(out, ELEMENT_NAME, BYTES("schema"));
    thrift_i32(out, ELEMENT_CHILDREN, (int32_t)schema.count);
    thrift_end(out);
    for (size_t i = 0; i < schema.count; i++) {
        const struct parquet_field *field = &schema.fields[i];
        thrift_begin(out, THRIFT_ITEM);
        thrift_i32(out, ELEMENT_TYPE, type_physical(field->type));
        thrift_i32(out, ELEMENT_REPETITION, REPETITION_OPTIONAL);
        thrift_binary(out, ELEMENT_NAME, bytes_of(field->name));
        if (field->type == SQLITE_TEXT) {
            thrift_i32(out, ELEMENT_CONVERTED_TYPE, CONVERTED_UTF8);
            put_empty_union(out, ELEMENT_LOGICAL_TYPE, LOGICAL_STRING);
        }
        thrift_end(out);
    }
}

static void put_statistics(struct thrift_writer *out, const struct chunk *chunk)
{
    thrift_begin(out, METADATA_STATISTICS);
    thrift_i64(out, STATISTICS_NULLS, chunk->nulls);
    if (chunk->has_bounds) {
        thrift_binary(out, STATISTICS_MOST, (struct bytes){chunk->most.bytes, chunk->most.size});
        thrift_binary(out, STATISTICS_LEAST, (struct bytes){chunk->least.bytes, chunk->least.size});
        thrift_bool(out, STATISTICS_MOST_IS_EXACT, chunk->most.is_exact);
        thrift_bool(out, STATISTICS_LEAST_IS_EXACT, chunk->least.is_exact);
    }
    thrift_end(out);
}

static void put_chunk(struct thrift_writer *out, const struct parquet_field *field,
                      const struct chunk *chunk, int64_t offset)
{
    const enum encoding encodings[] = {ENCODING_RUNS, chunk->encoding, ENCODING_PLAIN};
    size_t encoding_count = COUNT_OF(encodings) - !chunk->dictionary_bytes;
    thrift_begin(out, THRIFT_ITEM);
    thrift_i64(out, CHUNK_OFFSET, 0);
    thrift_begin(out, CHUNK_METADATA);
    thrift_i32(out, METADATA_TYPE, type_physical(field->type));
    thrift_list(out, METADATA_ENCODINGS, THRIFT_I32, encoding_count);
    for (size_t i = 0; i < encoding_count; i++)
        thrift_i32(out, THRIFT_ITEM, encodings[i]);
    thrift_list(out, METADATA_PATH, THRIFT_BINARY, 1);
    thrift_binary(out, THRIFT_ITEM, bytes_of(field->name));
    thrift_i32(out, METADATA_CODEC, CODEC_ZSTD);
    thrift_i64(out, METADATA_ROWS, chunk->rows);
    thrift_i64(out, METADATA_BYTES, chunk->bytes);
    thrift_i64(out, METADATA_STORED_BYTES, chunk->stored_bytes);
    thrift_i64(out, METADATA_DATA_OFFSET, offset + chunk->dictionary_bytes);
    if (chunk->dictionary_bytes)
        thrift_i64(out, METADATA_DICTIONARY_OFFSET, offset);
    put_statistics(out, chunk);
    thrift_end(out);
    thrift_end(out);
}

/* Gives the offset of the next. */
static int64_t put_group(struct thrift_writer *out, struct parquet_schema schema,
                         const struct chunk *chunks, int64_t offset)
{
    int64_t bytes = 0, stored_bytes = 0;
    thrift_begin(out, THRIFT_ITEM);
    thrift_list(out, GROUP_CHUNKS, THRIFT_STRUCT, schema.count);
    for (size_t i = 0; i < schema.count; i++) {
        put_chunk(out, &schema.fields[i], &chunks[i], offset + stored_bytes);
        bytes += chunks[i].bytes;
        stored_bytes += chunks[i].stored_bytes;
    }
    thrift_i64(out, GROUP_BYTES, bytes);
    thrift_i64(out, GROUP_ROWS, chunks[0].rows);
    thrift_i64(out, GROUP_OFFSET, offset);
    thrift_i64(out, GROUP_STORED_BYTES, stored_bytes);
    thrift_end(out);
    return offset + stored_bytes;
}

void parquet_write_end(struct parquet_writer *writer, FILE *out)
{
    struct parquet_schema schema = writer->schema;
    struct buffer footer = {0};
    struct thrift_writer metadata = {&footer};
    thrift_i32(&metadata, FILE_VERSION, FORMAT_VERSION);
    put_schema(&metadata, schema);
    thrift_i64(&metadata, FILE_ROWS, writer->rows);
    thrift_list(&metadata, FILE_GROUPS, THRIFT_STRUCT, writer->group_count);
    int64_t offset = (int64_t)PARQUET_MAGIC.size;
    for (size_t i = 0; i < writer->group_count; i++)
        offset = put_group(&metadata, schema, writer->chunks + i * schema.count, offset);
    thrift_binary(&metadata, FILE_CREATED_BY, BYTES(CREATED_BY));
    thrift_list(&metadata, FILE_ORDERS, THRIFT_STRUCT, schema.count);
    for (size_t i = 0; i < schema.count; i++)
        put_empty_union(&metadata, THRIFT_ITEM, ORDER_OF_TYPE);
    thrift_end(&metadata);
    encode_size(&footer, footer.count);
    buffer_append(&footer, PARQUET_MAGIC);
    put(writer, out, buffer_bytes(&footer));
    VEC_FREE(&footer);
}

void parquet_writer_free(struct parquet_writer *writer)
{
    free(writer->chunks);
    writer->chunks = NULL;
}
