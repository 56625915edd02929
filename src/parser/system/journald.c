/* Messages of systemd's journal. */
#include "model/logs.h"
#include "model/threads.h"
#include "parser/system/system.h"
#include "storage/arg_sets.h"

static void add_if_given(struct arg_list *args, const char *key, struct bytes text)
{
    if (text.data)
        args_add_string(args, key, text);
}

static void add_message(struct import *import, int64_t ts, const JournaldEvent *event)
{
    struct database *db = import->db;
    uint32_t utid =
        event->pid
            ? thread_get_in_process(import, event->has_tid ? event->tid : event->pid, event->pid)
            : NO_ID;
    struct logs_row *row = log_add(import, ts, utid, intern_c(db, "systemd_journald"));
    row->prio = event->prio;
    row->tag = FIELD_STRING(db, event, tag);
    row->msg = FIELD_STRING(db, event, message);

    struct arg_list args = args_new(db);
    if (event->has_uid)
        args_add(&args, "uid", ARG_INT, event->uid);
    add_if_given(&args, "comm", FIELD_TEXT(event, comm));
    add_if_given(&args, "systemd_unit", FIELD_TEXT(event, systemd_unit));
    add_if_given(&args, "hostname", FIELD_TEXT(event, hostname));
    add_if_given(&args, "transport", FIELD_TEXT(event, transport));
    row->arg_set_id = args_commit(db, &args);
    VEC_FREE(&args);
}

void journald_apply(struct import *import, const struct packet *packet)
{
    JournaldEvent *event = PACKET_UNPACK(import, packet->payload, journald_event);
    if (!event)
        return;
    if (event->has_num_failed)
        stats_set(import->stats, STAT_systemd_journal_num_failed, event->num_failed);
    if (event->has_num_total)
        stats_set(import->stats, STAT_systemd_journal_num_total, event->num_total);
    if (!event->has_num_failed && !event->has_num_total)
        add_message(import, packet->ts, event);
    PACKET_FREE(event);
}
