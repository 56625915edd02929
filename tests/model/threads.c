#include "model/threads.h"

#include "model/counters.h"
#include "model/fixtures.h"
#include "model/namespaces.h"

TestSuite(model_threads, .init = begin_import, .fini = end_import);

Test(model_threads, id_zero_is_the_idle_task_only_when_reserved)
{
    cr_expect_eq(thread_find(current, 0), NO_ID);
    threads_reserve_idle(current);
    cr_expect_eq(thread_get(current, 0), current->idle_utid);
    cr_expect_eq(process_get(current, 0), current->idle_upid);
}

Test(model_threads, a_reused_pid_retires_the_earlier_threads)
{
    uint32_t first = process_start(current, 1, 10, name("first"), THREAD_NAME_KERNEL_EVENT);
    uint32_t worker = thread_get_in_process(current, 11, 10);
    uint32_t second = process_start(current, 5, 10, name("second"), THREAD_NAME_KERNEL_EVENT);
    cr_expect_neq(first, second);
    cr_expect_not(thread_is_alive(current, worker));
    cr_expect_eq(thread_find(current, 11), NO_ID);
    cr_expect_eq(thread_process(current, thread_get(current, 10)), second);
}

Test(model_threads, a_tid_in_another_process_is_another_thread)
{
    uint32_t earlier = thread_get_in_process(current, 7, 100);
    uint32_t later = thread_get_in_process(current, 7, 200);
    cr_expect_neq(earlier, later);
    cr_expect_eq(thread_get(current, 7), later);
    cr_expect_eq(thread_get_in_process(current, 7, 100), earlier);
}

Test(model_threads, any_number_of_processes_can_use_one_tid)
{
    enum { PROCESSES = 1000 };
    uint32_t utids[PROCESSES];
    for (int i = 0; i < PROCESSES; i++)
        utids[i] = thread_get_in_process(current, 7, 100 + i);
    for (int i = 0; i < PROCESSES; i++)
        cr_assert_eq(thread_get_in_process(current, 7, 100 + i), utids[i]);
}

Test(model_threads, a_process_ends_with_its_main_thread)
{
    uint32_t upid = thread_process(current, thread_get_in_process(current, 11, 10));
    thread_end(current, 8, 11);
    cr_expect_eq(process_row_at(current->db, upid)->end_ts, NULL_CELL);
    thread_end(current, 9, 10);
    cr_expect_eq(process_row_at(current->db, upid)->end_ts, 9);
    cr_expect_eq(process_find(current, 10), NO_ID);
}

Test(model_threads, a_process_learnt_late_reaches_a_long_chain_of_threads)
{
    const int64_t base = INT64_C(1) << 40, count = 50000;
    for (int64_t i = 1; i < count; i++)
        threads_share_process(current, thread_get(current, base + i - 1),
                              thread_get(current, base + i));
    uint32_t child = process_get(current, 5);
    process_set_parent_thread(current, child, thread_get(current, base + count - 1));

    uint32_t upid = process_get(current, base);
    cr_expect_eq(thread_process(current, thread_get(current, base + count - 1)), upid);
    cr_expect_eq(process_row_at(current->db, child)->parent_upid, upid);
    threads_share_process(current, thread_get(current, base), thread_get(current, 5));
    expect_count(process_tracker_errors, 1);
}

Test(model_threads, a_name_yields_only_to_an_equal_or_better_source)
{
    uint32_t utid = thread_get(current, 3);
    thread_set_name(current, utid, name("listed"), THREAD_NAME_PROCESS_TREE);
    thread_set_name(current, utid, name("switched"), THREAD_NAME_KERNEL_EVENT);
    cr_expect_eq(thread_row_at(current->db, utid)->name, name("listed"));
    thread_set_name(current, utid, name("relisted"), THREAD_NAME_PROCESS_TREE);
    cr_expect_eq(thread_row_at(current->db, utid)->name, name("relisted"));
}

Test(model_threads, arguments_of_a_process_join)
{
    uint32_t upid = process_get(current, 3);
    process_add_args(current, upid, one_arg("a", 1));
    process_set_sort_index(current, upid, 4);
    process_set_sort_index(current, upid, 5);
    process_add_args(current, upid, one_arg("a", 2));
    model_finish(current->imports);
    cr_expect_str_eq(stored_args(process_row_at(current->db, upid)->arg_set_id),
                     "a=1 process_sort_index_hint=4 a=2");
}

Test(model_threads, contained_tids_resolve_to_the_kernels)
{
    cr_expect_not(namespace_add_thread(current, 900, 901, (int32_t[]){2}, 1));
    namespace_add_process(current, 900, (int32_t[]){50, 1}, 2);
    cr_expect(namespace_add_thread(current, 900, 901, (int32_t[]){51, 2}, 2));
    int64_t leader = 1, worker = 2, stranger = 51;
    cr_expect(namespace_resolve(current, 900, &leader) && leader == 900);
    cr_expect(namespace_resolve(current, 900, &worker) && worker == 901);
    cr_expect_not(namespace_resolve(current, 900, &stranger));
}

Test(model_threads, a_counter_waits_for_its_threads_process)
{
    uint32_t adopted = thread_get(current, 11), orphan = thread_get(current, 12);
    counter_add_for_process_of(current, 1, &oom_score_adj_kind, DIMENSIONS(adopted), 100);
    counter_add_for_process_of(current, 2, &oom_score_adj_kind, DIMENSIONS(orphan), 200);
    uint32_t upid = thread_process(current, thread_get_in_process(current, 11, 10));
    counter_add_for_process_of(current, 3, &oom_score_adj_kind, DIMENSIONS(adopted), 300);
    model_finish(current->imports);

    struct database *db = current->db;
    cr_expect_eq(track_row_count(db), 2);
    cr_expect_eq(track_row_at(db, counter_row_at(db, 0)->track_id)->upid, upid);
    cr_expect_eq(track_row_at(db, counter_row_at(db, 1)->track_id)->utid, orphan);
    cr_expect_eq(counter_row_at(db, 2)->track_id, counter_row_at(db, 0)->track_id);
}
