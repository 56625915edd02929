#include "parser/perf_script/samples.h"

#include "model/frames.h"
#include "model/packed.h"
#include "model/samples.h"
#include "model/threads.h"
#include "parser/tally.h"
#include "parser/text.h"

/* As in Perfetto, which starts at 0 in every other format. */
enum { ROOT_DEPTH = 1 };

struct script {
    struct import *import;
    uint32_t lane, tally_lane;
    string_id source;
    enum heading_kind kind;
};

struct script_range {
    const struct script *script;
    struct bytes lines;
};

/* A value that equal frames share. */
struct packed_frame {
    struct script_frame frame;
    struct bytes file;
    int64_t line;
    int64_t row; /* Plus 1, once the merge has made it. */
};

struct packed_sample {
    int64_t pid, tid;
    uint64_t period;
    uint32_t comm, event;
    uint64_t frame_count;
    uint32_t frames[]; /* From the leaf up. */
};

struct script_reader {
    struct decoder *decoder;
    const struct script *script;
    struct bytes rest;
    struct tally tally;
    VEC(uint32_t) frames;
};

static struct bytes peek_line(struct bytes text)
{
    return take_line(&text);
}

/* perf indents these by two spaces, a frame by a tab, and a heading to the width of a comm. */
static struct bytes take_source_line(struct script_reader *reader)
{
    if (!bytes_start_with(reader->rest, BYTES("  ")))
        return NO_BYTES;
    const struct bytes line = peek_line(reader->rest);
    struct script_frame frame;
    if (line.size < 3 || is_space(line.data[2]) || script_parse_frame(line, &frame))
        return NO_BYTES;
    const struct script_heading heading = script_parse_heading(line);
    return heading.kind != HEADING_BARE || heading.frame.data ? NO_BYTES : take_line(&reader->rest);
}

/* With the source line that may come next. False if the text is no frame. */
static bool add_frame(struct script_reader *reader, struct bytes text)
{
    struct event_store *store = reader->decoder->store;
    const struct bytes source = take_source_line(reader);
    const uint64_t hash = hash_bytes(text, source.data ? hash_bytes(source, 0) : 1);
    uint32_t ref = event_store_find_value(store, hash);
    if (!ref) {
        struct packed_frame packed = {0};
        if (!script_parse_frame(text, &packed.frame))
            return false;
        if (!script_parse_source(source, &packed.file, &packed.line))
            packed = (struct packed_frame){packed.frame, .line = NULL_CELL};
        memcpy(event_store_add_value(store, hash, sizeof packed, &ref), &packed, sizeof packed);
    }
    VEC_PUSH(&reader->frames, ref);
    return true;
}

static void count_unreadable(struct script_reader *reader, struct bytes line)
{
    import_count_corrupt(reader->decoder->import, reader->decoder->stats, line);
    tally_event(&reader->tally, SKIPPED_UNREADABLE, line);
}

/* A frame may have lost its tab, and a comm such as "dd" may look like an address. */
static bool continues_chain(struct bytes line, const struct script_heading *heading)
{
    struct script_frame frame;
    if (script_is_chain_line(line))
        return true;
    if (heading->frame.data || !script_parse_frame(line, &frame))
        return false;
    const struct script_heading next = script_parse_heading(line);
    return next.kind != HEADING_TIMED && (frame.binary.data || !next.event.data);
}

static void read_chain(struct script_reader *reader, const struct script_heading *heading)
{
    bool is_past_frames = false;
    for (struct bytes rest = reader->rest, line; continues_chain(line = take_line(&rest), heading);
         rest = reader->rest) {
        reader->rest = rest;
        /* report_sample.py can list a tracepoint's fields below its stack. */
        is_past_frames |= bytes_equal(line, BYTES("\ttracing data:"));
        if (!is_past_frames && !add_frame(reader, line))
            count_unreadable(reader, line);
    }
}

static void emit_sample(struct script_reader *reader, const struct script_heading *heading)
{
    struct event_store *store = reader->decoder->store;
    const struct packed_sample sample = {heading->pid,
                                         heading->tid,
                                         heading->period,
                                         pack_text(store, heading->comm),
                                         pack_text(store, heading->event),
                                         reader->frames.count};
    const size_t size = reader->frames.count * sizeof *reader->frames.items;
    uint32_t ref = 0;
    struct packed_sample *body = event_store_add_body(store, sizeof sample + size, &ref);
    *body = sample;
    memcpy(body->frames, reader->frames.items, size);
    stats_add(reader->decoder->stats, STAT_tracemill_perf_samples_untimed,
              heading->kind != HEADING_TIMED);
    event_store_emit(store, reader->script->lane, heading->ts, 0, ref);
}

static void skip_chain(struct script_reader *reader)
{
    while (bytes_start_with(reader->rest, BYTES("\t")))
        take_line(&reader->rest);
}

/* What --show-task-events and the like print among the samples. False if the line is none. */
static bool skip_other_record(struct script_reader *reader, struct bytes line)
{
    const ptrdiff_t at = bytes_find(line, BYTES("PERF_RECORD_"));
    if (at < 0)
        return false;
    struct bytes rest = bytes_after(line, (size_t)at);
    int64_t lost = 0;
    if (take_prefix(&rest, BYTES("PERF_RECORD_LOST lost ")) && take_whole(&rest, &lost))
        stats_add(reader->decoder->stats, STAT_tracemill_perf_records_lost, MIN(lost, UINT32_MAX));
    stats_raise(reader->decoder->stats, STAT_tracemill_perf_script_records_skipped);
    skip_chain(reader);
    return true;
}

