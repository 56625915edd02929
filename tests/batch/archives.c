#include "batch/fixtures.h"

#include <archive.h>
#include <archive_entry.h>

TestSuite(batch_archives, .init = enter_test_folder);

#define STATUSES "SELECT " NAME ", status FROM trace ORDER BY source"

/* The format and compression follow the path's ending. `members` holds pairs of a member's name
 * and the file with its content, up to a NULL. */
static void make_archive(const char *path, const char *const *members)
{
    run_ok("mkdir -p in");
    struct archive *archive = archive_write_new();
    if (bytes_end_with(bytes_of(path), BYTES(".zst"))) {
        archive_write_set_format_pax(archive);
        archive_write_add_filter_zstd(archive);
    } else {
        cr_assert_eq(archive_write_set_format_filter_by_ext(archive, path), ARCHIVE_OK);
    }
    cr_assert_eq(archive_write_open_filename(archive, path), ARCHIVE_OK);
    for (; *members; members += 2) {
        struct bytes content = read_file(members[1]);
        struct archive_entry *entry = archive_entry_new();
        archive_entry_set_pathname(entry, members[0]);
        archive_entry_set_mode(entry, AE_IFREG | 0644);
        archive_entry_set_size(entry, (la_int64_t)content.size);
        archive_entry_set_mtime(entry, 1600000000, 0);
        archive_write_header(archive, entry);
        archive_write_data(archive, content.data, content.size);
        archive_entry_free(entry);
    }
    archive_write_free(archive);
}

#define MAKE_ARCHIVE(path, ...) make_archive(path, (const char *const[]){__VA_ARGS__, NULL})

Test(batch_archives, each_member_is_a_row_under_every_compression)
{
    static const char *const paths[] = {"in/a.tar",    "in/a.tar.gz",  "in/a.tar.bz2",
                                        "in/a.tar.xz", "in/a.tar.zst", "in/a.zip"};
    make_trace("one", 1);
    make_trace("two", 2);
    run_ok("gzip two && echo 'About these' >notes");
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        MAKE_ARCHIVE(paths[i], "./x/t.pftrace", "one", "y/t.pftrace.gz", "two.gz", "README",
                     "notes");
    run_ok("tracemill batch in -o out");
    expect_rows(CATALOG,
                "SELECT member, status, count(*), min(source = file || '/' || member),"
                "  count(DISTINCT content_hash), max(recorded_at) FROM trace GROUP BY 1, 2",
                "README|skipped|6|1|1|2020-09-13 12:26:40.000\n"
                "x/t.pftrace|ok|6|1|1|2020-09-13 12:26:40.000\n"
                "y/t.pftrace.gz|ok|6|1|1|2020-09-13 12:26:40.000");
    expect_contains(run_ok("tracemill batch in -o out"), "(18 up to date)");
    expect_tidy("out");
}

Test(batch_archives, member_names_are_never_paths)
{
    make_trace("one", 1);
    make_trace("two", 2);
    MAKE_ARCHIVE("in/a.tar", "../../escape", "one", "/t", "one", "t", "two", "t (2)", "two");
    run_ok("tracemill batch in -o out --strict");
    expect_rows(CATALOG, "SELECT member FROM trace ORDER BY 1",
                "../../escape\nt\nt (2)\nt (2) (2)");
    cr_expect_str_eq(run_ok("find .. -name escape"), "");
    expect_tidy("out");
}

Test(batch_archives, names_that_are_not_ascii_and_links)
{
    make_trace("from/größe.pftrace", 1);
    run_ok("mkdir in && ln -s nowhere from/link && tar -C from --format pax -cf in/a.tar . && "
           "LC_ALL=C tracemill batch in -o out");
    expect_rows(CATALOG, STATUSES, "a.tar/größe.pftrace|ok\na.tar/link|skipped");
}

Test(batch_archives, nesting_has_a_limit)
{
    make_trace("one", 1);
    MAKE_ARCHIVE("4.zip", "t", "one");
    MAKE_ARCHIVE("3.tar", "t", "one", "4", "4.zip");
    MAKE_ARCHIVE("2.tar.gz", "3", "3.tar");
    MAKE_ARCHIVE("in/1.zip", "2", "2.tar.gz", "t", "one");
    expect_contains(run("tracemill batch in -o out -j1").err, "nested more than 3 deep");
    expect_rows(CATALOG, STATUSES, "1.zip/2/3/4|failed\n1.zip/2/3/t|ok\n1.zip/t|ok");
    expect_tidy("out");
}

