#include "parser/profiles/memory_graph.h"
#include "profiles/fixtures.h"

TestSuite(profiles_memory_snapshot, .init = enter_test_folder);

#define PROCESS(ts, pid, content)                                             \
    ON_SEQUENCE(ts, "memory_tracker_snapshot { level_of_detail: DETAIL_LIGHT" \
                    " process_memory_dumps { pid: " #pid " " content " } }")
#define NODE(id, name, size) \
    "allocator_dumps { id: " #id " absolute_name: '" name "' size_bytes: " #size " }"
#define EDGE(owner, target, importance) \
    "memory_edges { source_id: " #owner " target_id: " #target " importance: " #importance " }"
#define SIZES "SELECT path, size, effective_size FROM memory_snapshot_node ORDER BY path"

Test(profiles_memory_snapshot, parents_cover_their_children)
{
    const char *db = convert_text(
        PROCESS(1, 7, NODE(1, "heap", 100) NODE(2, "heap/a/b", 30) NODE(3, "heap/c", 20)));
    expect_rows(
        db, SIZES,
        "heap|100|100\nheap/<unspecified>|50|50\nheap/a|30|30\nheap/a/b|30|30\nheap/c|20|20");
    expect_rows(db,
                "SELECT p.path FROM memory_snapshot_node n JOIN memory_snapshot_node p"
                " ON p.id = n.parent_node_id WHERE n.path = 'heap/a/b'",
                "heap/a");
}

Test(profiles_memory_snapshot, bytes_owned_within_a_tree_count_once)
{
    const char *db = convert_text(
        PROCESS(1, 7, NODE(1, "v8/objects", 30) NODE(2, "v8/pages", 100) EDGE(1, 2, 0)));
    expect_rows(db, SIZES, "v8|100|100\nv8/objects|30|30\nv8/pages|100|70");
}

Test(profiles_memory_snapshot, shared_bytes_go_to_the_most_important_owners)
{
    const char *db =
        CONVERT(PROCESS(1, 7, NODE(1, "a", 60) NODE(9, "global/s", 100) EDGE(1, 9, 2)),
                PROCESS(1, 8, NODE(2, "b", 60) NODE(3, "c", 80) EDGE(2, 9, 2) EDGE(3, 9, 1)));
    expect_rows(db, SIZES, "a|60|30\nb|60|30\nc|80|20\nglobal|100|20\nglobal/s|100|20");
    expect_rows(db, "SELECT count(*) FROM memory_snapshot_edge", "3");
    expect_rows(db, "SELECT pid FROM process_memory_snapshot JOIN process USING (upid) ORDER BY 1",
                "0\n7\n8");
}

Test(profiles_memory_snapshot, entries_become_arguments)
{
    const char *db =
        CONVERT(PROCESS(1, 7,
                        "allocator_dumps { absolute_name: 'a' entries { name: 'empty' }"
                        "  entries { name: 'locked' units: BYTES value_uint64: 5 }"
                        "  entries { name: 'url' value_string: 'x' } }"),
                PROCESS(2, 7, ""));
    expect_rows(db,
                "SELECT key, display_value FROM memory_snapshot_node JOIN args USING (arg_set_id)"
                " ORDER BY key",
                "locked.unit|bytes\nlocked.value|5\nurl.value|x");
    expect_rows(db, "SELECT timestamp, detail_level FROM memory_snapshot", "1|light\n2|light");
    expect_rows(db, RAISED_AMONG("memory_snapshot*"), "memory_snapshot_parser_failure|1");
}

#define EIGHT(text) text text text text text text text text

Test(profiles_memory_snapshot, cycles_and_endless_paths_are_counted)
{
    const char *db = convert_text(PROCESS(1, 7,
                                          NODE(1, "a", 5) NODE(2, "b", 5) EDGE(1, 2, 0)
                                              EDGE(2, 1, 0) NODE(3, EIGHT(EIGHT("x/")) "x", 1)));
    expect_rows(db, "SELECT path FROM memory_snapshot_node WHERE size > 0", "a\nb");
    expect_rows(db, RAISED_AMONG("memory_snapshot*"), "memory_snapshot_parser_failure|2");
}

/* When owners only point at leaves of another tree, every byte of that tree is counted once. */
Test(profiles_memory_snapshot, effective_sizes_add_up)
{
    enum { TARGETS = 20, OWNERS = 100 };
    for (uint64_t seed = 1; seed <= 50; seed++) {
        uint64_t random = seed;
        struct memory_graph graph = {0};
        for (uint32_t i = 0; i < 2 + TARGETS + OWNERS; i++) {
            bool is_root = i < 2, is_owner = i >= 2 + TARGETS;
            VEC_PUSH(&graph.nodes,
                     (struct memory_node){.parent = is_root ? NO_ID : is_owner,
                                          .depth = !is_root,
                                          .has_children = is_root,
                                          .has_size = !is_root,
                                          .size = is_root ? 0 : random_next(&random) % GIB});
            uint32_t target = 2 + random_next(&random) % TARGETS;
            if (is_owner)
                VEC_PUSH(&graph.edges, (struct memory_edge){i, target, random_next(&random) % 3});
        }
        cr_assert(memory_graph_compute_sizes(&graph));
        const struct memory_node *roots = graph.nodes.items;
        uint64_t rounded_off = roots[0].size - roots[0].effective_size - roots[1].effective_size;
        cr_expect_leq(rounded_off, TARGETS + OWNERS, "seed %d", (int)seed);
        VEC_FREE(&graph.nodes);
        VEC_FREE(&graph.edges);
    }
}
