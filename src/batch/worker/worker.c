#include "batch/worker/worker.h"

#include "base/hash.h"
#include "batch/worker/describe.h"
#include "batch/worker/other_files.h"
#include "pipeline/convert.h"
#include "query/child.h"
#include "unpack/unpack.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <locale.h>
#include <stdio.h>
#include <unistd.h>

enum { ARCHIVE_DEPTH_MAX = 3, HEAD_SIZE = 4096 };

struct worker {
    const struct worker_settings *settings;
    int socket;
    pid_t pid;
    int input; /* Stays open from INSPECT on, so that what is converted is what was hashed. */
    struct unpacker *unpacker;
    bool has_members;
    struct order order;
    struct report report;
};

static struct worker this_worker; /* Not local, as a fatal handler has no context. */

/* The catalog has the source in a column of its own. */
static void set_error(struct error *error, const char *message, const char *source)
{
    size_t size = strlen(source);
    bool is_named = strncmp(message, source, size) == 0 && strncmp(message + size, ": ", 2) == 0;
    fail(error, "%s", is_named ? message + size + 2 : message);
}

static void send_last_words(const char *message)
{
    struct report report = {.kind = REPORT_FATAL};
    set_error(&report.last_words, message, this_worker.order.source);
    if (getpid() == this_worker.pid)
        message_send(this_worker.socket, &report, sizeof report);
}

static struct outcome *finish(struct worker *worker, enum status status)
{
    worker->report.kind = REPORT_FINISHED;
    worker->report.outcome = (struct outcome){.status = status};
    return &worker->report.outcome;
}

static bool hash_file(int fd, char text[CONTENT_HASH_SIZE])
{
    static char block[256 * KIB];
    XXH3_state_t state;
    XXH3_128bits_reset(&state);
    for (off_t offset = 0;;) {
        ssize_t size = pread(fd, block, sizeof block, offset);
        if (size < 0)
            return false;
        if (size == 0)
            break;
        XXH3_128bits_update(&state, block, (size_t)size);
        offset += size;
    }
    XXH128_hash_t hash = XXH3_128bits_digest(&state);
    snprintf(text, CONTENT_HASH_SIZE, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
    return true;
}

static void next_member(struct worker *worker)
{
    struct error error;
    enum unpack_step step = unpacker_next(worker->unpacker, &worker->report.member, &error);
    if (step == UNPACK_BROKEN)
        finish(worker, STATUS_FAILED)->error = error;
    else if (step == UNPACK_END && !worker->has_members)
        fail(&finish(worker, STATUS_SKIPPED)->error, "the archive holds no files");
    else
        worker->report.kind = step == UNPACK_MEMBER ? REPORT_MEMBER : REPORT_UNPACKED;
    worker->report.doubts_members = step != UNPACK_MEMBER && unpacker_has_doubts(worker->unpacker);
    worker->has_members = true;
}

static void forget_input(struct worker *worker)
{
    if (worker->unpacker)
        unpacker_close(worker->unpacker);
    if (worker->input >= 0)
        close(worker->input);
    worker->unpacker = NULL;
    worker->input = -1;
    worker->has_members = false;
}

static void inspect(struct worker *worker)
{
    forget_input(worker);
    worker->input = open(worker->order.path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (worker->input >= 0)
        worker->unpacker = unpacker_open(worker->input, worker->settings->scratch_folder);
    if (worker->unpacker && worker->order.depth >= ARCHIVE_DEPTH_MAX)
        fail(&finish(worker, STATUS_FAILED)->error, "archives are nested more than %d deep",
             ARCHIVE_DEPTH_MAX);
    else if (worker->unpacker)
        next_member(worker);
    else if (worker->input >= 0 && hash_file(worker->input, worker->report.content_hash))
        worker->report.kind = REPORT_IDENTIFIED;
    else
        fail(&finish(worker, STATUS_FAILED)->error, "cannot read it: %s", strerror(errno));
}

static void skip_if_other(const struct worker *worker, struct outcome *outcome)
{
    char space[HEAD_SIZE];
    const char *kind =
        other_file_kind(worker->order.source, unpack_head(worker->input, space, sizeof space));
    if (kind) {
        outcome->status = STATUS_SKIPPED;
        fail(&outcome->error, "not a trace, but %s", kind);
        describe_other(worker->input, worker->order.source, outcome);
    }
}

static void convert(struct worker *worker)
{
    const struct order *order = &worker->order;
    const struct convert_options options = {.input = worker->input,
                                            .input_name = order->source,
                                            .output = order->path,
                                            .scratch = worker->settings->scratch_folder,
                                            .jobs = order->jobs,
                                            .memory = order->memory,
                                            .sync = worker->settings->sync,
                                            .no_ftrace_raw = worker->settings->no_ftrace_raw};
    struct convert_result result = {0};
    lseek(worker->input, 0, SEEK_SET);
    enum convert_outcome converted = convert_trace(&options, &result);
    struct outcome *outcome = finish(worker, STATUS_FAILED);
    snprintf(outcome->format, sizeof outcome->format, "%s", result.format ? result.format : "");
    if (converted == CONVERT_WRITTEN) {
        outcome->trace_bytes = (int64_t)result.trace_bytes;
        outcome->database_bytes = (int64_t)result.output_bytes;
        outcome->rows = result.rows;
        describe_database(order->path, outcome);
        return;
    }
    set_error(&outcome->error, result.error.message, order->source);
    outcome->may_pass_alone = converted == CONVERT_FAILED;
    if (converted == CONVERT_NOT_A_TRACE)
        skip_if_other(worker, outcome);
}

void worker_serve(int socket, void *settings)
{
    struct worker *worker = &this_worker;
    *worker = (struct worker){.settings = settings, .socket = socket, .pid = getpid(), .input = -1};
    fatal_set_handler(send_last_words);
    /* libarchive gives member names in the locale's encoding, or not at all. */
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    while (message_receive(socket, &worker->order, sizeof worker->order)) {
        uselocale(utf8 && worker->order.kind != ORDER_CONVERT ? utf8 : LC_GLOBAL_LOCALE);
        worker->report.doubts_members = false;
        if (worker->order.kind == ORDER_INSPECT)
            inspect(worker);
        else if (worker->order.kind == ORDER_CONTINUE)
            next_member(worker);
        else
            convert(worker);
        if (worker->report.kind == REPORT_FINISHED || worker->report.kind == REPORT_UNPACKED)
            forget_input(worker);
        message_send(socket, &worker->report, sizeof worker->report);
    }
}
