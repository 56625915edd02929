#include "model/bounds.h"
#include "model/threads.h"
#include "parser/format.h"
#include "parser/hprof/hprof.h"

#define SIGNATURE BYTES("JAVA PROFILE 1.0")

enum { VERSION_BYTES_MAX = 8, ID_SIZE_BYTES = 4, TIME_BYTES = 8 };

static void free_dump(struct hprof *dump)
{
    heap_graph_free(&dump->graph);
    map_free(&dump->texts);
    map_free(&dump->class_indexes);
    VEC_FREE(&dump->classes);
    VEC_FREE(&dump->fields);
    VEC_FREE(&dump->roots);
    VEC_FREE(&dump->objects);
    VEC_FREE(&dump->heap_name_ids);
    VEC_FREE(&dump->regions);
    VEC_FREE(&dump->range_starts);
}

static bool scan_dump(struct import *import, struct bytes file, struct error *error)
{
    struct hprof dump = {import, file,
                         .value_sizes = {[HPROF_BOOLEAN] = 1,
                                         [HPROF_BYTE] = 1,
                                         [HPROF_CHAR] = 2,
                                         [HPROF_SHORT] = 2,
                                         [HPROF_FLOAT] = 4,
                                         [HPROF_INT] = 4,
                                         [HPROF_DOUBLE] = 8,
                                         [HPROF_LONG] = 8}};
    const size_t at = strnlen(file.data, MIN(file.size, SIGNATURE.size + VERSION_BYTES_MAX)) + 1;
    const size_t first_record = at + ID_SIZE_BYTES + TIME_BYTES;
    if (file.size < first_record)
        return fail(error, "it is an HPROF heap dump that is cut off in its header");
    dump.id_size = hprof_number(hprof_at(&dump, at), ID_SIZE_BYTES);
    if (dump.id_size != 4 && dump.id_size != 8)
        return fail(error, "it is an HPROF heap dump, but its ids do not have 4 or 8 bytes");
    dump.value_sizes[HPROF_OBJECT] = (uint8_t)dump.id_size;
    if (!hprof_list(&dump, first_record))
        return fail(error, "it is an HPROF profile with no heap dump in it");

    /* The file does not say whose heap it is. As in Perfetto, the time stays in milliseconds. */
    const uint64_t time = hprof_number(hprof_at(&dump, at + ID_SIZE_BYTES), TIME_BYTES);
    dump.graph = (struct heap_graph){process_get(import, 0), (int64_t)MIN(time, INT64_MAX),
                                     .has_short_root_names = true};
    bounds_cover(import, dump.graph.ts);
    hprof_sort_objects(&dump);
    hprof_describe_classes(&dump);
    hprof_put_graph(&dump);
    free_dump(&dump);
    return true;
}

/* In the text form, a comma follows the version. */
static bool is_hprof(struct bytes file)
{
    return bytes_start_with(file, SIGNATURE) &&
           bytes_find(bytes_head(file, SIGNATURE.size + VERSION_BYTES_MAX), BYTES(",")) < 0;
}

const struct trace_format hprof_format = {"art_hprof", is_hprof, scan_dump, FILE_HEAP_DUMP};
