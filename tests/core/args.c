/* Argument sets, from the merge's calls to the `args` view of a real file. */
#include "core/fixtures.h"
#include "storage/arg_sets.h"

#include <fcntl.h>
#include <unistd.h>

static struct database db;
static struct page_file pages;
static struct helpers helpers;
static struct arg_list args;

static void open_database(void)
{
    enter_test_folder();
    pages = (struct page_file){open("t.db", O_RDWR | O_CREAT, 0600), "t.db"};
    helpers_start(&helpers, 2, MIB, ".");
    database_init(&db, &trace_schema, &pages, &helpers);
    args = args_new(&db);
}

static void finish_database(void)
{
    struct error error;
    database_write_pages(&db);
    cr_assert(database_finish(&db, "t.db", "t.db", &error), "%s", error.message);
    helpers_stop(&helpers);
    close(pages.fd);
    expect_rows("t.db", "PRAGMA integrity_check", "ok");
}

TestSuite(core_args, .init = open_database);

Test(core_args, every_type_is_shown_and_a_repeated_key_keeps_its_last_value)
{
    args_add(&args, "a", ARG_INT, 1);
    args_add_string(&args, "text", BYTES("cut\0off"));
    args_add_string(&args, "absent", NO_BYTES);
    args_add_real(&args, "real", 0.5);
    args_add(&args, "nothing", ARG_NULL, 7);
    args_put(&args, intern_c(&db, "a"), intern_c(&db, "flat"), ARG_INT, -3);
    cr_expect_eq(args_commit(&db, &args), 0);
    finish_database();
    expect_rows("t.db", "SELECT key, flat_key, value_type, ifnull(display_value, '-') FROM args",
                "text|text|string|cut\nabsent|absent|string|-\nreal|real|real|0.5\n"
                "nothing|nothing|null|-\na|flat|int|-3");
}

static int64_t store_numbered(int64_t number)
{
    args_add(&args, number % 3 ? "n" : "third", ARG_INT, number);
    args_add(&args, "text", ARG_STRING, intern_printf(&db, "t%d", (int)(number / 7)));
    return args_commit(&db, &args);
}

static void expect_numbered_sets(int64_t count)
{
    for (int64_t number = 0; number < count; number++)
        cr_assert_eq(store_numbered(number), number);
    cr_expect_eq(store_numbered(count - 1), count - 1);
    finish_database();
    cr_expect_eq(query_number("t.db", "SELECT count(*) FROM args"), 2 * count);
    cr_expect_eq(query_number("t.db", "SELECT count(*) FROM args WHERE iif(key = 'text', "
                                      "string_value = 't' || (arg_set_id / 7), int_value = "
                                      "arg_set_id AND key = iif(int_value % 3, 'n', 'third'))"),
                 2 * count);
}

Test(core_args, a_last_block_that_is_full)
{
    expect_numbered_sets(ARG_BLOCK_SETS);
}

Test(core_args, a_last_block_of_one_set)
{
    expect_numbered_sets(ARG_BLOCK_SETS + 1);
}

Test(core_args, each_of_many_blocks_finds_its_own_keys_and_texts)
{
    expect_numbered_sets(10 * ARG_BLOCK_SETS + 77);
}

static int64_t store_in(struct arg_sets *sets, int64_t number)
{
    const string_id key = intern_c(&db, "n");
    return arg_sets_store(sets, &(struct arg){key, key, ARG_INT, number}, 1);
}

Test(core_args, branches_own_blocks_in_turn_and_may_hold_one_row)
{
    cr_expect_eq(store_in(&db.arg_sets, -1), 0);
    struct arg_sets *first = arg_sets_branch(&db), *second = arg_sets_branch(&db);
    cr_expect_eq(store_in(second, -2), 2 * ARG_BLOCK_SETS);
    for (int64_t number = 0; number < ARG_BLOCK_SETS; number++)
        cr_assert_eq(store_in(first, number), ARG_BLOCK_SETS + number);
    cr_expect_eq(store_in(first, -3), 4 * ARG_BLOCK_SETS);
    finish_database();
    expect_rows("t.db",
                "SELECT min(arg_set_id), key, int_value FROM args WHERE int_value < 0 GROUP BY 3",
                "65536|n|-3\n32768|n|-2\n0|n|-1");
    cr_expect_eq(query_number("t.db", "SELECT count(*) FROM args WHERE int_value >= 0"),
                 ARG_BLOCK_SETS);
}

Test(core_args, a_set_with_more_arguments_than_are_written_at_once)
{
    enum { COUNT = 30000 };
    for (int i = 0; i < COUNT; i++) {
        string_id key = intern_printf(&db, "k%d", i);
        args_put(&args, key, key, ARG_INT, i);
    }
    args_commit(&db, &args);
    finish_database();
    cr_expect_eq(query_number("t.db", "SELECT count(*) FROM args WHERE key = 'k' || int_value"),
                 COUNT);
}
