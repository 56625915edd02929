#include "pipeline/sources.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/units.h"
#include "generated/tables/sources.h"
#include "parser/logcat/report_members.h"
#include "pipeline/manifest.h"
#include "tokenizer/limits.h"
#include "unpack/unpack.h"

#include <fcntl.h>
#include <locale.h>
#include <unistd.h>

/* Saying what else a file is takes a millisecond, so only the first ones get that. */
enum { DESCRIBED_FILES_MAX = 256, NAMES_SHOWN_MAX = 4 };

/* The first trace that has a clock sets the timeline, so the order matters. Up to the plain ones it
 * is Perfetto's, which an archive's files keep among themselves. Those after are ordered as one
 * list: a log is dated by what was read before it, and symbols need the frames that they name. */
enum rank { RANK_PROTO, RANK_WRAPPED, RANK_PLAIN, RANK_BUG_REPORT, RANK_LOG, RANK_SYMBOLS };

static enum rank rank_of(const struct trace_format *format)
{
    static const struct {
        const char *type;
        enum rank rank;
    } ranks[] = {
        {"proto", RANK_PROTO}, {"android_dumpstate", RANK_BUG_REPORT}, {"symbols", RANK_SYMBOLS}};
    for (size_t i = 0; i < COUNT_OF(ranks); i++)
        if (strcmp(format->name, ranks[i].type) == 0)
            return ranks[i].rank;
    return format->kind == FILE_LOG ? RANK_LOG : RANK_PLAIN;
}

static const char *argument_of(const struct source *source)
{
    while (source->parent)
        source = source->parent;
    return source->name;
}

static int by_rank_and_name(const void *a, const void *b)
{
    const struct source *left = *(struct source *const *)a, *right = *(struct source *const *)b;
    if (left->rank != right->rank)
        return COMPARE(left->rank, right->rank);
    const int order = strcmp(left->sort_name, right->sort_name);
    return order ? order : strcmp(argument_of(left), argument_of(right));
}

static int by_late_rank(const void *a, const void *b)
{
    const struct source *left = *(struct source *const *)a, *right = *(struct source *const *)b;
    return COMPARE(MAX(rank_of(left->format), RANK_PLAIN), MAX(rank_of(right->format), RANK_PLAIN));
}

static const char *lasting(const char *text)
{
    return pool_copy(bytes_of(text)).data;
}

const char *source_full_name(const struct source *source)
{
    if (!source->parent)
        return source->name;
    struct buffer name = {0};
    buffer_printf(&name, "%s/%s", source_full_name(source->parent), source->name);
    return name.items;
}

static struct source *add_source(struct sources *sources, const char *name, struct source *parent)
{
    struct source *source = pool_alloc(sizeof *source);
    *source = (struct source){lasting(name), parent};
    source->sort_name = parent ? source->name : path_name(source->name);
    VEC_PUSH(&sources->all, source);
    return source;
}

static void set_aside(struct sources *sources, struct source *source, enum source_role role,
                      const char *fault)
{
    source->role = role;
    source->fault = lasting(fault);
    input_release(&sources->reader, &source->input);
}

static void skip_other(struct sources *sources, struct source *source)
{
    const struct input *input = &source->input;
    const bool is_described = sources->all.count <= DESCRIBED_FILES_MAX || !source->parent;
    const struct other_format *known =
        input->content.size && is_described ? other_format_of(input->content) : NULL;
    struct error cause;
    if (input->is_damaged)
        fail(&cause, "its compressed data is cut off or corrupt before any trace begins");
    else if (!input->content.size)
        fail(&cause, "the file is empty");
    else if (known)
        fail(&cause, "not a trace that tracemill reads: it is %s", known->name);
    else
        fail(&cause, "not a trace: its content is in no format that tracemill reads");
    set_aside(sources, source, input->is_damaged ? SOURCE_UNREADABLE : SOURCE_SKIPPED,
              cause.message);
}

static bool read_archive(struct sources *sources, struct source *archive, struct error *error);

