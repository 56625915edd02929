#include "formats/fixtures.h"

TestSuite(formats_ninja, .init = enter_test_folder);

#define JOBS                                                    \
    "0\t10\t1\ta.o\taa\n1\t12\t1\tb.h\tbb\n1\t12\t1\tb.c\tbb\n" \
    "12\t20\t1\tmy app\tffffffffffffffff\n13\t14\t1\td.o\tdd\n"
#define WORKERS                                                                                   \
    "SELECT ts / 1000000, dur / 1000000, tid, s.name FROM slice s JOIN thread_track t ON t.id = " \
    "track_id JOIN thread USING (utid) ORDER BY ts"
#define EXPECTED "0|10|1|a.o\n1|11|2|b.h b.c\n12|8|2|my app\n13|1|1|d.o"

Test(formats_ninja, versions_5_to_7_give_the_same_rows)
{
    expect_rows(convert_string("# ninja log v5\n" JOBS), WORKERS, EXPECTED);
    expect_rows(convert_string("# ninja log v6\n" JOBS), WORKERS, EXPECTED);
    expect_rows(convert_bytes(as_saved_on_windows("# ninja log v7\n" JOBS)), WORKERS, EXPECTED);
    expect_refused(BYTES("# ninja log v4\n" JOBS), "not of version 5 to 7");
}

Test(formats_ninja, damage_costs_only_its_lines)
{
    const char *db = convert_string("# ninja log v5\njunk\n" JOBS "30\t4");
    expect_rows(db, WORKERS, EXPECTED);
    cr_expect_eq(stat_of(db, "ninja_parse_errors"), 1);
    cr_expect_eq(stat_of(db, "tracemill_corrupt_bytes"), 4);
    cr_expect_eq(stat_of(db, "tracemill_truncated_at"),
                 (int64_t)strlen("# ninja log v5\njunk\n" JOBS));
}
