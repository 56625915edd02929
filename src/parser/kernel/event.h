/* Kernel events, as the families that import them see them, from binary and text traces alike.
 *
 * A family is a table of handlers, listed in families.h. Handlers run in the merge, in time order,
 * after the event has got its `ftrace_event` row. A worker has decoded the fields, which are read
 * by number:
 *
 *     uint32_t vector = ftrace_u32(event, SoftirqEntryFtraceEvent_vec);
 *
 * A missing field reads as 0, absent or NULL_STRING. */
#pragma once

#include "model/ftrace_rows.h"
#include "model/threads.h"
#include "wire/descriptor.h"

enum {
    FTRACE_FIELDS_MAX = 31,
    /* Events from this number on are described by the trace. A handler for it gets them all. */
    FTRACE_DESCRIBED_EVENT = 65536,
};

struct ftrace_event {
    int64_t ts;
    uint32_t cpu;
    uint32_t pid;      /* The kernel's word for the id of the thread that was running, */
    uint32_t row_utid; /* and that thread, or NO_ID with no row. Handlers use ftrace_thread(). */
    struct ftrace_payload *payload;
    const struct event_store_view *store;
    bool is_text; /* It was a line of a text trace. */
};

typedef void ftrace_callback(struct import *import, const struct ftrace_event *event);

struct ftrace_handler {
    uint32_t event; /* Its field in FtraceEvent. 0 ends a table. */
    ftrace_callback *apply;
    const void *datum; /* For a callback that serves several events: see ftrace_datum(). */
    /* If set, the callback runs at the time in this field, and the row stays at the event's own. */
    uint8_t time_field;
    uint8_t time_clock;  /* The clock_key of that field, or 0 for trace time. */
    bool needs_no_pid;   /* An event without one is given pid 0, not skipped. */
    bool needs_position; /* Its ftrace_detail() is a uint64_t that rises through the file. */
};

/* What all events with one number have in common. */
struct ftrace_kind {
    struct ftrace_handler handler;      /* Only `event` is set if no family imports them. */
    const struct type_descriptor *type; /* Their fields. */
    struct bytes name;
    uint64_t salt; /* Sets its payloads' hashes apart from those of other kinds. */
    uint32_t known_fields, text_fields; /* A bit for each field number. */
    uint8_t cell_count;
    uint8_t detail_size;         /* See ftrace_detail(). */
    uint8_t symbol_field;        /* The field that refers to a kernel symbol, or 0. */
    bool has_row;                /* False if the handler or a twin adds it, or none is wanted. */
    bool is_special;             /* Its payload is not known by its bytes alone, or is not read. */
    struct ftrace_kind *retimed; /* With a time_field: the twin that runs the handler, in both. */
    string_id row_name;          /* The merge's: set once its rows need nothing but a note. */
    string_id *keys;             /* The merge's: its name, then those of its fields by number. */
    const struct text **key_texts; /* The same, for helpers. */
};

union ftrace_cell {
    uint64_t number;
    struct {
        string_id id;    /* Once it has been asked for. */
        uint32_t offset; /* Of its length, in the payload's bytes. */
    } text;
};

/* A value in the event store, which events with equal payloads usually share. After the cells come
 * the kind's detail and a copy of the payload's bytes. */
struct ftrace_payload {
    struct ftrace_fields fields; /* Its hash does not depend on the order in which they came. */
    struct ftrace_kind *kind;
    uint32_t present; /* A bit for each field number. */
    uint32_t size;
    uint32_t text_ref; /* Of a packed text that its first use will intern, if any. */
    /* The handler's, zero at first. It may keep here what follows from the fields alone. */
    uint32_t memo;
    union ftrace_cell cells[]; /* Field 1 first. */
};

/* Room for what a worker adds to the fields of some kinds. */
static inline void *ftrace_detail(struct ftrace_payload *payload)
{
    return payload->cells + payload->kind->cell_count;
}

/* The ftrace_detail() of a kind with a symbol_field, which links to the symbol's packed name, and
 * of `generic`, which links to its packed fields. */
struct linked_value {
    uint32_t ref;         /* 0 if there is none. */
    uint32_t payload_ref; /* By which a helper finds it without the store. */
    string_id address;    /* The merge's: what stands for a symbol that has no name. */
};

static inline struct bytes payload_message(const struct ftrace_payload *payload)
{
    const char *detail = (const char *)(payload->cells + payload->kind->cell_count);
    return (struct bytes){detail + payload->kind->detail_size, payload->size};
}

/* For a field that is present. */
static inline struct bytes payload_text(const struct ftrace_payload *payload, uint32_t field)
{
    struct field text = {.type = WIRE_BYTES};
    struct cursor cursor =
        cursor_over(bytes_after(payload_message(payload), payload->cells[field - 1].text.offset));
    cursor_payload(&cursor, &text);
    return text.bytes;
}

/* The encoded message, for fields that repeat or nest. It lasts to the end of the conversion. */
static inline struct bytes ftrace_message(const struct ftrace_event *event)
{
    return payload_message(event->payload);
}

/* The thread that was running. It is added if it is new. */
static inline uint32_t ftrace_thread(struct import *import, const struct ftrace_event *event)
{
    return LIKELY(event->row_utid != NO_ID) ? event->row_utid : thread_get(import, event->pid);
}

static inline uint32_t ftrace_number(const struct ftrace_event *event)
{
    return event->payload->kind->handler.event;
}

static inline const void *ftrace_datum(const struct ftrace_event *event)
{
    return event->payload->kind->handler.datum;
}

/* False for field 0. In all that follow it, `field` must be one that the event's type declares. */
static inline bool ftrace_has(const struct ftrace_event *event, uint32_t field)
{
    return event->payload->present >> field & 1;
}

static inline uint64_t ftrace_u64(const struct ftrace_event *event, uint32_t field)
{
    return event->payload->cells[field - 1].number;
}

static inline int64_t ftrace_i64(const struct ftrace_event *event, uint32_t field)
{
    return (int64_t)ftrace_u64(event, field);
}

static inline uint32_t ftrace_u32(const struct ftrace_event *event, uint32_t field)
{
    return (uint32_t)ftrace_u64(event, field);
}

static inline int32_t ftrace_i32(const struct ftrace_event *event, uint32_t field)
{
    return (int32_t)ftrace_u64(event, field);
}

/* It lasts to the end of the conversion. */
static inline struct bytes ftrace_text(const struct ftrace_event *event, uint32_t field)
{
    return ftrace_has(event, field) ? payload_text(event->payload, field) : NO_BYTES;
}

static inline string_id ftrace_string(struct import *import, const struct ftrace_event *event,
                                      uint32_t field)
{
    string_id *id = &event->payload->cells[field - 1].text.id;
    if (UNLIKELY(!*id))
        *id = intern(import->db, ftrace_text(event, field));
    return *id;
}

/* The kernel function that the kind's symbol_field refers to. If the trace does not name it, both
 * count that; the first gives NULL_STRING and the second the field's value in hexadecimal. */
string_id ftrace_symbol(struct import *import, const struct ftrace_event *event);
string_id ftrace_symbol_or_address(struct import *import, const struct ftrace_event *event);
