#include "formats/fixtures.h"
#include "support/heaps.h"
#include "support/hprof_writer.h"

TestSuite(formats_hprof, .init = enter_test_folder);

enum { OBJECT = 1, CLASS, BASE, DERIVED, ARRAY, STRING, REFERENCE, WEAK, ENTRY, OTHER };
enum { JNI_GLOBAL = 0x01, JAVA_FRAME = 0x03, STICKY_CLASS = 0x05, UNKNOWN_ROOT = 0xff };

#define OBJECTS(columns)                                                                     \
    "SELECT " columns " FROM heap_graph_object o JOIN heap_graph_class c ON c.id = type_id " \
    "LEFT JOIN heap_graph_object_data d ON d.id = object_data_id "                           \
    "WHERE name NOT LIKE 'java.lang.Class<%' ORDER BY o.id"
#define REFERENCES "SELECT field_name, field_type_name FROM heap_graph_reference ORDER BY id"

static struct hprof_writer begin(const char *version, size_t id_size)
{
    struct hprof_writer writer = hprof_begin(fopen("dump", "wb"), version, id_size);
    hprof_put_class(&writer, (struct written_class){OBJECT, "java/lang/Object"});
    return writer;
}

static struct bytes finish(struct hprof_writer *writer)
{
    cr_assert(hprof_end(writer) && fclose(writer->out) == 0);
    return read_file("dump");
}

static const char *convert(struct hprof_writer *writer)
{
    return convert_bytes(finish(writer));
}

/* The objects come before their classes, and against the order of their ids. */
static struct bytes small_heap(const char *version, size_t id_size)
{
    struct hprof_writer writer = begin(version, id_size);
    HPROF_PUT(&writer, "1i44", JAVA_FRAME, 100, 0, 0);
    HPROF_INSTANCE(&writer, 103, BASE, "i4", 100, 3);
    HPROF_INSTANCE(&writer, 102, BASE, "i4", 0, 2);
    hprof_flush(&writer, HPROF_SEGMENT_TAG);
    hprof_begin_object_array(&writer, 101, ARRAY, 3);
    HPROF_PUT(&writer, "iii", 0, 102, BASE);
    HPROF_INSTANCE(&writer, 100, DERIVED, "8i4", 7, 101, (uint32_t)-1);
    hprof_put_class(&writer, (struct written_class){DERIVED, "a/Derived", BASE, 32, "Jbig"});
    hprof_put_class(&writer, (struct written_class){BASE, "a/Base", OBJECT, 16, "Lnext Isize"});
    hprof_put_class(&writer, (struct written_class){ARRAY, "[[La/Base;", OBJECT});
    return finish(&writer);
}

Test(formats_hprof, every_version_and_size_of_ids_gives_the_same_graph)
{
    static const char *const versions[] = {"1.0.1", "1.0.2", "1.0.3"};
    for (size_t i = 0; i < 2 * COUNT_OF(versions); i++) {
        const char *db = convert_bytes(small_heap(versions[i / 2], i % 2 ? 8 : 4));
        expect_rows(db, OBJECTS("name, root_type, root_distance, reachable"),
                    "a.Derived|JAVA_FRAME|0|1\na.Base[][]|NULL|1|1\na.Base|NULL|2|1\n"
                    "a.Base|NULL|-1|0");
        expect_rows(db, OBJECTS("self_size"), i % 2 ? "32\n24\n16\n16" : "32\n12\n16\n16");
        expect_rows(db, REFERENCES,
                    "a.Base.next|a.Base[][]\n[1]|a.Base\n[2]|a.Base\na.Base.next|a.Derived");
        expect_rows(db,
                    "SELECT field_name, field_type, long_value, int_value "
                    "FROM heap_graph_primitive WHERE field_set_id = 0",
                    "a.Derived.big|long|7|NULL\na.Base.size|int|NULL|-1");
        expect_rows(db, "SELECT DISTINCT graph_sample_ts FROM heap_graph_object", "1700000000");
        expect_rows(db, LOSSES, "");
    }
}

