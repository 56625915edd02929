/* The rules at the top of model/threads.c, against a plain reading of them that searches all
 * threads for every answer. */
#include "model/fixtures.h"
#include "model/imports.h"
#include "model/threads.h"

TestSuite(model_identity, .init = begin_import, .fini = end_import);

enum { STEPS = 120, IDS = 7, ROWS_MAX = 4 * STEPS };

/* Both by id, less that of the first. */
static struct plain {
    struct {
        int64_t tid;
        uint32_t upid, kin;
        bool has_lost_claim;
    } threads[ROWS_MAX];
    struct {
        int64_t pid;
        uint32_t forked_by;
        bool is_over;
    } processes[ROWS_MAX];
    uint32_t thread_count, process_count;
} plain;

static uint32_t add_thread(int64_t tid, uint32_t upid)
{
    const uint32_t utid = plain.thread_count++;
    plain.threads[utid].tid = tid;
    plain.threads[utid].upid = upid;
    plain.threads[utid].kin = utid;
    return utid;
}

static uint32_t add_process(int64_t pid, uint32_t forked_by)
{
    plain.processes[plain.process_count].pid = pid;
    plain.processes[plain.process_count].forked_by = forked_by;
    return plain.process_count++;
}

/* In any process if `upid` is NO_ID. */
static uint32_t claimant(int64_t tid, uint32_t upid)
{
    for (uint32_t utid = plain.thread_count; utid-- > 0;) {
        const uint32_t own = plain.threads[utid].upid;
        if (plain.threads[utid].tid == tid && !plain.threads[utid].has_lost_claim &&
            (own == NO_ID || (!plain.processes[own].is_over && (upid == NO_ID || own == upid))))
            return utid;
    }
    return NO_ID;
}

static uint32_t holder(int64_t pid)
{
    for (uint32_t upid = 0; upid < plain.process_count; upid++)
        if (plain.processes[upid].pid == pid && !plain.processes[upid].is_over)
            return upid;
    return NO_ID;
}

static uint32_t mention(int64_t tid, uint32_t upid)
{
    const uint32_t known = claimant(tid, upid),
                   utid = known != NO_ID ? known : add_thread(tid, upid);
    for (uint32_t each = 0; upid != NO_ID && each < plain.thread_count; each++)
        if (plain.threads[each].kin == plain.threads[utid].kin)
            plain.threads[each].upid = upid;
    return utid;
}

static void take_step(struct import *import, uint64_t choice, int64_t id, int64_t other_id)
{
    if (choice == 0) { /* A new thread of the same process. */
        const uint32_t parent = mention(other_id, NO_ID);
        plain.threads[add_thread(id, plain.threads[parent].upid)].kin = plain.threads[parent].kin;
        const uint32_t utid = thread_get(import, other_id);
        threads_share_process(import, utid, thread_start(import, 1, id));
    } else if (choice == 1) { /* A new process. */
        const uint32_t parent = mention(other_id, NO_ID);
        if (holder(id) != NO_ID)
            plain.processes[holder(id)].is_over = true;
        for (uint32_t utid = 0; utid < plain.thread_count; utid++)
            plain.threads[utid].has_lost_claim |= plain.threads[utid].tid == id;
        add_thread(id, add_process(id, parent));
        const uint32_t utid = thread_get(import, other_id);
        process_set_parent_thread(
            import, process_start(import, 1, id, NULL_STRING, THREAD_NAME_OTHER), utid);
    } else if (choice == 2) { /* A thread with its process. */
        if (holder(other_id) == NO_ID)
            mention(other_id, add_process(other_id, NO_ID));
        mention(id, holder(other_id));
        thread_get_in_process(import, id, other_id);
    } else { /* An end. */
        const uint32_t utid = claimant(id, NO_ID);
        if (utid != NO_ID)
            plain.threads[utid].has_lost_claim = true;
        if (utid != NO_ID && holder(id) != NO_ID && plain.threads[utid].upid == holder(id))
            plain.processes[holder(id)].is_over = true;
        thread_end(import, 2, id);
    }
}

static uint32_t counted_from(uint32_t idle, uint32_t id)
{
    return id == NO_ID ? NO_ID : id - idle - 1;
}

static bool lookups_agree(struct import *import)
{
    for (int64_t id = 1; id <= IDS; id++)
        if (counted_from(import->idle_utid, thread_find(import, id)) != claimant(id, NO_ID) ||
            counted_from(import->idle_upid, process_find(import, id)) != holder(id))
            return false;
    return true;
}

static bool rows_agree(struct import *import)
{
    bool agree = thread_row_count(import->db) == import->idle_utid + 1 + plain.thread_count;
    for (uint32_t i = 0; agree && i < plain.thread_count; i++)
        agree =
            counted_from(import->idle_upid, thread_process(import, import->idle_utid + 1 + i)) ==
            plain.threads[i].upid;
    for (uint32_t i = 0; agree && i < plain.process_count; i++) {
        const uint32_t forker = plain.processes[i].forked_by;
        const int64_t parent = process_row_at(import->db, import->idle_upid + 1 + i)->parent_upid;
        agree = counted_from(import->idle_upid, id_from_cell(parent)) ==
                (forker == NO_ID ? NO_ID : plain.threads[forker].upid);
    }
    return agree;
}

/* Each history is on a machine of its own, which the earlier ones must not disturb. */
Test(model_identity, any_history_follows_the_rules)
{
    for (uint32_t seed = 1; seed <= 200; seed++) {
        struct import *import = import_of_machine(current, seed);
        uint64_t random = seed;
        plain = (struct plain){0};
        for (int step = 0; step < STEPS; step++) {
            const uint64_t bits = random_next(&random);
            take_step(import, bits % 5, 1 + (int64_t)((bits >> 8) % IDS),
                      1 + (int64_t)((bits >> 24) % IDS));
            if (!lookups_agree(import))
                cr_assert_fail("seed %u, step %d", seed, step);
        }
        cr_assert(rows_agree(import), "seed %u", seed);
    }
}

Test(model_identity, a_process_that_lost_its_pid_does_not_come_back)
{
    const uint32_t worker = thread_get_in_process(current, 11, 10);
    process_start(current, 5, 10, NULL_STRING, THREAD_NAME_OTHER);
    thread_end(current, 6, 10);
    thread_start(current, 7, 11);
    thread_end(current, 8, 11);
    cr_expect_not(thread_is_alive(current, worker));
    cr_expect_eq(thread_find(current, 11), NO_ID);
}

Test(model_identity, files_of_one_machine_share_its_threads)
{
    const uint32_t utid = thread_get_in_process(current, 11, 10);
    struct import *second = imports_add_file(current->imports, NO_BYTES, (struct file_machines){0});
    cr_expect_eq(thread_find(second, 11), utid);
    cr_expect_eq(thread_find(import_of_machine(second, 3), 11), NO_ID);
    cr_expect_eq(import_of_machine(current, 3)->machine_id, 1);
}
