#include "formats/stacks.h"
#include "generated/wire/packet.h"
#include "parser/pprof/shape.h"
#include "support/text_encoder.h"

TestSuite(formats_pprof, .init = enter_test_folder);

/* Fields are written by number, inside a message whose type declares none of them. */
static struct bytes encode(const char *text)
{
    struct buffer out = {0};
    struct error error;
    cr_assert(text_encode(&out, MESSAGE_Trace, bytes_of(text), &error), "%s", error.message);
    return pool_copy(buffer_bytes(&out));
}

#define TYPES "1 { 1: 1 2: 2 } 1 { 1: 3 2: 4 } "
#define STRINGS                                                                             \
    "6: '' 6: 'samples' 6: 'count' 6: 'space' 6: 'bytes' 6: 'main' 6: 'work' 6: 'inlined' " \
    "6: 'a.go' 6: '/bin/app' 6: 'user' "
#define PLACES                                                                   \
    "3 { 1: 7 2: 4096 3: 8192 5: 9 } 5 { 1: 1 2: 5 4: 8 5: 3 } 5 { 1: 2 2: 6 } " \
    "5 { 1: 3 2: 7 4: 8 } 4 { 1: 10 2: 7 3: 4100 4 { 1: 1 } } "                  \
    "4 { 1: 20 2: 7 3: 4200 4 { 1: 3 2: 31 } 4 { 1: 2 2: 21 } } 4 { 1: 30 2: 7 3: 4300 } "
#define SAMPLES                                                                                 \
    "2 { 1: '\\x14\\x0a' 2: '\\x02\\x40' } 2 { 1: 30 1: 10 2: 1 2: -8 } 2 { 1: 10 2: 5 2: 0 } " \
    "2 { 2: 1 2: 1 } "

Test(formats_pprof, every_sample_type_keeps_its_unit_and_sums)
{
    const char *db = convert_bytes(encode(TYPES SAMPLES PLACES STRINGS "12: 100 13: 5 13: 6"));
    expect_rows(db, TRACE_TYPE, "pprof");
    expect_rows(db, "SELECT id, scope, name, sample_type_unit, is_default FROM aggregate_profile",
                "0|pprof_file|pprof samples|count|0\n1|pprof_file|pprof space|bytes|1");
    expect_rows(db, SUMS,
                "samples|main;inlined|2.0\nspace|main;inlined|64.0\nsamples|main;[unknown]|1.0\n"
                "space|main;[unknown]|-8.0\nsamples|main|5.0\nspace|main|0.0\n"
                "samples|NULL|1.0\nspace|NULL|1.0");
    expect_rows(db, "SELECT count(*) FROM __intrinsic_aggregate_sample", "6");
    expect_rows(
        db,
        "SELECT rel_pc, s.name, source_file, line_number, inlined FROM stack_profile_frame f "
        "LEFT JOIN stack_profile_symbol s USING (symbol_set_id) ORDER BY f.id, s.id",
        "4|main|a.go|3|0\n104|inlined|a.go|31|1\n104|work|NULL|21|0\n"
        "204|NULL|NULL|NULL|NULL");
    expect_rows(db,
                "SELECT key, display_value FROM aggregate_profile JOIN args USING (arg_set_id) "
                "WHERE is_default ORDER BY key",
                "comment[0]|main\ncomment[1]|work\nperiod|100");
    expect_rows(db, LOSSES, "");
}

Test(formats_pprof, parts_may_come_in_any_order_and_name_the_default_type)
{
    expect_rows(
        convert_bytes(encode("14: 1 " STRINGS PLACES SAMPLES TYPES)),
        "SELECT sample_type_type, sum(value) FROM aggregate_sample JOIN aggregate_profile p "
        "ON p.id = aggregate_profile_id WHERE is_default",
        "samples|9.0");
}

