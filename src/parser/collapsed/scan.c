/* Collapsed stacks, the input of Brendan Gregg's flamegraph.pl. If every line ends in two numbers,
 * they are those of two profiles that are compared. */
#include "model/aggregates.h"
#include "model/frames.h"
#include "parser/collapsed/lines.h"
#include "parser/format.h"
#include "parser/tally.h"

#define NAME "collapsed_stack"

enum { WEIGHTS_MAX = 2 };

struct placed_frame {
    size_t end; /* Of its name, within the stack. */
    int64_t callsite;
};

struct reading {
    struct import *import;
    int64_t mapping;
    size_t weight_count;
    int64_t profiles[WEIGHTS_MAX];
    /* Lines are usually sorted, so each shares most of its frames with the one before. */
    struct bytes last_stack;
    VEC(struct placed_frame) path;
};

static bool is_comparison(struct bytes text)
{
    bool has_pair = false;
    while (text.size) {
        struct bytes line = take_line(&text);
        double weight = 0;
        if (collapsed_read_line(&line, &weight) != COLLAPSED_STACK)
            continue;
        if (!collapsed_take_weight(&line, &weight))
            return false;
        has_pair = true;
    }
    return has_pair;
}

static void add_profile(struct reading *reading, struct bytes type, bool is_default)
{
    reading->profiles[reading->weight_count++] =
        aggregate_profile_add(reading->import, &(struct aggregate_type){NAME, type, BYTES("count"),
                                                                        is_default, NULL_CELL});
}

/* Leaves in the path the frames that the stack shares with the last one. */
static void keep_shared_frames(struct reading *reading, struct bytes stack)
{
    size_t kept = 0;
    for (size_t start = 0; kept < reading->path.count; kept++) {
        const size_t end = reading->path.items[kept].end;
        if (end > stack.size || (end < stack.size && stack.data[end] != ';') ||
            memcmp(stack.data + start, reading->last_stack.data + start, end - start) != 0)
            break;
        start = end;
    }
    reading->path.count = kept;
    reading->last_stack = stack;
}

static int64_t callsite_of(struct reading *reading, struct bytes stack)
{
    keep_shared_frames(reading, stack);
    struct placed_frame last =
        reading->path.count ? *VEC_LAST(&reading->path) : (struct placed_frame){0, NULL_CELL};
    for (struct bytes rest = bytes_after(stack, last.end); rest.size;) {
        const struct frame_source source = {bytes_split(&rest, ';'), .line = NULL_CELL};
        if (!source.function.size)
            continue;
        last.end = (size_t)(source.function.data - stack.data) + source.function.size;
        last.callsite =
            callsite_intern(reading->import, last.callsite,
                            frame_of_source(reading->import, reading->mapping, &source));
        VEC_PUSH(&reading->path, last);
    }
    return last.callsite;
}

/* The last weight has been taken from it. */
static void add_stack(struct reading *reading, struct bytes stack, double last_weight)
{
    double weights[WEIGHTS_MAX] = {last_weight, last_weight};
    if (reading->weight_count > 1)
        collapsed_take_weight(&stack, &weights[0]);
    for (size_t i = 0; i < reading->weight_count; i++)
        if (weights[i] > 0)
            aggregate_add(reading->import, reading->profiles[i], callsite_of(reading, stack),
                          weights[i], NULL_CELL);
}

static bool scan_stacks(struct import *import, struct bytes trace, struct error *error)
{
    (void)error;
    struct bytes text = bytes_skip_bom(trace);
    struct reading reading = {import, mapping_placeholder(import, "[" NAME "]", 0)};
    if (is_comparison(text)) {
        import_count(import, STAT_tracemill_collapsed_read_as_comparison);
        add_profile(&reading, BYTES("base"), false);
        add_profile(&reading, BYTES("new"), true);
    } else {
        add_profile(&reading, BYTES("samples"), true);
    }
    struct tally tally = {0};
    const uint32_t tally_lane = tally_begin(import, trace);
    while (text.size) {
        const struct bytes line = take_line(&text);
        struct bytes stack = line;
        double weight = 0;
        const enum collapsed_kind kind = collapsed_read_line(&stack, &weight);
        if (kind == COLLAPSED_BLANK)
            continue;
        if (kind == COLLAPSED_COMMENT) {
            import_count(import, STAT_tracemill_collapsed_comments);
        } else if (kind == COLLAPSED_STACK) {
            add_stack(&reading, stack, weight);
            tally_event(&tally, NOT_SKIPPED, line);
        } else if (!text.size && !bytes_end_with(trace, BYTES("\n"))) {
            mark_truncated(import, import->stats, line.data);
        } else {
            import_count(import, STAT_tracemill_collapsed_lines_skipped);
            if (memchr(line.data, '\0', line.size))
                import_count_corrupt(import, import->stats, line);
            tally_event(&tally, SKIPPED_UNREADABLE, line);
        }
    }
    tally_submit(&tally, import->store, tally_lane);
    return true;
}

const struct trace_format collapsed_format = {NAME, collapsed_recognize, scan_stacks,
                                              .kind = FILE_PROFILE};
