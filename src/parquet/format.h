/* The part of Apache Parquet that we write: https://parquet.apache.org/docs/file-format/.
 *
 *     file        "PAR1", row groups, FileMetaData, its size in 4 bytes, "PAR1"
 *     row group   a chunk for each column
 *     chunk       a dictionary page or none, and one data page
 *     page        PageHeader, and a zstd frame
 *     data page   the size of its levels in 4 bytes, the levels, and the values that are not NULL
 *
 * Columns are flat and optional, so a row's level is 0 for NULL and otherwise 1. The structures
 * with capitals are in Thrift's compact protocol, and these are the numbers of their fields. */
#pragma once

#include "base/bytes.h"

#define PARQUET_MAGIC BYTES("PAR1")

enum { FILE_VERSION = 1, FILE_SCHEMA, FILE_ROWS, FILE_GROUPS, FILE_CREATED_BY = 6, FILE_ORDERS };

enum {
    ELEMENT_TYPE = 1,
    ELEMENT_REPETITION = 3,
    ELEMENT_NAME,
    ELEMENT_CHILDREN,
    ELEMENT_CONVERTED_TYPE,
    ELEMENT_LOGICAL_TYPE = 10,
};

enum { GROUP_CHUNKS = 1, GROUP_BYTES, GROUP_ROWS, GROUP_OFFSET = 5, GROUP_STORED_BYTES };
enum { CHUNK_OFFSET = 2, CHUNK_METADATA };

enum {
    METADATA_TYPE = 1,
    METADATA_ENCODINGS,
    METADATA_PATH,
    METADATA_CODEC,
    METADATA_ROWS,
    METADATA_BYTES,
    METADATA_STORED_BYTES,
    METADATA_DATA_OFFSET = 9,
    METADATA_DICTIONARY_OFFSET = 11,
    METADATA_STATISTICS,
};

enum {
    STATISTICS_NULLS = 3,
    STATISTICS_MOST = 5,
    STATISTICS_LEAST,
    STATISTICS_MOST_IS_EXACT,
    STATISTICS_LEAST_IS_EXACT,
};

enum { PAGE_KIND = 1, PAGE_BYTES, PAGE_STORED_BYTES, PAGE_OF_DATA = 5, PAGE_OF_DICTIONARY = 7 };

/* Of the header of either kind of page. Only a data page has the last two. */
enum { CONTENT_COUNT = 1, CONTENT_ENCODING, CONTENT_LEVELS, CONTENT_REPETITIONS };

/* The values that those fields take, and the members of unions. */
enum physical_type { PHYSICAL_INT64 = 2, PHYSICAL_DOUBLE = 5, PHYSICAL_BYTES };
enum encoding { ENCODING_PLAIN, ENCODING_RUNS = 3, ENCODING_DELTAS = 5, ENCODING_DICTIONARY = 8 };
enum page_kind { KIND_DATA, KIND_DICTIONARY = 2 };
enum { REPETITION_OPTIONAL = 1, CONVERTED_UTF8 = 0, LOGICAL_STRING = 1, ORDER_OF_TYPE = 1 };
enum { CODEC_ZSTD = 6 };