/* Finds out what the loaded source is. Only passing a limit is an error. */
static bool identify(struct sources *sources, struct source *source, struct error *error)
{
    const unsigned layers = source->input.layers;
    if (!input_unwrap(&sources->reader, &source->input, error))
        return false;
    const struct bytes content = source->input.content;
    if ((source->type = archive_type_of(content)))
        return read_archive(sources, source, error);
    if (is_manifest(content)) {
        if (sources->manifest)
            return fail(error, "%s and %s are both manifests, and there may be only one",
                        sources->manifest->name, source->name);
        source->role = SOURCE_MANIFEST;
        source->type = MANIFEST_TYPE;
        sources->manifest = source;
    } else if (content.size && (source->format = trace_format_of(content))) {
        if (sources->traces.count == MERGED_TRACES_MAX)
            return fail(error,
                        "more than %s traces cannot be merged; 'tracemill batch' converts each",
                        format_count(MERGED_TRACES_MAX).text);
        source->type = source->format->name;
        source->rank = source->input.layers > layers ? RANK_WRAPPED : (int)rank_of(source->format);
        VEC_PUSH(&sources->traces, source);
    } else {
        skip_other(sources, source);
    }
    return true;
}

struct member_reader {
    struct unpacker *unpacker;
    struct member member;
};

static enum inflate_status read_member(void *source, char *out, size_t *size)
{
    struct member_reader *reader = source;
    const size_t room = *size;
    for (*size = 0; *size < room;) {
        /* In small steps, as a call that meets damage delivers nothing. */
        const size_t count = unpacker_read(reader->unpacker, &reader->member, out + *size,
                                           MIN(room - *size, 16 * KIB));
        if (!count)
            return INFLATE_DONE;
        *size += count;
    }
    return INFLATE_MORE;
}

static bool add_member(struct sources *sources, struct source *archive,
                       struct member_reader *reader, struct error *error)
{
    const struct member *member = &reader->member;
    if (sources->all.count >= ARCHIVE_MEMBERS_MAX)
        return fail(error, "it has more than %s members, which is past the limit",
                    format_count(ARCHIVE_MEMBERS_MAX).text);
    struct source *source = add_source(sources, member->name, archive);
    source->is_encrypted = member->is_encrypted;
    if (member->state != MEMBER_WHOLE) {
        set_aside(sources, source,
                  member->state == MEMBER_NOT_A_FILE ? SOURCE_SKIPPED : SOURCE_UNREADABLE,
                  member->error.message);
        return true;
    }
    source->input = archive->input; /* Damage to what holds it may be anywhere in it. */
    if (!input_expand(&sources->reader, read_member, reader, &source->input, error))
        return false;
    if (member->state != MEMBER_WHOLE)
        input_note_damage(&source->input, (uint64_t)member->archive_offset);
    return identify(sources, source, error);
}

/* Such as what macOS adds to an archive. */
static bool is_hidden(const char *name)
{
    for (struct bytes rest = bytes_of(name); rest.data;) {
        const struct bytes part = bytes_split(&rest, '/');
        if (part.size > 1 && part.data[0] == '.' && !bytes_equal(part, BYTES("..")))
            return true;
    }
    return false;
}

static bool is_bug_report(const struct source *trace)
{
    return rank_of(trace->format) == RANK_BUG_REPORT;
}

/* Of the part of the path that precedes `rest`. */
static uint64_t folder_key(const char *path, const char *rest)
{
    return hash_bytes((struct bytes){path, (size_t)(rest - path)}, 0);
}

/* A report that was unpacked and packed again may be in any folder. */
static bool is_dump(const struct map *report_folders, const char *path)
{
    for (const char *rest = path; *rest; rest++)
        if ((rest == path || rest[-1] == '/') && report_member_is_dump(rest) &&
            map_find(report_folders, folder_key(path, rest)))
            return true;
    return false;
}

/* Hidden traces stay if there are no others. The archive's traces are those from `first` on. */
static void skip_hidden_and_dumps(struct sources *sources, const struct source *archive,
                                  size_t first)
{
    struct source **traces = sources->traces.items;
    struct map report_folders = {0};
    bool has_visible = false;
    size_t kept = first;
    for (size_t i = first; i < sources->traces.count; i++) {
        has_visible |= !is_hidden(traces[i]->sort_name);
        if (traces[i]->parent == archive && is_bug_report(traces[i]) && !is_hidden(traces[i]->name))
            map_slot(&report_folders, folder_key(traces[i]->name, path_name(traces[i]->name)));
    }
    for (size_t i = first; i < sources->traces.count; i++) {
        if (has_visible && is_hidden(traces[i]->sort_name))
            set_aside(sources, traces[i], SOURCE_SKIPPED, "it is a hidden file");
        else if (!is_bug_report(traces[i]) && is_dump(&report_folders, traces[i]->sort_name))
            set_aside(sources, traces[i], SOURCE_SKIPPED, "it is a dump of a bug report");
        else
            traces[kept++] = traces[i];
    }
    sources->traces.count = kept;
    map_free(&report_folders);
}

