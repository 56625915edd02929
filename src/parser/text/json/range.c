/* A worker's task: the events of one range, and the way back to them after damage. */
#include "parser/json_outline.h"
#include "parser/text/json/reader.h"

/* A broken event can swallow the start of the next, so the search begins this far before the error.
 * With no bound, it would take quadratic time. */
enum { LOOK_BACK_BYTES = 64 };

struct salvage {
    struct json_reader reader;
    const char *whole_until;  /* The end of the last event that was taken. */
    const char *mended_until; /* No byte is mended twice. */
    struct buffer mended;
};

static struct bytes gap_before(const struct salvage *salvage, const char *end)
{
    return json_skip_separators(
        (struct bytes){salvage->whole_until, (size_t)(end - salvage->whole_until)});
}

static void note_events(struct salvage *salvage, const char *start, const char *end)
{
    struct decoder *decoder = salvage->reader.decoder;
    struct bytes skipped = gap_before(salvage, start);
    if (skipped.size)
        import_count_corrupt(decoder->import, decoder->stats, skipped);
    salvage->whole_until = end;
}

/* Tries the event at the front once more, with its slips put right. Removes it if that works. */
static bool read_mended(struct salvage *salvage, struct bytes *text)
{
    if (text->data < salvage->mended_until)
        return false;
    struct bytes rest = *text, event = json_take_value(&rest);
    salvage->mended_until = event.size ? rest.data : text->data + text->size;
    salvage->mended.count = 0;
    json_mend(event, &salvage->mended);
    salvage->reader.fields.tally.original = event.data;
    json_reader_read(&salvage->reader, buffer_bytes(&salvage->mended));
    salvage->reader.fields.tally.original = NULL;
    if (!salvage->reader.whole_end)
        return false;
    note_events(salvage, event.data, rest.data);
    *text = rest;
    return true;
}

/* What is left of the text, from the next place after an error where an event may start. */
static struct bytes recover(struct salvage *salvage, struct bytes text)
{
    struct json_reader *reader = &salvage->reader;
    size_t from = MAX(reader->event_start + 1, reader->whole_end);
    if (reader->stopped_at > LOOK_BACK_BYTES)
        from = MAX(from, reader->stopped_at - LOOK_BACK_BYTES);
    struct bytes rest = bytes_after(text, reader->event_start);
    if (reader->depth && read_mended(salvage, &rest))
        return json_skip_separators(rest);
    rest = bytes_after(text, from);
    ptrdiff_t brace = bytes_find(rest, BYTES("{"));
    reader->is_wary = true;
    return bytes_after(rest, brace < 0 ? rest.size : (size_t)brace);
}

void json_decode_range(struct decoder *decoder, const void *argument)
{
    const struct json_range *range = argument;
    struct bytes text = json_skip_separators(range->text);
    struct salvage salvage = {.whole_until = text.data, .mended_until = text.data};
    struct json_reader *reader = &salvage.reader;
    json_reader_init(reader, decoder, range->lanes);
    const char *end = text.data + text.size, *cut_at = range->ending == FILE_IS_CUT ? end : NULL;
    while (text.size) {
        bool is_valid = json_reader_read(reader, text);
        if (reader->whole_end)
            note_events(&salvage, text.data + reader->whole_start, text.data + reader->whole_end);
        if (is_valid && reader->depth && range->ending != MORE_FOLLOWS)
            cut_at = text.data + reader->event_start;
        text = is_valid ? NO_BYTES : recover(&salvage, text);
    }
    note_events(&salvage, cut_at ? cut_at : end, end);
    if (cut_at)
        mark_truncated(decoder->import, decoder->stats, cut_at);
    json_reader_finish(reader);
    VEC_FREE(&salvage.mended);
}
