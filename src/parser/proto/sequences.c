#include "parser/proto/sequences.h"

#include "model/imports.h"
#include "parser/proto/packet.h"
#include "parser/proto/span.h"

IMPORT_STATE(state_of, struct sequences)
DATABASE_STATE(last_serial, uint32_t)

struct sequences *sequences_of(struct import *import)
{
    return state_of(import);
}

size_t proto_sequence_count(struct import *import)
{
    return state_of(import)->in_order.count;
}

const struct sequence *proto_sequence_at(struct import *import, size_t index)
{
    return state_of(import)->in_order.items[index];
}

/* Earlier packets keep the old state. */
static struct sequence_state *change_state(struct sequence *sequence)
{
    struct sequence_state *state = pool_alloc(sizeof *state);
    *state = sequence->state ? *sequence->state : (struct sequence_state){.sequence = sequence};
    sequence->state = state;
    return state;
}

static void start_generation(struct import *import, struct sequence *sequence, bool valid)
{
    struct sequence_state *state = change_state(sequence);
    state->generation = pool_alloc(sizeof *state->generation);
    state->generation->serial = ++*last_serial(import);
    state->defaults = NO_BYTES;
    state->default_clock = 0;
    state->valid = valid;
}

static void lose_state(struct sequence *sequence)
{
    struct sequence_state *state = change_state(sequence);
    state->valid = false;
    state->losses++;
}

static struct sequence *find_or_add(struct import *import, const struct envelope *envelope)
{
    struct sequences *sequences = state_of(import);
    struct sequence *sequence = map_object(&sequences->by_id, envelope->sequence, sizeof *sequence);
    if (!sequence->state) {
        sequence->id = envelope->sequence;
        sequence->serial = ++*last_serial(import);
        sequence->machine_id = import->machine_id;
        start_generation(import, sequence, false);
        VEC_PUSH(&sequences->in_order, sequence);
    } else if (envelope->dropped && envelope->has_sequence) { /* A first packet always says so. */
        sequence->drops++;
        for (size_t bit = 0; bit < LOSS_CAUSE_BITS; bit++)
            sequence->drops_by_cause[bit] += envelope->dropped >> bit & 1;
    }
    if (sequence->gaps_seen != sequences->gaps) {
        sequence->gaps_seen = sequences->gaps;
        lose_state(sequence);
    }
    return sequence;
}

static bool names_its_sequence(struct import *import, const struct envelope *envelope,
                               enum stat_name otherwise)
{
    if (!envelope->has_sequence)
        import_count(import, otherwise);
    return envelope->has_sequence;
}

struct sequence *sequences_advance_slowly(struct import *import, const struct envelope *envelope)
{
    struct sequence *sequence = state_of(import)->last = find_or_add(import, envelope);
    sequence->has_first_packet |= envelope->is_first;
    if (envelope->flags & TracePacket_SEQ_INCREMENTAL_STATE_CLEARED) {
        if (names_its_sequence(import, envelope,
                               STAT_incremental_state_cleared_missing_sequence_id))
            start_generation(import, sequence, true);
    } else if (envelope->dropped &&
               names_its_sequence(import, envelope,
                                  STAT_previous_packet_dropped_missing_sequence_id)) {
        lose_state(sequence);
    }
    if (envelope->defaults.data &&
        names_its_sequence(import, envelope, STAT_trace_packet_defaults_missing_sequence_id)) {
        struct sequence_state *state = change_state(sequence);
        state->defaults = envelope->defaults;
        state->default_clock =
            (uint32_t)proto_find(state->defaults, TracePacketDefaults_timestamp_clock_id).value;
    }
    if (envelope->interned.data &&
        names_its_sequence(import, envelope, STAT_interned_data_missing_sequence_id)) {
        if (!sequence->state->valid)
            import_count(import, STAT_interned_data_skipped_incremental_state_invalid);
        else if (envelope->interned.size)
            VEC_PUSH(&sequence->state->generation->interned, envelope->interned);
    }
    return sequence;
}

static void count_sequence(struct stats *stats, const struct sequence *sequence, int64_t buffer,
                           bool is_first_of_buffer)
{
    const uint32_t *causes =
        sequence->drops_by_cause; /* By the bit of TracePacket.DataLossReason. */
    const struct {
        enum stat_name name;
        int64_t count;
    } losses[] = {
        {STAT_traced_buf_sequence_packet_loss, sequence->drops},
        {STAT_traced_buf_incremental_sequences_dropped,
         sequence->packets_skipped && sequence->packets_skipped == sequence->packets_needing_state},
        {STAT_traced_buf_data_loss_read_gap, causes[1]},
        {STAT_traced_buf_data_loss_chunk_corrupted, causes[2]},
        {STAT_traced_buf_data_loss_orphan_continuation, causes[3]},
        {STAT_traced_buf_data_loss_reassembly_gap, causes[4]},
        {STAT_traced_buf_data_loss_reassembly_broken_chain, causes[5]},
        {STAT_traced_buf_data_loss_overwrite, causes[6]},
        {STAT_traced_buf_data_loss_writer_abort, causes[7]},
        {STAT_traced_buf_data_loss_smb_full, causes[8]},
    };
    for (size_t i = 0; i < COUNT_OF(losses); i++) {
        int64_t *total = stats_at(stats, losses[i].name, buffer);
        *total = (is_first_of_buffer ? 0 : *total) + losses[i].count;
    }
}

static void count_losses(struct import *import, const struct sequence_writer *writers, size_t count,
                         bool is_guest)
{
    struct map buffers_seen = {0};
    for (size_t i = 0; i < count; i++) {
        const struct sequence *sequence =
            map_find_object(&state_of(import)->by_id, writers[i].sequence_id);
        if (sequence && (!is_guest || sequence->drops || sequence->packets_skipped))
            count_sequence(import->stats, sequence, writers[i].buffer,
                           !(*map_slot(&buffers_seen, (uint64_t)writers[i].buffer))++);
    }
    map_free(&buffers_seen);
}

/* Only the host reports, for the sequences of all machines. */
void sequences_count_losses(struct import *import, const struct sequence_writer *writers,
                            size_t count)
{
    const struct imports *imports = import->imports;
    for (size_t i = import->number; i < imports->all.count; i++)
        if (i == import->number || import_owns(import, SCOPE_FILE))
            count_losses(imports->all.items[i], writers, count, i != import->number);
}