Test(formats_hprof, modules_and_profiles_work_on_a_compressed_dump)
{
    small_heap("1.0.2", 8);
    cr_expect_str_eq(
        run_ok("gzip dump && tracemill profile dump.gz --format folded"),
        "[pid 0];a.Derived [JAVA_FRAME] 32\n[pid 0];a.Derived [JAVA_FRAME];a.Base[][] 24\n"
        "[pid 0];a.Derived [JAVA_FRAME];a.Base[][];a.Base 16\n");
    expect_contains(
        run_ok("tracemill query dump.gz 'INCLUDE PERFETTO MODULE "
               "android.memory.heap_graph.dominator_tree; SELECT max(dominated_size_bytes) * 1001 "
               "FROM heap_graph_dominator_tree'"),
        "72072");
}

Test(formats_hprof, numbers_of_every_type_and_static_fields)
{
    struct hprof_writer writer = begin("1.0.3", 4);
    hprof_put_class(&writer, (struct written_class){CLASS, "java.lang.Class", OBJECT, 100});
    hprof_put_class(&writer, (struct written_class){BASE,
                                                    "A",
                                                    OBJECT,
                                                    40,
                                                    "Zz Bb Cc Ss Ii Jj Ff Dd",
                                                    "Lone Lnone Zflag Sless Icount",
                                                    {100, 0, 1, 0xfffe, 5},
                                                    .loader = 100});
    HPROF_INSTANCE(&writer, 100, BASE, "11224848", 2, 0xff, 0xffff, 0xffff, 0x80000000, UINT64_MAX,
                   0x3fc00000, 0xc004000000000000);
    const char *db = convert(&writer);
    expect_rows(db,
                "SELECT field_name, field_type, coalesce(bool_value, byte_value, char_value, "
                "short_value, int_value, long_value, float_value, double_value), static_value "
                "FROM heap_graph_primitive",
                "flag|boolean|0|1\nless|short|0|-2\ncount|int|5|NULL\nA.z|boolean|1|NULL\n"
                "A.b|byte|255|NULL\nA.c|char|65535|NULL\nA.s|short|-1|NULL\n"
                "A.i|int|-2147483648|NULL\nA.j|long|-1|NULL\nA.f|float|1.5|NULL\n"
                "A.d|double|-2.5|NULL");
    cr_expect_eq(stat_of(db, "tracemill_hprof_static_values_moved"), 2);
    expect_rows(db, REFERENCES, "A.one|A");
    expect_rows(db,
                "SELECT self_size FROM heap_graph_object JOIN heap_graph_class c ON c.id = type_id "
                "WHERE name = 'java.lang.Class<A>'",
                "115");
    expect_rows(db,
                "SELECT name, self_size FROM heap_graph_class "
                "JOIN heap_graph_object o ON o.id = classloader_id",
                "A|40");
}

static void put_letters(struct hprof_writer *writer, uint64_t id, char type, struct bytes letters)
{
    hprof_begin_number_array(writer, id, type, letters.size / (type == 'C' ? 2 : 1));
    buffer_append(&writer->body, letters);
}

#define STRINGS "SELECT value_string FROM heap_graph_object_data WHERE field_set_id NOT NULL"

Test(formats_hprof, compact_strings_are_latin_1_or_utf_16)
{
    struct hprof_writer writer = begin("1.0.2", 8);
    hprof_put_class(&writer,
                    (struct written_class){STRING, "java/lang/String", OBJECT, 9, "Lvalue Bcoder"});
    put_letters(&writer, 200, 'B', BYTES("caf\xe9"));
    put_letters(&writer, 201, 'B', BYTES("a\0\xac\x20\x3d\xd8\x00\xde\x3d\xd8"));
    HPROF_INSTANCE(&writer, 100, STRING, "i1", 200, 0);
    HPROF_INSTANCE(&writer, 101, STRING, "i1", 201, 1);
    expect_rows(convert(&writer), STRINGS, "café\na€😀\xef\xbf\xbd");
}

