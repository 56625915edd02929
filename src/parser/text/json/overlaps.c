/* Async slices with one id are meant to nest, but writers also use one id for work that merely
 * overlaps. A slice that outlasts the one it began in must go to another track, which has to be
 * known at its begin. So all begins and ends come here first, and are paired before the merge. */
#include "parser/text/json/event.h"

struct async_mark {
    const struct json_event *event;
    int64_t ts;
    uint64_t id, name; /* Hashes. The name is 0 if it has none. */
    size_t position;
    /* Of a begin: its end, and the open begins before it with its id, and also with its name. */
    const struct async_mark *end;
    struct async_mark *outer, *outer_namesake;
};

struct overlaps {
    VEC(struct async_mark) marks;
    struct map numbers; /* By the address of an event whose slice does not nest. */
};

IMPORT_STATE(overlaps_of, struct overlaps)

void json_note_async(void *context, const struct event_record *record,
                     const struct event_store_view *store)
{
    struct import *import = context;
    const struct json_async_note *note = event_store_body(store, record->ref);
    const struct json_event *event = event_store_body(store, note->event);
    /* Texts go by their hashes, so that interning them stays in time order. */
    uint64_t id = key_mix(text_hash(packed_text_bytes(store, event->category)), event->async_id);
    if (event->flags & ID_IS_LOCAL)
        id = key_mix(id, event->flags & PID_IS_TEXT
                             ? text_hash(packed_text_bytes(store, (uint32_t)event->pid))
                             : (uint64_t)event->pid);
    struct overlaps *all = overlaps_of(import);
    VEC_PUSH(&all->marks,
             (struct async_mark){event, note->ts, id,
                                 event->name ? text_hash(packed_text_bytes(store, event->name)) : 0,
                                 all->marks.count});
}

static int compare_marks(const void *left, const void *right)
{
    const struct async_mark *a = left, *b = right;
    return a->id != b->id   ? COMPARE(a->id, b->id)
           : a->ts != b->ts ? COMPARE(a->ts, b->ts)
                            : COMPARE(a->position, b->position);
}

/* An end closes the latest open begin of its name, or of any if it has none. */
static void pair_up(struct async_mark *first, const struct async_mark *past, struct map *by_name)
{
    struct async_mark *latest = NULL;
    for (struct async_mark *mark = first; mark < past; mark++) {
        struct async_mark *namesake = map_find_object(by_name, mark->name);
        while (namesake && namesake->end)
            namesake = namesake->outer_namesake;
        while (latest && latest->end)
            latest = latest->outer;
        struct async_mark *begin = mark->name ? namesake : latest;
        if (mark->event->phase == 'b') {
            mark->outer = latest;
            mark->outer_namesake = namesake;
            latest = namesake = mark;
        } else if (begin) {
            begin->end = mark;
        }
        *map_slot(by_name, mark->name) = (uintptr_t)namesake;
    }
    for (; first < past; first++)
        map_remove(by_name, first->name);
}

static void number_straddlers(struct async_mark *first, const struct async_mark *past,
                              struct map *numbers)
{
    struct async_mark *outer = NULL;
    for (struct async_mark *mark = first; mark < past; mark++) {
        while (outer && outer->end < mark)
            outer = outer->outer;
        if (mark->end && outer && outer->end->ts < mark->end->ts) {
            uint64_t number = (uint64_t)(mark - first);
            *map_add(numbers, (uintptr_t)mark->event) = number;
            *map_add(numbers, (uintptr_t)mark->end->event) = number;
        } else if (mark->end) {
            mark->outer = outer;
            outer = mark;
        }
    }
}

static COLD void find_overlaps(struct overlaps *all)
{
    struct map by_name = {0};
    VEC_SORT(&all->marks, compare_marks);
    const struct async_mark *last = VEC_LAST(&all->marks);
    for (struct async_mark *first = all->marks.items, *past = first; first <= last; first = past) {
        while (past <= last && past->id == first->id)
            past++;
        pair_up(first, past, &by_name);
        number_straddlers(first, past, &all->numbers);
    }
    map_free(&by_name);
    VEC_FREE(&all->marks);
}

uint64_t json_overlap_number(struct import *import, const struct json_event *event)
{
    struct overlaps *all = overlaps_of(import);
    if (UNLIKELY(all->marks.count))
        find_overlaps(all);
    const uint64_t *number = map_find(&all->numbers, (uintptr_t)event);
    return number ? *number : 0;
}