Test(batch_archives, a_cut_archive_keeps_what_it_has_and_is_mended_later)
{
    make_trace("small", 1);
    make_trace("large", 5000);
    MAKE_ARCHIVE("whole.tar", "a", "small", "b", "large", "c", "small");
    cr_expect_eq(run("head -c 100000 whole.tar >in/a.tar; tracemill batch in -o out").status, 1);
    expect_rows(CATALOG, STATUSES, "a.tar|failed\na.tar/a|ok\na.tar/b|damaged");

    expect_contains(run_ok("cp whole.tar in/a.tar; tracemill batch in -o out"),
                    "3 ok, 0 damaged, 0 failed, 0 skipped (1 up to date)");
    expect_rows(CATALOG, "SELECT member, status, superseded FROM trace ORDER BY id",
                "a|ok|0\nb|damaged|1\nb|ok|0\nc|ok|0");
    expect_tidy("out");
}

static void flip_byte(const char *from, const char *to, size_t offset)
{
    struct bytes content = read_file(from);
    ((char *)content.data)[offset] ^= 1;
    write_file(to, content);
}

Test(batch_archives, no_flipped_byte_passes_as_ok)
{
    static const char *const tools[] = {"gzip", "lz4 -q", "zstd -q", "xz -1", "bzip2"};
    make_trace("a", 2000);
    make_trace("b", 3000);
    uint64_t random = 1;
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        run_ok("rm -rf in whole && mkdir in && tar c a b | %s >in/sound && tracemill batch in -o "
               "whole --no-sync "
               "--strict && mv in/sound .",
               tools[i]);
        enum { FLIPS = 6, HEADER_BYTES = 32 };
        const size_t size = read_file("sound").size;
        for (char name[] = "in/0"; name[3] < '0' + FLIPS; name[3]++)
            flip_byte("sound", name, HEADER_BYTES + random_next(&random) % (size - HEADER_BYTES));
        run("rm -rf out; tracemill batch in -o out --no-sync");
        expect_rows(
            CATALOG,
            "ATTACH 'whole/catalog.db' AS whole; SELECT source FROM trace WHERE status = 'ok' "
            "AND content_hash NOT IN (SELECT content_hash FROM whole.trace)",
            "");
        cr_expect_str_neq(query(CATALOG, "SELECT 1 FROM trace WHERE status != 'ok'"), "", "%s",
                          tools[i]);
    }
}

Test(batch_archives, a_wrong_sum_damages_every_member_until_the_archive_is_mended)
{
    static const char *const paths[] = {"in/a.gz", "in/a.lz4"};
    make_trace("a", 1);
    make_trace("b", 2);
    run_ok(
        "mkdir in && tar c a b | gzip >in/a.gz && tar c a b | lz4 -q >in/a.lz4 && cp -r in sound");
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        flip_byte(paths[i], paths[i], read_file(paths[i]).size - 1);
    run_ok("tar -C in -cf in/outer.tar a.gz -C .. a");
    for (int round = 0; round < 2; round++)
        expect_contains(run_ok("tracemill batch in -o out"), "1 ok, 6 damaged, 0 failed");
    expect_rows(CATALOG, "SELECT " NAME " FROM trace WHERE status = 'ok'", "outer.tar/a");
    expect_contains(run_ok("cp sound/* in && tracemill batch in -o out"), "5 ok, 2 damaged");
    expect_tidy("out");
}

Test(batch_archives, junk_or_a_cut_casts_no_doubt_on_what_precedes_it)
{
    make_trace("a", 1);
    make_trace("b", 50000);
    run("mkdir in; tar c a b | xz -0 >whole; head -c -2000 whole >in/cut; "
        "(tar c a | bzip2; echo junk) >in/junk; tracemill batch in -o out");
    expect_rows(CATALOG, STATUSES, "cut|failed\ncut/a|ok\ncut/b|damaged\njunk|failed\njunk/a|ok");
}

Test(batch_archives, a_long_zstd_window_and_an_encrypted_zip)
{
    make_trace("a", 1);
    run("mkdir in; tar c a | zstd -q --long=31 >in/long; zip -q -P secret in/locked.zip a; "
        "tracemill batch in -o out");
    expect_rows(CATALOG, "SELECT " NAME ", status, substr(error, 1, 15) FROM trace ORDER BY 1",
                "locked.zip/a|failed|it is encrypted\nlong/a|ok|NULL");
}

Test(batch_archives, a_zip_at_the_end_of_a_trace_does_not_make_it_an_archive)
{
    make_trace("a", 100);
    run("mkdir in; zip -q a.zip a; cat a a.zip >in/trace; tar cf in/v7 --format=v7 a; "
        "(echo '#!/bin/sh'; cat a.zip) >in/unpacks; tracemill batch in -o out");
    expect_rows(CATALOG, STATUSES, "trace|damaged\nunpacks/a|ok\nv7/a|ok");
}

Test(batch_archives, a_missing_database_is_made_again_from_its_member)
{
    make_trace("one", 1);
    MAKE_ARCHIVE("in/a.tar.gz", "a", "one", "b", "one");
    expect_contains(run_ok("tracemill batch in -o out >/dev/null && rm out/traces/b-* && "
                           "tracemill batch in -o out"),
                    "2 ok, 0 damaged, 0 failed, 0 skipped (1 up to date)");
    expect_tidy("out");
}
