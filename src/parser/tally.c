#include "parser/tally.h"

#include "base/units.h"
#include "parser/text.h"

enum { TOLERATED_PERCENT = 1 };

static const char *const causes[] = {
    [SKIPPED_UNREADABLE] = "it cannot be read as an event",
    [SKIPPED_KIND] = "events of its kind are not imported",
    [SKIPPED_VALUE] = "a value that it needs is missing or malformed",
    [SKIPPED_TIME] = "its time is missing, negative or too large",
    [SKIPPED_MARK] = "its marker is not in atrace's form",
    [SKIPPED_SECTION] = "it is in a section that is not imported",
    [SKIPPED_STACK] = "its stack is not whole in stackFrames",
    [SKIPPED_PROFILE] = "its profile has no start, or not one time for each sample",
};

struct file_tally {
    struct bytes text;
    struct tally sum;
    struct {
        int64_t skipped, first_ts;
        enum skip_cause cause;
    } late;
};

IMPORT_STATE(file_tally_of, struct file_tally)

/* One line of ASCII, with single spaces. */
static void set_excerpt(struct tally *tally, struct bytes text)
{
    size_t size = 0;
    for (text = skip_spaces(text); text.size && size + sizeof "..." < TALLY_EXCERPT_BYTES; size++) {
        char c = text.data[0];
        tally->excerpt[size] = (char)(is_space(c) ? ' ' : c < ' ' || c > '~' ? '?' : c);
        text = is_space(c) ? skip_spaces(text) : bytes_after(text, 1);
    }
    snprintf(tally->excerpt + size, sizeof "...", "%s", text.size ? "..." : "");
}

void tally_skip(struct tally *tally, int64_t count, enum skip_cause cause, struct bytes text)
{
    if (!tally->skipped) {
        tally->first = tally->original ? tally->original : text.data;
        tally->cause = cause;
        set_excerpt(tally, text);
    }
    tally->events += count;
    tally->skipped += count;
}

void tally_submit(const struct tally *tally, struct event_store *store, uint32_t lane)
{
    event_store_emit_body(store, lane, 0, 0, tally, sizeof *tally);
}

static void add_up(void *context, const struct event_record *record,
                   const struct event_store_view *store)
{
    struct tally *sum = context;
    const struct tally *part = event_store_body(store, record->ref);
    int64_t events = sum->events + part->events, skipped = sum->skipped + part->skipped;
    if (part->skipped && (!sum->skipped || part->first < sum->first))
        *sum = *part;
    sum->events = events;
    sum->skipped = skipped;
}

static int64_t line_number(struct bytes text, const char *at)
{
    int64_t line = 0;
    for (text = bytes_head(text, (size_t)(at - text.data)); text.data; line++)
        bytes_split(&text, '\n');
    return line;
}

static void judge(struct import *import)
{
    const struct file_tally *file = file_tally_of(import);
    const struct tally *sum = &file->sum;
    const int64_t skipped = sum->skipped + file->late.skipped;
    if (skipped * 100 <= sum->events * TOLERATED_PERCENT)
        return;
    struct buffer text = {0};
    buffer_printf(&text, "Skipped %s of %s events, ", format_count(skipped).text,
                  format_count(sum->events).text);
    if (sum->skipped >= file->late.skipped)
        buffer_printf(&text, "the first at line %lld because %s. It reads: %s",
                      (long long)line_number(file->text, sum->first), causes[sum->cause],
                      sum->excerpt);
    else
        buffer_printf(&text, "such as the one at %lld ns because %s.",
                      (long long)file->late.first_ts, causes[file->late.cause]);
    stats_set(import->stats, STAT_tracemill_many_events_skipped, skipped);
    stats_describe(import->stats, STAT_tracemill_many_events_skipped, text.items);
}

/* Other callbacks of the hook may still skip events, so the verdict goes behind them. */
static void judge_last(struct import *import)
{
    import_on(import, HOOK_MERGED, judge);
}

void tally_skip_late(struct import *import, enum skip_cause cause, int64_t ts)
{
    struct file_tally *file = file_tally_of(import);
    if (file->late.skipped++)
        return;
    file->late.first_ts = ts;
    file->late.cause = cause;
}

uint32_t tally_begin(struct import *import, struct bytes text)
{
    struct file_tally *file = file_tally_of(import);
    file->text = text;
    import_on(import, HOOK_MERGED, judge_last);
    return sorter_add_lane(import->sorter,
                           (struct lane_spec){add_up, &file->sum, .is_timeless = true});
}