static void read_sample(struct script_reader *reader, struct bytes line)
{
    struct script_heading heading = script_parse_heading(line);
    const struct bytes start = {line.data,
                                (size_t)(reader->rest.data - line.data) + reader->rest.size};
    if (heading.kind < reader->script->kind) {
        skip_chain(reader);
        count_unreadable(reader, text_before(start, reader->rest));
        return;
    }
    if (reader->script->kind == HEADING_BARE && heading.kind == HEADING_WITH_ID) {
        heading.comm = heading.thread; /* Its number is part of the name. */
        heading.pid = heading.tid = NULL_CELL;
    }
    reader->frames.count = 0;
    read_chain(reader, &heading);
    /* Its outer frames may be those of a later sample. */
    if (text_has_hole(text_before(start, reader->rest))) {
        count_unreadable(reader, text_before(start, reader->rest));
        return;
    }
    if (!reader->frames.count && heading.frame.data)
        add_frame(reader, heading.frame);
    if (reader->frames.count)
        emit_sample(reader, &heading);
    else
        stats_raise(reader->decoder->stats, STAT_perf_text_importer_sample_no_frames);
    /* A chain that is empty is no fault of the text's. */
    const bool has_stack =
        reader->frames.count || (reader->rest.size && !skip_spaces(peek_line(reader->rest)).size);
    tally_event(&reader->tally, has_stack ? NOT_SKIPPED : SKIPPED_VALUE, line);
}

static void decode_range(struct decoder *decoder, const void *argument)
{
    const struct script_range *range = argument;
    struct script_reader reader = {decoder, range->script, range->lines};
    while (reader.rest.size) {
        /* A heading that has no field is blank. */
        const bool lacks_heading = script_is_chain_line(peek_line(reader.rest));
        const struct bytes line =
            lacks_heading ? bytes_head(reader.rest, 0) : take_line(&reader.rest);
        if (lacks_heading || text_has_hole(line) ||
            (!script_is_remark(line) && !skip_other_record(&reader, line)))
            read_sample(&reader, line);
    }
    tally_submit(&reader.tally, decoder->store, range->script->tally_lane);
    VEC_FREE(&reader.frames);
}

/* As in Perfetto, a frame with a symbol stands for the whole function, and has no address. */
static int64_t frame_row(struct import *import, struct packed_frame *packed)
{
    if (packed->row)
        return packed->row - 1;
    const struct script_frame *frame = &packed->frame;
    const string_id binary = intern(import->db, frame->binary.data ? frame->binary : BYTES(""));
    const int64_t mapping = mapping_placeholder(import, text_of(import->db, binary).data, 0);
    const struct frame_source source = {frame->symbol, packed->file, packed->line};
    packed->row =
        1 + (frame->symbol.data ? frame_of_source(import, mapping, &source)
                                : frame_at_address(import, mapping, frame->address, &source));
    return packed->row - 1;
}

static int64_t task_of(struct import *import, const struct packed_sample *sample, string_id comm)
{
    if (sample->tid == NULL_CELL && !comm)
        return NULL_CELL;
    /* Without ids, each name is taken for a thread. They are numbered below 0. */
    const int64_t tid = sample->tid == NULL_CELL ? -comm : sample->tid;
    const bool has_pid = sample->pid != NULL_CELL;
    const uint32_t utid =
        has_pid ? thread_get_in_process(import, tid, sample->pid) : thread_get(import, tid);
    thread_set_name_with_process(import, utid, comm, THREAD_NAME_OTHER);
    return sample_task(import, has_pid ? thread_process(import, utid) : NULL_CELL, utid, NULL_CELL);
}

static void apply_sample(void *context, const struct event_record *event,
                         const struct event_store_view *store)
{
    const struct script *script = context;
    struct import *import = script->import;
    const struct packed_sample *packed = event_store_body(store, event->ref);
    struct sample sample = sample_new(event->ts, script->source);
    sample.task = task_of(import, packed, packed_text_id(import->db, store, packed->comm));
    sample.event = packed_text_id(import->db, store, packed->event);
    sample.period = packed->period;
    for (size_t i = packed->frame_count; i-- > 0;) {
        const int64_t frame = frame_row(import, event_store_value(store, packed->frames[i]));
        sample.callsite = sample.callsite == NULL_CELL
                              ? callsite_intern_root(import, frame, ROOT_DEPTH)
                              : callsite_intern(import, sample.callsite, frame);
    }
    sample_add(import, &sample);
}

const struct script *script_begin(struct import *import, struct bytes text, enum heading_kind kind)
{
    struct script *script = pool_alloc(sizeof *script);
    script->kind = kind;
    script->import = import;
    script->tally_lane = tally_begin(import, text);
    script->lane = sorter_add_lane(import->sorter, (struct lane_spec){apply_sample, script});
    script->source = intern_c(import->db, "perf_text");
    return script;
}

void script_add_task(struct import *import, const struct script *script, struct bytes lines)
{
    struct script_range *range = pool_alloc(sizeof *range);
    *range = (struct script_range){script, lines};
    import_add_task(import, (struct task){decode_range, range, lines.size});
}
