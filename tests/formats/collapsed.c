#include "formats/stacks.h"

TestSuite(formats_collapsed, .init = enter_test_folder);

Test(formats_collapsed, frames_may_have_spaces_and_weights_fractions)
{
    static const char text[] = "# made by hand\n"
                               "<module> (a.py:1);work (a.py:20) 12\n"
                               "<module> (a.py:1);work (a.py:2)\t0.25\n\n"
                               "// a note\n"
                               "<module> (a.py:1) 1e3\n"
                               "java/lang/Thread.run_[j];;[unknown]; 3\n"
                               "never;ran 0";
    static const char rows[] = "samples|<module> (a.py:1);work (a.py:20)|12.0\n"
                               "samples|<module> (a.py:1);work (a.py:2)|0.25\n"
                               "samples|<module> (a.py:1)|1000.0\n"
                               "samples|java/lang/Thread.run_[j];[unknown]|3.0";
    expect_rows(convert_bytes(as_saved_on_windows(text)), SUMS, rows);
    const char *db = convert_string(text);
    expect_rows(db, SUMS, rows);
    expect_rows(db, "SELECT scope, name, sample_type_unit FROM __intrinsic_aggregate_profile",
                "collapsed_stack_file|collapsed_stack samples|count");
    cr_expect_eq(stat_of(db, "tracemill_collapsed_comments"), 2);
    expect_rows(db, LOSSES, "");
}

Test(formats_collapsed, two_numbers_on_every_line_are_two_profiles)
{
    const char *db = convert_string("a;b 1 2\na;c 0 5\n");
    expect_rows(db, SUMS, "base|a;b|1.0\nnew|a;b|2.0\nnew|a;c|5.0");
    cr_expect_eq(stat_of(db, "tracemill_collapsed_read_as_comparison"), 1);
    expect_rows(convert_string("a;b_ 1 2\na;c 5\n"), SUMS, "samples|a;b_ 1|2.0\nsamples|a;c|5.0");
}

Test(formats_collapsed, bad_lines_are_counted_and_a_cut_one_is_damage)
{
    const char *db = convert_string("Started profiling\na;b 1\na;c 2\na;d -3\na 4\na;b;c 5\na;e");
    expect_rows(db, "SELECT sum(value) FROM aggregate_sample", "12.0");
    cr_expect_eq(stat_of(db, "tracemill_collapsed_lines_skipped"), 2);
    expect_rows(db, LOSSES, "tracemill_many_events_skipped|2\ntracemill_truncated_at|49");
}

Test(formats_collapsed, binary_junk_does_not_hide_the_stacks_before_it)
{
    const char *db = convert_string("a;b 1\na;c 2\n\x01\xf3\n\x9a\x02;\n\x1f\na;d 4\n");
    expect_rows(db, "SELECT total(value) FROM aggregate_sample", "7.0");
    cr_expect_eq(stat_of(db, "tracemill_many_events_skipped"), 3);
}

Test(formats_collapsed, each_line_gets_its_own_stack_whatever_came_before)
{
    static const char *const names[] = {"f", "ff", "f g", "g"};
    struct buffer text = {0}, rows = {0};
    uint64_t seed = 7;
    for (int line = 1; line <= 300; line++) {
        struct buffer stack = {0};
        for (uint64_t left = 1 + random_next(&seed) % 4; left; left--)
            buffer_printf(&stack, "%s%s", stack.count ? ";" : "", names[random_next(&seed) % 4]);
        buffer_printf(&text, "%s %d\n", stack.items, line);
        buffer_printf(&rows, "%ssamples|%s|%d.0", rows.count ? "\n" : "", stack.items, line);
    }
    expect_rows(convert_string(text.items), SUMS, rows.items);
}

Test(formats_collapsed, frames_that_resemble_values_do_not_hide_a_short_profile)
{
    static const char *const texts[] = {
        "[main tid=12];java/lang/Thread.run 3\n",
        "dd;read;-;vfs_read 3\n",
        "main;-[App run];+[View draw] 3\n",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        expect_rows(convert_string(texts[i]), "SELECT value FROM aggregate_sample", "3.0");
}

Test(formats_collapsed, logs_tables_and_prose_are_not_stacks)
{
    static const char *const texts[] = {
        "passed 12\nfailed 0\n",
        "name;city;room\nAnna;Oslo;Room 12\nBo;Rome;Room 7\n",
        "1;Anna;Room 12\n2;Bo;Room 7\n",
        "Anna;Oslo;Room 1\nBo;Rome;Room 2\nCy;Bern;Room 3\nDi;Riga;Room 4\nEd;Kyiv;Room 5\n",
        "host;0.5;core 1\nhost;0.7;core 2\nhost;0.1;core 3\nhost;0.2;core 4\nhost;0.9;core 5\n",
        "2024-05-06 12:00:01 run;step 1\n2024-05-06 12:00:01 run;step;retry 2\n",
        "INFO done; took 12\nINFO done; took 14\nINFO done 3\nINFO done; took 9\nINFO done 1\n",
        "user=a;action=open;code 200\nuser=b;action=close;code 404\n",
        "Oslo;-3;day 1\n",
        "See the notes;they are on page 12\n",
        "int a;int b = 1\nreturn a;\n}\nint main(void)\n",
        "# only;a comment 1\n",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        expect_refused(bytes_of(texts[i]), "not a trace");
}