Test(formats_pprof, labels_are_arguments)
{
    expect_rows(
        convert_bytes(
            encode(TYPES PLACES STRINGS
                   "2 { 1: 10 2: 1 2: 1 3 { 1: 10 2: 5 } 3 { 1: 10 2: 6 }"
                   "    3 { 1: 3 3: 512 4: 4 } } 2 { 1: 10 2: 1 2: 1 3 { 1: 10 2: 6 } }")),
        "SELECT s.id, key, display_value FROM aggregate_sample s JOIN args USING (arg_set_id) "
        "WHERE aggregate_profile_id = 0 ORDER BY 1, 2",
        "0|space|512\n0|space.unit|bytes\n0|user|main\n0|user[1]|work\n2|user|work");
}

Test(formats_pprof, a_function_inlined_into_two_others_needs_no_address)
{
    write_file("p", encode(TYPES PLACES STRINGS "4 { 1: 1 2: 7 4 { 1: 3 } 4 { 1: 1 } } "
                                                "4 { 1: 2 2: 7 4 { 1: 3 } 4 { 1: 2 } } "
                                                "2 { 1: 1 2: 1 2: 1 } 2 { 1: 2 2: 1 2: 1 }"));
    run_ok("tracemill convert p -o p.db");
    expect_rows(
        "p.db",
        "SELECT y.name FROM aggregate_sample JOIN stack_profile_callsite c ON c.id = callsite_id "
        "JOIN stack_profile_frame f ON f.id = frame_id JOIN stack_profile_symbol y "
        "USING (symbol_set_id) WHERE aggregate_profile_id = 0 AND NOT inlined ORDER BY 1",
        "main\nwork");
}

Test(formats_pprof, a_file_cut_anywhere_after_its_samples_keeps_them_and_is_damaged)
{
    const struct bytes whole = encode(TYPES SAMPLES PLACES STRINGS);
    for (size_t size = encode(TYPES SAMPLES).size; size < whole.size - 6; size += 13) {
        const char *db = convert_bytes(bytes_head(whole, size));
        expect_rows(db, "SELECT sum(value) FROM aggregate_sample", "66.0");
        cr_expect_str_neq(query(db, LOSSES), "", "cut at %zu", size);
    }
}

Test(formats_pprof, broken_parts_are_counted)
{
    const char *db = convert_bytes(
        encode(TYPES PLACES STRINGS "2 { 1: 99 2: 1 2: 2 } 2 { 1: 10 2: 4 } 2: '\\xff' 40: 1"));
    expect_rows(db, SUMS, "samples|[unknown]|1.0\nspace|[unknown]|2.0\nsamples|main|4.0");
    expect_rows(db, LOSSES,
                "tracemill_corrupt_bytes|3\ntracemill_pprof_bad_references|1\n"
                "tracemill_pprof_bad_samples|1");
    cr_expect_eq(stat_of(db, "tracemill_pprof_fields_skipped"), 1);
}

Test(formats_pprof, other_protobuf_is_not_taken_for_it)
{
    static const char *const others[] = {
        "6: '' 6: 'a' 7: 1",
        "6: 'name' 6: 'b' 1 { 1: 1 }",
        "6: '' 1 { 1: 50 2: 60 }",
        "6: '' 6: 'a' 1 { 1: 'text' }",
        "2: 5 6: '' 6: 'a' 1 { 1: 1 }",
        "2 { 1: 1 2: 1 } 2 { 1: 1 2: 1 } 2 { 1: 1 2: 1 }",
    };
    for (size_t i = 0; i < COUNT_OF(others); i++)
        cr_expect_not(pprof_recognize(encode(others[i])), "%s", others[i]);
}

Test(formats_pprof, a_database_of_the_first_release_has_no_sums)
{
    run_ok("gzip -dc %s >old.db", source_path("tests/core/trace-v1.db.gz"));
    cr_expect_str_eq(
        run_ok("tracemill query old.db --format csv 'SELECT count(*) AS n "
               "FROM aggregate_sample, aggregate_profile, __intrinsic_aggregate_sample,"
               "  __intrinsic_aggregate_profile'"),
        "n\n0\n");
}