Test(formats_hprof, old_strings_are_parts_of_an_array)
{
    struct hprof_writer writer = begin("1.0.3", 4);
    hprof_put_class(&writer, (struct written_class){STRING, "java.lang.String", OBJECT, 24,
                                                    "Lvalue Ioffset Icount"});
    put_letters(&writer, 200, 'C', BYTES("\0a\0b\3\xc0\0d"));
    HPROF_INSTANCE(&writer, 100, STRING, "i44", 200, 1, 2);
    HPROF_INSTANCE(&writer, 101, STRING, "i44", 200, 3, 2);
    HPROF_INSTANCE(&writer, 102, STRING, "i44", 200, (uint32_t)-1, 2);
    expect_rows(convert(&writer), STRINGS, "bπ\nNULL\nNULL");
}

Test(formats_hprof, strings_that_share_an_array_are_decoded_only_up_to_a_limit)
{
    enum { LETTERS = 20000, COUNT = 100 };
    struct hprof_writer writer = begin("1.0.2", 4);
    hprof_put_class(
        &writer, (struct written_class){STRING, "java/lang/String", OBJECT, 24, "Lvalue Ioffset"});
    hprof_begin_number_array(&writer, 50, 'B', LETTERS);
    for (int i = 0; i < LETTERS; i++)
        HPROF_PUT(&writer, "1", 'x');
    for (int i = 0; i < 2 * COUNT; i++)
        HPROF_INSTANCE(&writer, 100 + i, STRING, "i4", 50, i < COUNT ? 0 : i);
    const char *db = convert(&writer);
    expect_rows(db,
                "SELECT count(*) FROM heap_graph_object_data WHERE length(value_string) = 20000",
                "100");
    cr_expect_gt(stat_of(db, "tracemill_hprof_texts_too_long"), COUNT / 2);
}

Test(formats_hprof, arrays_of_numbers_have_a_size_a_hash_and_a_place_in_the_file)
{
    struct hprof_writer writer = begin("1.0.3", 4);
    hprof_put_class(&writer, (struct written_class){ARRAY, "byte[]", OBJECT, 12});
    put_letters(&writer, 100, 'B', BYTES("b\0a\0d\0c\0e\0"));
    put_letters(&writer, 101, 'C', BYTES("\0b\0a\0d\0c\0e"));
    put_letters(&writer, 102, 'B', BYTES(""));
    HPROF_PUT(&writer, "1i441", 0xc3, 103, 0, 1000, 10); /* A stripped int[]. */
    const struct bytes dump = finish(&writer);
    const char *db = convert_bytes(dump);
    expect_rows(db, OBJECTS("name, self_size, array_element_type, array_element_count"),
                "byte[]|22|byte|10\nchar[]|10|char|5\nbyte[]|12|NULL|NULL\nint[]|4000|int|1000");
    expect_rows(db, OBJECTS("array_data_hash"),
                "7246325755321922091\n7246325755321922091\nNULL\nNULL");
    cr_expect_eq(query_number(db, "SELECT min(array_data_id) FROM heap_graph_object_data"),
                 bytes_find(dump, BYTES("b\0a\0d")));
}

Test(formats_hprof, the_heaps_and_roots_of_art)
{
    struct hprof_writer writer = begin("1.0.3", 4);
    static const uint8_t tags[] = {0x89, 0x8a, 0x8b, 0x8c, 0x8d, 0x90};
    for (size_t i = 0; i < COUNT_OF(tags); i++) {
        if (i % 3 == 0)
            HPROF_PUT(&writer, "14i", 0xfe, i,
                      hprof_write_text(&writer, i ? BYTES("app") : BYTES("zygote")));
        HPROF_PUT(&writer, "1i", tags[i], 100 + i);
        HPROF_INSTANCE(&writer, 100 + i, OBJECT, "", 0);
    }
    HPROF_PUT(&writer, "1i44", 0x8e, 110, 0, 0);
    HPROF_INSTANCE(&writer, 110, OBJECT, "", 0);
    HPROF_PUT(&writer, "1i1i1ii", UNKNOWN_ROOT, 111, STICKY_CLASS, 111, JNI_GLOBAL, 111, 0);
    HPROF_INSTANCE(&writer, 111, OBJECT, "", 0);
    expect_rows(convert(&writer), OBJECTS("heap_type, root_type"),
                "zygote|INTERNED_STRING\nzygote|FINALIZING\nzygote|DEBUGGER\n"
                "app|REFERENCE_CLEANUP\napp|VM_INTERNAL\napp|NULL\napp|JNI_MONITOR\n"
                "app|STICKY_CLASS");
}

