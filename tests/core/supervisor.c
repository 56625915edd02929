#include "process/supervisor.h"
#include "base/helpers.h"
#include "base/loop_threads.h"
#include "base/pool.h"
#include "query/fanout.pb-c.h"
#include "support/support.h"

#include <errno.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

TestSuite(core_supervisor, .timeout = 60);

enum { SAY_LAST_WORDS = 1000, CRASH, EXIT, START_A_GRANDCHILD };

static void reply(uint64_t number)
{
    Fanout__Request message = FANOUT__REQUEST__INIT;
    message.index = number;
    parent_send(&message.base);
}

static void obey(void *context)
{
    (void)context;
    for (Fanout__Request *order; (order = parent_receive(&fanout__request__descriptor));) {
        if (order->index == SAY_LAST_WORDS)
            fatal("no room for %d", 7);
        if (order->index == CRASH)
            raise(SIGKILL);
        if (order->index == EXIT)
            _exit(3);
        pid_t grandchild = order->index == START_A_GRANDCHILD ? fork() : -1;
        if (grandchild == 0)
            _exit(pause());
        reply(grandchild > 0 ? (uint64_t)grandchild : order->index + 1);
        message_free(order);
    }
}

static struct supervisor supervisor = {obey, NULL, &fanout__request__descriptor};

static void order(struct child *child, uint64_t number)
{
    Fanout__Request message = FANOUT__REQUEST__INIT;
    message.index = number;
    if (!child_is_running(child))
        child_start(child, &supervisor);
    child_send(child, &message.base);
}

static uint64_t receive(struct child *child)
{
    struct error why;
    Fanout__Request *message = child_receive(child, &why);
    cr_assert(message, "%s", why.message);
    const uint64_t number = message->index;
    message_free(message);
    return number;
}

Test(core_supervisor, it_says_why_a_child_ended_and_can_start_it_again)
{
    static const char *const causes[] = {"no room for 7",
                                         "a worker process was ended by signal 9 (Killed)",
                                         "a worker process exited with status 3"};
    struct child child = {0};
    for (size_t i = 0; i < 2 * COUNT_OF(causes); i++) {
        struct error why;
        supervisor.shares_files = i >= COUNT_OF(causes);
        order(&child, i);
        cr_expect_eq(receive(&child), i + 1);
        order(&child, SAY_LAST_WORDS + i % COUNT_OF(causes));
        cr_expect_eq(supervisor_wait(&supervisor, FOREVER), &child);
        cr_expect_null(child_receive(&child, &why));
        cr_expect_str_eq(why.message, causes[i % COUNT_OF(causes)]);
        cr_expect(!child_is_running(&child) && !supervisor.children);
    }
}

Test(core_supervisor, children_are_heard_in_turn_unless_muted)
{
    struct child children[3] = {0};
    for (size_t i = 0; i < 2 * COUNT_OF(children); i++)
        order(&children[i % COUNT_OF(children)], i);
    while (!child_has_news(&children[0]) || !child_has_news(&children[1]))
        usleep(1000);
    children[2].is_muted = true;
    uint64_t heard[4];
    for (size_t i = 0; i < COUNT_OF(heard); i++)
        heard[i] = receive(supervisor_wait(&supervisor, FOREVER));
    cr_expect(heard[0] + heard[1] == 1 + 2 && heard[2] + heard[3] == 4 + 5);
    cr_expect_null(supervisor_wait(&supervisor, 0.01));
    children[2].is_muted = false;
    cr_expect_eq(receive(supervisor_wait(&supervisor, FOREVER)), 3);
    supervisor_stop(&supervisor);
}

Test(core_supervisor, stopping_a_child_stops_its_children)
{
    struct child child = {0};
    order(&child, START_A_GRANDCHILD);
    const pid_t grandchild = (pid_t)receive(&child);
    child_stop(&child);
    cr_expect(kill(grandchild, 0) != 0 && errno == ESRCH);
}

static nlink_t task_links(void)
{
    struct stat status;
    cr_assert_eq(stat("/proc/self/task", &status), 0);
    return status.st_nlink;
}

/* The test's timeout is its failure. */
static void await_task_links(nlink_t links)
{
    while (task_links() != links)
        usleep(1000);
}

struct remembering {
    struct job job;
    const char *copy;
};

static void remember(struct job *job, unsigned thread)
{
    (void)thread;
    ((struct remembering *)job)->copy = pool_copy(BYTES("kept")).data;
}

Test(core_supervisor, paused_helpers_have_no_threads_and_keep_their_memory)
{
    const nlink_t alone = task_links();
    struct helpers helpers = {0};
    struct remembering jobs[8] = {0};
    helpers_start(&helpers, 2, MIB, ".");
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        jobs[i].job.run = remember;
        helpers_submit(&helpers, &jobs[i].job);
    }
    while (!job_is_done(&jobs[0].job))
        usleep(1000);
    helpers_pause(&helpers);
    await_task_links(alone);
    helpers_resume(&helpers);
    cr_expect_eq(task_links(), alone + 2);
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        helpers_wait(&helpers, &jobs[i].job);
        cr_expect_str_eq(jobs[i].copy, "kept");
    }
    helpers_stop(&helpers);
}

static void add_one(void *number)
{
    ++*(int *)number;
}

static void times_ten(void *number)
{
    *(int *)number *= 10;
}

Test(core_supervisor, the_threads_of_a_loop_finish_their_work_and_end)
{
    const nlink_t alone = task_links();
    uv_loop_t loop;
    cr_assert_eq(uv_loop_init(&loop), 0);
    struct loop_threads *threads = loop_threads_new(&loop);
    struct loop_work works[3 * LOOP_THREADS_MAX];
    int numbers[COUNT_OF(works)];
    for (int i = 0; i < (int)COUNT_OF(works); i++) {
        numbers[i] = i;
        works[i] = (struct loop_work){add_one, times_ten, &numbers[i]};
        loop_threads_queue(threads, &works[i]);
    }
    loop_threads_free(threads);
    for (int i = 0; i < (int)COUNT_OF(works); i++)
        cr_expect_eq(numbers[i], (i + 1) * 10);
    cr_expect_eq(uv_loop_close(&loop), 0);
    await_task_links(alone);
}
