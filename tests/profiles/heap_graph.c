#include "generated/wire/packet.h"
#include "generated/wire/profiles.h"
#include "profiles/fixtures.h"

TestSuite(profiles_heap_graph, .init = enter_test_folder);

#define GRAPH(content) ON_SEQUENCE(5, "heap_graph { pid: 7 " content " }")

/* Objects are told apart by their size. */
#define REFERENCES                                                                          \
    "SELECT (SELECT self_size FROM heap_graph_object o WHERE o.id = owned_id), field_name," \
    " field_type_name FROM heap_graph_reference"

Test(profiles_heap_graph, weak_references_keep_nothing_alive)
{
    const char *db = convert_text(
        GRAPH("objects { id: 1 type_id: 1 self_size: 1 reference_field_id: [1, 2]"
              "  reference_object_id: [2, 3] }"
              "objects { id_delta: 1 type_id: 2 self_size: 2 }"
              "objects { id_delta: 1 type_id: 2 self_size: 3 }"
              "objects { id_delta: 1 type_id: 2 self_size: 4 heap_type_delta: HEAP_TYPE_ZYGOTE }"
              "roots { root_type: ROOT_JAVA_FRAME object_ids: 1 }"
              "roots { root_type: ROOT_JNI_GLOBAL object_ids: 1 }"
              "types { id: 1 class_name: 'Weak' kind: KIND_WEAK_REFERENCE } types { id: 2 }"
              "field_names { iid: 1 str: 'java.lang.ref.Reference.referent' }"
              "field_names { iid: 2 str: 'Queue Weak.queue' } heap_bytes_allocated: 99"));
    expect_rows(db,
                "SELECT self_size, reachable, root_distance, root_type, heap_type"
                " FROM heap_graph_object",
                "1|1|0|ROOT_JNI_GLOBAL|NULL\n2|0|-1|NULL|NULL\n3|1|1|NULL|NULL\n"
                "4|1|0|ROOT_VM_INTERNAL|HEAP_TYPE_ZYGOTE");
    expect_rows(db, "SELECT ts, pid, heap_size FROM heap_graph JOIN process USING (upid)",
                "5|7|99");
}

Test(profiles_heap_graph, classes_give_sizes_and_field_names)
{
    const char *db = CONVERT(
        GRAPH("continued: true"
              " objects { id: 11 type_id: 1 reference_field_id_base: 10 reference_object_id: [1, "
              "0] }"),
        GRAPH("index: 1"
              " types { id: 1 object_size: 24 superclass_id: 2 reference_field_id: 1 }"
              " types { id: 2 superclass_id: 3 } types { id: 3 reference_field_id: 2 }"
              " field_names { iid: 1 str: 'A A.self' } field_names { iid: 2 str: 'Base.unset' }"));
    expect_rows(db, REFERENCES, "24|A.self|A\nNULL|Base.unset|NULL");
    expect_rows(db, RAISED_AMONG("heap_graph*"), "");
}

Test(profiles_heap_graph, a_cycle_of_superclasses_is_malformed)
{
    const char *db =
        convert_text(GRAPH("objects { id: 1 type_id: 1 self_size: 8 reference_object_id: 1 }"
                           "types { id: 1 superclass_id: 2 } types { id: 2 superclass_id: 1 }"));
    expect_rows(db, REFERENCES, "8|NULL|NULL");
    expect_rows(db, RAISED_AMONG("heap_graph*"), "heap_graph_malformed_packet|1");
}

Test(profiles_heap_graph, class_objects_give_superclasses)
{
    const char *db = convert_text(
        GRAPH("objects { id: 1 type_id: 3 reference_field_id: 1 reference_object_id: 2 }"
              "objects { id: 2 type_id: 4 }"
              "types { id: 1 class_name: 'Dog' } types { id: 2 class_name: 'Animal' }"
              "types { id: 3 class_name: 'java.lang.Class<Dog>' }"
              "types { id: 4 class_name: 'java.lang.Class<Animal>' }"
              "field_names { iid: 1 str: 'java.lang.Class.superClass' }"));
    expect_rows(db,
                "SELECT c.name, s.name FROM heap_graph_class c"
                " JOIN heap_graph_class s ON s.id = c.superclass_id",
                "Dog|Animal");
}

Test(profiles_heap_graph, cleaners_that_have_not_run_give_native_sizes)
{
    const char *db = convert_text(GRAPH(
        "objects { id: 1 type_id: 2 bitmap_id_field: 77 bitmap_width_field: 640 }"
        "objects { id: 2 type_id: 1 reference_field_id: [1, 2] reference_object_id: [1, 4] }"
        "objects { id: 3 type_id: 1 reference_field_id: [1, 2, 3] reference_object_id: [1, 4, 3] }"
        "objects { id: 4 type_id: 2 reference_field_id: 4 reference_object_id: 5 }"
        "objects { id: 5 type_id: 2 native_allocation_registry_size_field: 1001 }"
        "types { id: 1 class_name: 'sun.misc.Cleaner' } types { id: 2 }"
        "field_names { iid: 1 str: 'java.lang.ref.Reference.referent' }"
        "field_names { iid: 2 str: 'sun.misc.Cleaner.thunk' }"
        "field_names { iid: 3 str: 'sun.misc.Cleaner.next' }"
        "field_names { iid: 4 str: 'libcore.util.NativeAllocationRegistry$CleanerThunk.this$0' }"));
    expect_rows(db,
                "SELECT native_size, field_name, long_value, int_value FROM heap_graph_object"
                " JOIN heap_graph_object_data d ON d.id = object_data_id"
                " JOIN heap_graph_primitive USING (field_set_id) ORDER BY field_name",
                "1000|android.graphics.Bitmap.mId|77|NULL\n"
                "1000|android.graphics.Bitmap.mWidth|NULL|640");
}