/* They keep this order, and take the archive's place among the files beside it. */
static void order_members(struct sources *sources, const struct source *archive, size_t first)
{
    struct source **traces = sources->traces.items;
    const size_t end = sources->traces.count;
    if (end > first)
        vec_sort(traces + first, end - first, sizeof(struct source *), by_rank_and_name);
    for (size_t i = first; i < end; i++) {
        traces[i]->rank = RANK_WRAPPED;
        traces[i]->sort_name = archive->sort_name;
    }
}

static bool read_archive(struct sources *sources, struct source *archive, struct error *error)
{
    const size_t first = sources->traces.count;
    struct member_reader reader = {unpacker_open_memory(archive->input.content)};
    enum unpack_step step = UNPACK_BROKEN;
    struct error fault = {"the archive is cut off or corrupt before its first member"};
    bool done = true;
    while (done && reader.unpacker &&
           (step = unpacker_next(reader.unpacker, &reader.member, &fault)) == UNPACK_MEMBER)
        done = add_member(sources, archive, &reader, error);
    if (reader.unpacker)
        unpacker_close(reader.unpacker);
    set_aside(sources, archive, SOURCE_ARCHIVE, step == UNPACK_BROKEN ? fault.message : NULL);
    skip_hidden_and_dumps(sources, archive, first);
    order_members(sources, archive, first);
    return done;
}

static bool is_lost(const struct source *source)
{
    return source->fault && source->role != SOURCE_SKIPPED;
}

/* Why an input gave no trace. It and its members are the sources from `first` on. */
static enum convert_outcome refuse(const struct sources *sources, size_t first, struct error *error)
{
    const struct source *input = sources->all.items[first];
    if (input->role != SOURCE_ARCHIVE) {
        fail(error, "%s", input->fault);
        return input->role == SOURCE_UNREADABLE ? CONVERT_FAILED
               : input->input.content.size      ? CONVERT_NOT_A_TRACE
                                                : CONVERT_EMPTY;
    }
    fail(error, "the archive holds no trace");
    for (size_t i = first; i < sources->all.count; i++) {
        const struct source *source = sources->all.items[i];
        if (source->is_encrypted) {
            fail(error, "the archive is encrypted; unpack it with its password first");
            break;
        }
        if (is_lost(source))
            fail(error, "the archive is cut off or corrupt before any trace begins");
    }
    return CONVERT_FAILED;
}

/* So that many small members cannot each expand as far as the whole file may. */
static void share_expansion(struct sources *sources, size_t first)
{
    double total = 0;
    for (size_t i = first; i < sources->traces.count; i++)
        total += (double)sources->traces.items[i]->input.content.size;
    for (size_t i = first; i < sources->traces.count; i++) {
        struct source *trace = sources->traces.items[i];
        trace->expansion_left = (uint64_t)((double)sources->reader.expansion_left *
                                           ((double)trace->input.content.size / total));
    }
}

static enum convert_outcome add_input(struct sources *sources, int fd, const char *name,
                                      struct error *error)
{
    const size_t first = sources->all.count, first_trace = sources->traces.count;
    struct source *source = add_source(sources, name, NULL);
    enum convert_outcome outcome = CONVERT_WRITTEN;
    if (!input_open(&sources->reader, fd, &source->input, error) ||
        !identify(sources, source, error))
        outcome = CONVERT_FAILED;
    else if (sources->traces.count == first_trace && source->role != SOURCE_MANIFEST)
        outcome = refuse(sources, first, error);
    if (outcome != CONVERT_WRITTEN)
        fail(error, "%s: %s", name, error->message);
    share_expansion(sources, first_trace);
    sources->given++;
    return outcome;
}

static enum convert_outcome add_inputs(struct sources *sources,
                                       const struct convert_options *options, struct error *error)
{
    enum convert_outcome outcome = add_input(sources, options->input, options->input_name, error);
    for (size_t i = 0; i < options->more_count && outcome == CONVERT_WRITTEN; i++) {
        const int fd = open(options->more[i], O_RDONLY | O_CLOEXEC);
        if (fd < 0) {
            fail_errno(error, "%s", options->more[i]);
            return CONVERT_FAILED;
        }
        outcome = add_input(sources, fd, options->more[i], error);
        close(fd);
    }
    if (outcome != CONVERT_WRITTEN || sources->traces.count)
        return outcome;
    fail(error, "%s: not a trace: it is a manifest, which only says how to merge traces",
         options->input_name);
    return CONVERT_NOT_A_TRACE;
}