Test(formats_hprof, a_weak_reference_keeps_nothing_and_a_cleaner_gives_a_native_size)
{
    enum { CLEANER = 20, THUNK, REGISTRY };
    struct hprof_writer writer = begin("1.0.3", 4);
    static const struct written_class classes[] = {
        {REFERENCE, "java.lang.ref.Reference", OBJECT, 1, "Lreferent"},
        {WEAK, "java.lang.ref.WeakReference", REFERENCE, 1},
        {ENTRY, "Entry", WEAK, 1, "Lvalue"},
        {CLEANER, "sun.misc.Cleaner", REFERENCE, 1, "Lthunk"},
        {THUNK, "libcore.util.NativeAllocationRegistry$CleanerThunk", OBJECT, 1, "Lthis$0"},
        {REGISTRY, "libcore.util.NativeAllocationRegistry", OBJECT, 1, "Jsize"},
    };
    for (size_t i = 0; i < COUNT_OF(classes); i++)
        hprof_put_class(&writer, classes[i]);
    HPROF_PUT(&writer, "1i", UNKNOWN_ROOT, 100);
    HPROF_INSTANCE(&writer, 100, ENTRY, "ii", 101, 102);
    HPROF_INSTANCE(&writer, 101, OBJECT, "", 0);
    HPROF_INSTANCE(&writer, 102, OBJECT, "", 0);
    HPROF_INSTANCE(&writer, 103, CLEANER, "ii", 104, 101);
    HPROF_INSTANCE(&writer, 104, THUNK, "i", 105);
    HPROF_INSTANCE(&writer, 105, REGISTRY, "8", 4096);
    expect_rows(convert(&writer), OBJECTS("kind, root_distance, native_size") " LIMIT 3",
                "KIND_WEAK_REFERENCE|0|0\n[unknown class kind]|1|4096\n[unknown class kind]|-1|0");
}

Test(formats_hprof, what_is_missing_or_repeated_is_counted)
{
    struct hprof_writer writer = begin("1.0.2", 8);
    hprof_put_class(&writer, (struct written_class){BASE, "A", OBJECT, 8, "Lnext"});
    HPROF_PUT(&writer, "1i", UNKNOWN_ROOT, 999);
    HPROF_INSTANCE(&writer, 100, OBJECT, "", 0);
    HPROF_INSTANCE(&writer, 100, BASE, "i", 999);
    HPROF_INSTANCE(&writer, 101, BASE, "4", 0);
    HPROF_INSTANCE(&writer, 102, OTHER, "48", 0, 0);
    hprof_flush(&writer, HPROF_SEGMENT_TAG);
    HPROF_PUT(&writer, "444", 1, 1, 0);
    hprof_flush(&writer, 0x05); /* A stack. */
    const char *db = convert(&writer);
    expect_rows(db, OBJECTS("name, self_size"), "A|8\nA|8\nunknown 0xa|12");
    expect_rows(db, REFERENCES, "A.next|unknown");
    expect_rows(db,
                "SELECT name, value FROM stats WHERE name GLOB '*hprof*' AND value "
                "AND name NOT GLOB '*counter' ORDER BY 1",
                "hprof_class_errors|1\ntracemill_hprof_fields_unreadable|2\n"
                "tracemill_hprof_objects_missing|2\ntracemill_hprof_objects_repeated|1\n"
                "tracemill_hprof_records_skipped|1");
}

Test(formats_hprof, a_dump_that_is_cut_anywhere_keeps_what_came_before)
{
    const struct bytes dump = small_heap("1.0.2", 4);
    int64_t last_count = 0;
    for (size_t size = dump.size % 23 + 46; size < dump.size; size += 23) {
        const char *db = convert_bytes(bytes_head(dump, size));
        const int64_t count = query_number(db, "SELECT count(*) FROM heap_graph_object");
        cr_expect_geq(count, last_count);
        cr_expect_gt(stat_of(db, "tracemill_truncated_at"), 0, "at %zu", size);
        last_count = count;
    }
    cr_expect_eq(last_count, 7);
    /* Only the record that ends the segments is missing. */
    write_file("cut.hprof", bytes_head(dump, dump.size - 9));
    run("tracemill batch cut.hprof -o archive");
    expect_rows("archive/catalog.db", "SELECT status FROM trace", "damaged");
    expect_refused(bytes_head(dump, 25), "cut off in its header");
}

