#include "parser/stacks/java_names.h"
#include "profiles/fixtures.h"

TestSuite(profiles_deobfuscation, .init = enter_test_folder);

Test(profiles_deobfuscation, packages_come_from_paths)
{
    static const struct {
        const char *path, *package;
        bool malformed;
    } cases[] = {
        {"/data/app/com.a-1/base.apk", "com.a"},
        {"/data/app/~~x-y==/com.b-z==/base.apk", "com.b"},
        {"[anon:dalvik-classes2.dex extracted in memory from /data/app/com.c-1/base.apk]", "com.c"},
        {"/product/app/Maps/Maps.apk!classes.dex", "com.google.android.apps.maps"},
        {"/system/framework/core.jar", NULL},
        {"/data/app/", NULL, true},
        {"/data/app/~~x", NULL, true},
        {"/data/app/com.a/base-1.apk", NULL, true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        bool malformed;
        struct bytes package = package_of_location(bytes_of(cases[i].path), &malformed);
        cr_expect(bytes_equal(package, bytes_of(cases[i].package)), "%s", cases[i].path);
        cr_expect_eq(malformed, cases[i].malformed, "%s", cases[i].path);
    }
}

#define MAP                                                                       \
    "packet { deobfuscation_mapping { package_name: 'com.a' obfuscated_classes {" \
    "  obfuscated_name: 'x' deobfuscated_name: 'Shop'"                            \
    "  obfuscated_members { obfuscated_name: 'f' deobfuscated_name: 'till' }"     \
    "  obfuscated_methods { obfuscated_name: 'm' deobfuscated_name: 'Util.add'"   \
    "    obfuscated_line_start: 1 obfuscated_line_end: 3 source_line_start: 40 }" \
    "  obfuscated_methods { obfuscated_name: 'm' deobfuscated_name: 'sell'"       \
    "    obfuscated_line_start: 1 obfuscated_line_end: 9 source_line_start: 70 } } } }"

Test(profiles_deobfuscation, classes_and_fields_of_a_heap_graph)
{
    const char *db = CONVERT(
        ON_SEQUENCE(
            1,
            "heap_graph { pid: 7"
            "  objects { id: 1 type_id: 1 reference_field_id: 1 reference_object_id: 1 }"
            "  field_names { iid: 1 str: 'int x.f' }"
            "  location_names { iid: 1 str: '/data/app/com.a-1/base.apk' }"
            "  location_names { iid: 2 str: '/data/app/com.other-1/base.apk' }"
            "  types { id: 1 class_name: 'java.lang.Class<x[][]>' location_id: 1 }"
            "  types { id: 2 class_name: 'x' location_id: 2 } types { id: 3 class_name: 'x' } }"),
        MAP);
    expect_rows(db, "SELECT deobfuscated_name FROM heap_graph_class",
                "java.lang.Class<Shop[][]>\nNULL\nShop");
    expect_rows(db, "SELECT deobfuscated_field_name FROM heap_graph_reference", "Shop.till");
}

/* Frames of x.m at line 2, and at no known line. */
#define JAVA_SAMPLE(path)                                                                 \
    ON_SEQUENCE(2, "sequence_flags: 1 interned_data {"                                    \
                   "  mapping_paths { iid: 1 str: '" path "' }"                           \
                   "  mappings { iid: 1 path_string_ids: 1 }"                             \
                   "  function_names { iid: 1 str: 'x.m' }"                               \
                   "  frames { iid: 1 function_name_id: 1 mapping_id: 1 line_number: 2 }" \
                   "  frames { iid: 2 function_name_id: 1 mapping_id: 1 rel_pc: 8 }"      \
                   "  callstacks { iid: 1 frame_ids: [1, 2] } }"                          \
                   "perf_sample { pid: 7 tid: 7 callstack_iid: 1 }")
#define FRAME_NAMES "SELECT deobfuscated_name FROM stack_profile_frame"
#define RESTORED "Shop.sell\nShop.sell | Util.add"

Test(profiles_deobfuscation, a_line_number_restores_inlined_methods)
{
    const char *db = CONVERT(JAVA_SAMPLE("/data/app/com.a-1/base.apk"), MAP);
    expect_rows(db, FRAME_NAMES, RESTORED);
    expect_rows(db,
                "SELECT s.name, line_number, inlined FROM stack_profile_symbol s"
                " JOIN stack_profile_frame USING (symbol_set_id) ORDER BY s.id",
                "Util.add|40|1\nShop.sell|70|0");
}

Test(profiles_deobfuscation, frames_need_to_be_of_the_package)
{
    expect_rows(CONVERT(JAVA_SAMPLE("/memfd:jit-cache"), MAP), FRAME_NAMES, RESTORED);
    expect_rows(CONVERT(JAVA_SAMPLE("/system/app.apk"), MAP), FRAME_NAMES, "NULL\nNULL");
    expect_rows(CONVERT("packet { packages_list { packages { name: 'com.a' uid: 10007 } } }"
                        "packet { timestamp: 1 process_tree {"
                        "  processes { pid: 7 ppid: 1 uid: 10007 cmdline: 'app' } } }",
                        JAVA_SAMPLE("/system/app.apk"), MAP),
                FRAME_NAMES, RESTORED);
}