static int by_content(const void *a, const void *b)
{
    const struct bytes left = (*(struct source *const *)a)->input.content;
    const struct bytes right = (*(struct source *const *)b)->input.content;
    return left.size != right.size ? COMPARE(left.size, right.size)
                                   : memcmp(left.data, right.data, left.size);
}

static void mark_repeats(const struct sources *sources)
{
    VEC(struct source *) sorted = {0};
    VEC_FOR_EACH (trace, &sources->traces)
        VEC_PUSH(&sorted, *trace);
    VEC_SORT(&sorted, by_content);
    for (size_t i = 1; i < sorted.count; i++)
        sorted.items[i]->is_repeat = by_content(&sorted.items[i - 1], &sorted.items[i]) == 0;
    VEC_FREE(&sorted);
}

enum convert_outcome sources_gather(struct sources *sources, const struct convert_options *options,
                                    struct error *error)
{
    /* libarchive gives member names in the locale's encoding, or not at all. */
    const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL), outer = uselocale(utf8);
    const enum convert_outcome outcome = add_inputs(sources, options, error);
    uselocale(outer);
    if (utf8)
        freelocale(utf8);
    sources->log_dates = options->log_dates;
    VEC_SORT(&sources->traces, by_rank_and_name);
    VEC_SORT(&sources->traces, by_late_rank);
    /* A manifest may put a copy on another machine, or at another time. */
    if (outcome == CONVERT_WRITTEN && !sources->manifest)
        mark_repeats(sources);
    int64_t id = 0;
    VEC_FOR_EACH (trace, &sources->traces)
        (*trace)->id = id++;
    VEC_FOR_EACH (source, &sources->all)
        if ((*source)->role != SOURCE_TRACE)
            (*source)->id = id++;
    return outcome;
}

static bool is_skipped(const struct source *source)
{
    return source->role == SOURCE_SKIPPED;
}

static bool is_repeat(const struct source *source)
{
    return source->is_repeat;
}

static void count_files(const struct sources *sources, bool (*counts)(const struct source *),
                        const char *heading, struct stats *stats, enum stat_name counter)
{
    struct buffer text = {0};
    int64_t count = 0;
    VEC_FOR_EACH (each, &sources->all) {
        const struct source *source = *each;
        if (!counts(source) || count++ >= NAMES_SHOWN_MAX)
            continue;
        buffer_printf(&text, "%s%s", text.count ? ", " : heading, source->name);
        if (is_lost(source))
            buffer_printf(&text, " (%s)", source->fault);
    }
    if (!count)
        return;
    if (count > NAMES_SHOWN_MAX)
        buffer_printf(&text, " and %s more, which trace_file lists",
                      format_count(count - NAMES_SHOWN_MAX).text);
    buffer_append(&text, BYTES("."));
    stats_set(stats, counter, count);
    stats_describe(stats, counter, text.items);
}

void sources_store(const struct sources *sources, struct database *db, struct stats *stats)
{
    for (size_t i = 0; i < sources->all.count; i++)
        trace_file_row_add(db);
    VEC_FOR_EACH (each, &sources->all) {
        const struct source *source = *each;
        /* What a lone input is called, or that it came through a pipe, changes no row. */
        const bool is_named = source->parent || sources->given > 1;
        *trace_file_row_at(db, source->id) = (struct trace_file_row){
            .parent_id = source->parent ? source->parent->id : NULL_CELL,
            .name = intern_c(db, is_named ? source->name : NULL),
            .size = (int64_t)source->input.content.size,
            .trace_type = intern_c(db, source->type ? source->type : "unknown"),
            .processing_order = source->role == SOURCE_TRACE ? source->id : NULL_CELL,
            .is_container = source->role == SOURCE_ARCHIVE,
            .fault = intern_c(db, source->fault),
        };
    }
    count_files(sources, is_skipped, "Skipped, as they are no traces: ", stats,
                STAT_tracemill_files_skipped);
    count_files(sources, is_lost, "Could not read ", stats, STAT_tracemill_files_unreadable);
    count_files(sources, is_repeat,
                "Events count more than once, as these repeat another file: ", stats,
                STAT_tracemill_files_repeated);
}