Test(formats_hprof, corruption_costs_the_rest_of_its_segment_or_record)
{
    struct hprof_writer writer = begin("1.0.2", 4);
    HPROF_INSTANCE(&writer, 100, OBJECT, "", 0);
    HPROF_PUT(&writer, "1", 0x77);
    HPROF_INSTANCE(&writer, 101, OBJECT, "", 0);
    hprof_flush(&writer, HPROF_SEGMENT_TAG);
    hprof_begin_object_array(&writer, 102, OBJECT, INT32_MAX);
    hprof_flush(&writer, HPROF_SEGMENT_TAG);
    fputs("junk between records", writer.out);
    HPROF_INSTANCE(&writer, 103, OBJECT, "", 0);
    const char *db = convert(&writer);
    expect_rows(db, OBJECTS("count(*)"), "2");
    expect_rows(
        db, LOSSES " , idx",
        "tracemill_corrupt_bytes|18\ntracemill_corrupt_bytes|17\ntracemill_corrupt_bytes|20");
}

Test(formats_hprof, an_item_may_run_past_the_end_of_its_segment)
{
    struct hprof_writer writer = begin("1.0.3", 4);
    hprof_begin_number_array(&writer, 100, 'B', 5);
    hprof_flush(&writer, HPROF_SEGMENT_TAG);
    fputs("12345", writer.out);
    const char *db = convert(&writer);
    expect_rows(db, OBJECTS("name, self_size"), "byte[]|5");
    cr_expect_eq(stat_of(db, "hprof_segment_overshoot_counter"), 1);
    expect_rows(db, LOSSES, "");
}

Test(formats_hprof, what_is_no_heap_dump_is_refused)
{
    expect_refused(BYTES("JAVA PROFILE 1.0.1\0\0\0\0\4timetime\x0d\0\0\0\0\0\0\0\0"),
                   "no heap dump in it");
    expect_refused(BYTES("JAVA PROFILE 1.0.2\0\0\0\0\5timetime"), "4 or 8 bytes");
    expect_refused(BYTES("JAVA PROFILE 1.0.1, created Mon Jan 1 00:00:00 2001\n"), "in text");
}

static void convert_shape(void (*write)(int n, FILE *out), int n)
{
    FILE *file = fopen("shape", "wb");
    write(n, file);
    fclose(file);
    run_ok("tracemill convert shape -o shape.db --no-sync");
}

Test(formats_hprof, long_lists_arrays_and_circles_of_classes)
{
    convert_shape(heap_write_list, 20000);
    expect_rows("shape.db", OBJECTS("count(*), max(root_distance)"), "20000|19999");
    convert_shape(heap_write_array, 20000);
    expect_rows("shape.db", REFERENCES " DESC LIMIT 1", "[19999]|java.lang.Object");
    convert_shape(heap_write_classes, 2000);
    expect_rows("shape.db", "SELECT field_name, count(*) FROM heap_graph_primitive GROUP BY 1",
                "C1999.number|2000");
    expect_rows("shape.db",
                "SELECT name FROM heap_graph_class WHERE name GLOB 'C*' AND superclass_id IS NULL",
                "C1999");
    cr_expect_eq(stat_of("shape.db", "hprof_class_errors"), 1);
}

Test(formats_hprof, rows_depend_on_neither_cores_nor_memory)
{
    FILE *file = fopen("server", "wb");
    cr_assert(heap_write_server(4 * MIB, file));
    fclose(file);
    const char *db = convert_both_ways("server");
    expect_rows(db, OBJECTS("count(*), min(reachable), count(DISTINCT value_string)"),
                "78147|1|19456");
    run_ok("tracemill convert server -o small.db --memory 8M");
    cr_expect_eq(database_digest("small.db"), database_digest(db));
}
