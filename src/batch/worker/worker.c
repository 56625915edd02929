#include "batch/worker/worker.h"

#include "base/hash.h"
#include "batch/worker/describe.h"
#include "batch/worker/messages.pb-c.h"
#include "batch/worker/other_files.h"
#include "parser/format.h"
#include "pipeline/convert.h"
#include "process/supervisor.h"
#include "unpack/unpack.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <locale.h>
#include <stdio.h>
#include <unistd.h>

enum { ARCHIVE_DEPTH_MAX = 3, HEAD_SIZE = 4096, CONTENT_HASH_SIZE = 33 };

struct worker {
    const struct worker_settings *settings;
    const Batch__Order *order;
    int input; /* Stays open from INSPECT on, so that what is converted is what was hashed. */
    struct unpacker *unpacker;
    bool has_members, doubts_members;
};

static void forget_input(struct worker *worker)
{
    if (worker->unpacker)
        unpacker_close(worker->unpacker);
    if (worker->input >= 0)
        close(worker->input);
    *worker = (struct worker){worker->settings, worker->order, .input = -1};
}

/* The last report on an input. Without an outcome, it was an archive and is unpacked. */
static void report_end(struct worker *worker, Batch__Outcome *outcome)
{
    Batch__Report report = BATCH__REPORT__INIT;
    report.kind_case = outcome ? BATCH__REPORT__KIND_OUTCOME : BATCH__REPORT__KIND_IS_UNPACKED;
    report.outcome = outcome;
    report.doubts_members = worker->doubts_members;
    forget_input(worker);
    parent_send(&report.base);
}

static void report_unconverted(struct worker *worker, enum status status, const char *why)
{
    Batch__Outcome outcome = BATCH__OUTCOME__INIT;
    outcome.status = status;
    outcome.error = (char *)why;
    report_end(worker, &outcome);
}

static void report_member(struct member *member)
{
    Batch__Member fields = BATCH__MEMBER__INIT;
    fields.name = member->name;
    fields.spool = member->spool[0] ? member->spool : NULL;
    fields.size = member->size;
    fields.modified_ms = member->modified_ms;
    fields.archive_offset = member->archive_offset;
    fields.state = member->state;
    fields.error = member->error.message;
    Batch__Report report = BATCH__REPORT__INIT;
    report.kind_case = BATCH__REPORT__KIND_MEMBER;
    report.member = &fields;
    parent_send(&report.base);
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
    struct member member;
    struct error error;
    const enum unpack_step step = unpacker_next(worker->unpacker, &member, &error);
    if (step == UNPACK_MEMBER) {
        worker->has_members = true;
        report_member(&member);
        return;
    }
    worker->doubts_members = unpacker_has_doubts(worker->unpacker);
    if (step == UNPACK_BROKEN)
        report_unconverted(worker, STATUS_FAILED, error.message);
    else if (!worker->has_members)
        report_unconverted(worker, STATUS_SKIPPED, "the archive holds no files");
    else
        report_end(worker, NULL);
}

static void identify(struct worker *worker)
{
    char hash[CONTENT_HASH_SIZE];
    if (worker->input < 0 || !hash_file(worker->input, hash)) {
        struct error error;
        fail_errno(&error, "cannot read it");
        report_unconverted(worker, STATUS_FAILED, error.message);
        return;
    }
    Batch__Report report = BATCH__REPORT__INIT;
    report.kind_case = BATCH__REPORT__KIND_CONTENT_HASH;
    report.content_hash = hash;
    parent_send(&report.base);
}

static void inspect_stream(struct worker *worker)
{
    struct error error;
    worker->unpacker = unpacker_open_stream(STDIN_FILENO, worker->settings->scratch_folder, &error);
    if (worker->unpacker)
        next_member(worker);
    else
        report_unconverted(worker, STATUS_FAILED, error.message);
}

