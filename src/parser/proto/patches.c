#include "parser/proto/patches.h"

#include "parser/proto/core.pb-c.h"
#include "parser/proto/patch_program.h"
#include "wire/fields.h"
#include "wire/rewrite.h"

struct sequence_ids {
    VEC(uint32_t) ids;
};

struct patchers {
    VEC(struct patcher *) in_order;
};

FILE_STATE(state_of, struct patches)

struct patches *patches_of(struct import *import)
{
    return state_of(import);
}

void patches_scan_provenance(struct import *import, const struct packet *packet)
{
    Core__Provenance *provenance = PACKET_UNPACK(import, packet->payload, core__provenance);
    if (!provenance)
        return;
    for (size_t i = 0; i < provenance->n_buffers; i++)
        for (size_t at = 0; at < provenance->buffers[i]->n_sequences; at++) {
            const Core__Provenance__Sequence *sequence = provenance->buffers[i]->sequences[at];
            struct sequence_ids *written = map_object(&state_of(import)->sequences_by_producer,
                                                      sequence->producer_id, sizeof *written);
            VEC_PUSH(&written->ids, sequence->id);
        }
    PACKET_FREE(provenance);
}

static void assign(struct import *import, struct patcher *patcher, uint32_t producer)
{
    struct patches *patches = state_of(import);
    const struct sequence_ids *written = map_find_object(&patches->sequences_by_producer, producer);
    if (!written || patches->work > import->host->expansion_left) {
        import_count(import, STAT_protovm_registration_error);
        return;
    }
    patches->work += written->ids.count * sizeof(struct patchers);
    VEC_FOR_EACH (id, &written->ids) {
        struct patchers *patchers =
            map_object(&patches->patchers_by_sequence, *id, sizeof *patchers);
        VEC_PUSH(&patchers->in_order, patcher);
    }
}

/* Programs and states stay in the trace. */
void patches_scan_programs(struct import *import, const struct packet *packet)
{
    FOR_EACH_MESSAGE (instance, packet->payload, TracePacket_ProtoVms_instance) {
        struct patcher *patcher = pool_alloc(sizeof *patcher);
        patcher->program = proto_find(instance, TracePacket_ProtoVms_Instance_program).bytes;
        const struct field state = proto_find(instance, TracePacket_ProtoVms_Instance_state);
        if (state.bytes.size)
            tree_set(&patcher->state, state);
        FOR_EACH_NUMBER (producer, instance, TracePacket_ProtoVms_Instance_producer_id)
            assign(import, patcher, (uint32_t)producer);
    }
}

static void append_sender(struct buffer *packet, struct bytes patch)
{
    PROTO_FOR_EACH (field, patch)
        if (field.number == TracePacket_trusted_uid || field.number == TracePacket_trusted_pid ||
            field.number == TracePacket_trusted_packet_sequence_id ||
            field.number == TracePacket_machine_id)
            proto_append_field(packet, &field);
}

bool patches_apply(struct import *import, const struct frame *frame, struct buffer *packet)
{
    struct patches *patches = state_of(import);
    const struct envelope *envelope = &frame->envelope;
    const uint32_t field = envelope->payload_count ? envelope->payloads[0].field : 0;
    if (!envelope->has_sequence || field == TracePacket_trace_provenance ||
        field == TracePacket_protovms)
        return false;
    const struct patchers *patchers =
        map_find_object(&patches->patchers_by_sequence, envelope->sequence);
    const uint64_t work_max = import->host->expansion_left;
    VEC_FOR_EACH (patcher, &patchers->in_order) {
        const enum patch_outcome outcome =
            patcher_run(*patcher, frame->packet, &patches->work, work_max);
        if (outcome == PATCH_DONE) {
            tree_write(&(*patcher)->state, packet, &patches->work);
            append_sender(packet, frame->packet);
            patches->work += packet->count;
            return true;
        }
        if (patches->work > work_max) {
            import_count(import, STAT_tracemill_patches_past_limit);
            break;
        }
        if (outcome == PATCH_ABORTED)
            import_count(import, STAT_protovm_abort);
    }
    return false;
}