Test(profiles_heap_graph, a_dump_that_is_cut_off_keeps_what_it_has)
{
    const char *db = CONVERT(
        GRAPH("continued: true roots { object_ids: 1 }"
              " objects { id: 1 self_size: 8 reference_field_id: 1 reference_object_id: 2 }"),
        GRAPH("continued: true index: 2 objects { id: 3 reference_object_id: '\\x80' }"));
    expect_rows(db, "SELECT self_size, root_distance FROM heap_graph_object", "8|0\n-1|1");
    expect_rows(db, RAISED_AMONG("heap_graph*"),
                "heap_graph_malformed_packet|1\nheap_graph_missing_packet|1\n"
                "heap_graph_non_finalized_graph|1");
}

/* Object `id` has that size too. */
static void put_object(struct buffer *graph, uint64_t id, const uint64_t *owned, size_t count)
{
    struct buffer object = {0};
    put_varint_field(&object, HeapGraphObject_id, id);
    put_varint_field(&object, HeapGraphObject_self_size, id);
    for (size_t i = 0; i < count; i++) {
        put_varint_field(&object, HeapGraphObject_reference_field_id, 1);
        put_varint_field(&object, HeapGraphObject_reference_object_id, owned[i]);
    }
    put_nested(graph, HeapGraph_objects, &object);
}

static const char *convert_graph(struct buffer *graph, const char *roots)
{
    buffer_append(graph, text_message(MESSAGE_HeapGraph, roots));
    return convert_payload(TracePacket_heap_graph, graph);
}

Test(profiles_heap_graph, a_list_may_be_very_long)
{
    enum { LENGTH = 300000 };
    struct buffer graph = {0};
    for (uint64_t id = 1; id <= LENGTH; id++)
        put_object(&graph, id, &(uint64_t){id % LENGTH + 1}, 1);
    expect_rows(convert_graph(&graph, "roots { object_ids: 1 }"),
                "SELECT count(*), sum(root_distance = self_size - 1) FROM heap_graph_object",
                "300000|300000");
}

Test(profiles_heap_graph, distances_agree_with_a_recursive_query)
{
    enum { OBJECTS = 60 };
    for (uint64_t seed = 1; seed <= 5; seed++) {
        uint64_t random = seed;
        struct buffer graph = {0};
        for (uint64_t id = 1; id <= OBJECTS; id++) {
            uint64_t owned[3];
            for (size_t i = 0; i < COUNT_OF(owned); i++)
                owned[i] = random_next(&random) % (OBJECTS + 1);
            put_object(&graph, id, owned, random_next(&random) % 4);
        }
        expect_rows(convert_graph(&graph, "roots { object_ids: [1, 2, 3] }"),
                    "WITH RECURSIVE walk(object, steps) AS ("
                    "  SELECT id, 0 FROM heap_graph_object WHERE self_size <= 3 UNION"
                    "  SELECT owned_id, steps + 1 FROM walk JOIN heap_graph_reference"
                    "    ON owner_id = object WHERE steps < 60)"
                    " SELECT sum(root_distance ="
                    "   (SELECT ifnull(min(steps), -1) FROM walk WHERE object = id))"
                    " FROM heap_graph_object",
                    "60");
    }
}

Test(profiles_heap_graph, running_out_of_memory_names_the_process_and_its_stack)
{
    const char *db = convert_text(
        "packet { timestamp: 5 art_process_metadata { pid: 9 uid: 10001 process_name: 'app:ui'"
        "  package_name: 'app' oom_allocation_size: 64 oom_thread_java_stack {"
        "    frames { method_name: 'void a.B.grow(int, long)' } frames { method_name: 'main' } } } "
        "}"
        "packet { timestamp: 5 heap_graph { pid: 9 objects { id: 1 type_id: 1 } types { id: 1 } } }"
        "packet { timestamp: 8 art_process_metadata { pid: 9 uid: 10001 package_name: 'app' } }");
    expect_rows(
        db, "SELECT ts, name, uid, dump_reason IS 'OOME' FROM heap_graph JOIN process USING (upid)",
        "5|app:ui|10001|1\n8|app:ui|10001|0");
    expect_rows(db, "SELECT package_name, uid FROM package_list", "app|10001");
    expect_rows(db,
                "SELECT depth, name FROM heap_graph_thread_callsite "
                "JOIN stack_profile_callsite c ON c.id = callsite_id "
                "JOIN stack_profile_frame f ON f.id = frame_id",
                "1|a.B.grow");
}
