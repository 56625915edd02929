#include "support/rows.h"

TestSuite(winscope_protolog, .init = enter_test_folder);

#define SEQUENCE "trusted_packet_sequence_id: 1 "
#define TEXTS                                                                              \
    "packet { " SEQUENCE "sequence_flags: 1 interned_data { protolog_string_args { iid: 1" \
    " str: 'home' } protolog_stacktrace { iid: 1 str: 'at Main' } } }"
#define ENTRY(ts, fields) \
    "packet { " SEQUENCE "timestamp: " #ts " protolog_message { " fields " } }"
#define DICTIONARY(content) "packet { protolog_viewer_config { " content " } }"
#define MESSAGES "SELECT message FROM protolog ORDER BY ts"

Test(winscope_protolog, an_entry_is_formatted_by_a_dictionary_that_comes_later)
{
    const char *db = convert_text(
        TEXTS ENTRY(9, "message_id: 5 str_param_iids: 1 sint64_params: [-3, 255, 8]"
                       " double_params: [0.5, 2] boolean_params: 1 stacktrace_iid: 1")
            DICTIONARY("groups { id: 2 tag: 'WM' } messages { message_id: 5 level: 3 group_id: 2"
                       " location: 'A.java:1' message: '%s %d %x %o %f %g %b 9%% %n %' }"));
    expect_rows(db, "SELECT ts, level, tag, message, stacktrace, location FROM protolog",
                "9|INFO|WM|home -3 ff 10 0.500000 2 true 9% %n %|at Main|A.java:1");
    expect_rows(db, RAISED, "");
}

Test(winscope_protolog, what_is_missing_is_marked_and_counted)
{
    const char *db = convert_text(TEXTS ENTRY(1, "message_id: 5 str_param_iids: 2") ENTRY(
        2, "message_id: 6") DICTIONARY("messages { message_id: 5 message: '%s %d' }"));
    expect_rows(db, "SELECT level, tag, message FROM protolog ORDER BY ts",
                "UNKNOWN|UNKNOWN_GROUP|<ERROR> [MISSING_PARAM]\nNULL|NULL|NULL");
    expect_rows(
        db, RAISED,
        "interned_data_tokenizer_errors|1\n"
        "winscope_protolog_group_tag_missing|1\nwinscope_protolog_message_decoding_failed|1\n"
        "winscope_protolog_missing_interned_arg_parse_errors|1\n"
        "winscope_protolog_param_mismatch|1");
}

Test(winscope_protolog, statements_with_one_hash_are_told_apart_by_their_values)
{
#define STATEMENT(format) "messages { message_id: 10 message: '" format "' } "
    const char *db = convert_text(
        DICTIONARY(STATEMENT("a %d") STATEMENT("b %d") STATEMENT("c %b") STATEMENT("c %b"))
            ENTRY(1, "message_id: 10 boolean_params: 0") ENTRY(2, "message_id: 10 sint64_params: 4")
                ENTRY(3, "message_id: 10"));
    expect_rows(db, MESSAGES,
                "c false\n<PROTOLOG COLLISION (id=0x0xa) MULTIPLE TYPE MATCHES : 'a 4',\n 'b 4'>\n"
                "<PROTOLOG COLLISION (id=0x0xa) NO TYPE MATCH>");
    expect_stat(db, "winscope_protolog_message_collision", "2");
}