/* libarchive finds a zip by its end, and a heap dump may have one among its last objects. */
static bool starts_as_trace(int fd)
{
    char space[HEAD_SIZE];
    const struct bytes head = unpack_head(fd, space, sizeof space);
    return head.size && !archive_type_of(head) && trace_format_of(head);
}

static void inspect(struct worker *worker)
{
    forget_input(worker);
    if (worker->order->is_stream) {
        inspect_stream(worker);
        return;
    }
    worker->input = open(worker->order->path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (worker->input >= 0 && !starts_as_trace(worker->input))
        worker->unpacker = unpacker_open(worker->input, worker->settings->scratch_folder);
    if (!worker->unpacker) {
        identify(worker);
    } else if (worker->order->depth < ARCHIVE_DEPTH_MAX) {
        next_member(worker);
    } else {
        struct error error;
        fail(&error, "archives are nested more than %d deep", ARCHIVE_DEPTH_MAX);
        report_unconverted(worker, STATUS_FAILED, error.message);
    }
}

static void skip_if_other(const struct worker *worker, struct description *description)
{
    char space[HEAD_SIZE];
    const char *kind =
        other_file_kind(worker->order->source, unpack_head(worker->input, space, sizeof space));
    if (kind) {
        description->status = STATUS_SKIPPED;
        fail(&description->error, "not a trace, but %s", kind);
        describe_other(worker->input, worker->order->source, description);
    }
}

static void convert(struct worker *worker)
{
    const Batch__Order *order = worker->order;
    struct description description = {STATUS_FAILED};
    const struct convert_options options = {.input = worker->input,
                                            .input_name = order->source,
                                            .output = order->path,
                                            .scratch = worker->settings->scratch_folder,
                                            .jobs = order->jobs,
                                            .memory = order->memory,
                                            .sync = worker->settings->sync,
                                            .no_ftrace_raw = worker->settings->no_ftrace_raw,
                                            .inspect = describe_database,
                                            .inspect_context = &description};
    struct convert_result result = {0};
    lseek(worker->input, 0, SEEK_SET);
    const enum convert_outcome converted =
        is_other_by_name(order->source) ? CONVERT_NOT_A_TRACE : convert_trace(&options, &result);
    if (converted != CONVERT_WRITTEN) /* The catalog has the source in a column of its own. */
        fail(&description.error, "%s", error_without_subject(result.error.message, order->source));
    if (converted == CONVERT_NOT_A_TRACE || converted == CONVERT_EMPTY)
        skip_if_other(worker, &description);
    Batch__Outcome outcome = BATCH__OUTCOME__INIT;
    outcome.status = description.status;
    outcome.error = description.error.message;
    outcome.may_pass_alone = converted == CONVERT_FAILED;
    outcome.is_no_trace = converted == CONVERT_NOT_A_TRACE || converted == CONVERT_EMPTY;
    outcome.format = (char *)result.format;
    outcome.trace_bytes = (int64_t)result.trace_bytes;
    outcome.database_bytes = (int64_t)result.output_bytes;
    outcome.rows = result.rows;
    outcome.recorded_ms = description.recorded_ms;
    outcome.facts = description.facts;
    outcome.n_facts = description.fact_count;
    report_end(worker, &outcome);
    description_free(&description);
}

void worker_serve(void *settings)
{
    struct worker worker = {settings, .input = -1};
    /* libarchive gives member names in the locale's encoding, or not at all. */
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    for (Batch__Order *order; (order = parent_receive(&batch__order__descriptor));) {
        worker.order = order;
        uselocale(utf8 && order->kind != BATCH__ORDER__KIND__CONVERT ? utf8 : LC_GLOBAL_LOCALE);
        if (order->kind == BATCH__ORDER__KIND__INSPECT)
            inspect(&worker);
        else if (order->kind == BATCH__ORDER__KIND__CONTINUE)
            next_member(&worker);
        else
            convert(&worker);
        message_free(order);
    }
}
