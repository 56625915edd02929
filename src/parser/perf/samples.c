/* Samples. Each event is a session, and has a counter for each CPU that adds up its periods, or
 * the counts that samples read from it. */
#include "model/samples.h"
#include "generated/tables/samples.h"
#include "parser/perf/recording.h"
#include "parser/trace_time.h"

/* A sample's tag is the index of its perf_event. */
#define TAG_OTHER_RECORD UINT32_MAX
#define TAG_END_OF_HIDING (UINT32_MAX - 1)

struct decoded_sample {
    struct perf_stack stack;
    struct bytes counts;
    uint64_t period;
    uint32_t pid, tid, cpu, mode;
};

struct session {
    int64_t id;
    string_id name;
    string_id track_name; /* Empty unless the file gives the name, as in Perfetto. */
};

struct running_total {
    uint32_t track;
    uint64_t value;
};

struct perf_sampler {
    struct perf_recording *recording;
    string_id source, modes[PERF_RECORD_MISC_CPUMODE_MASK + 1];
    VEC(struct session) sessions; /* By event. */
    struct map totals;            /* By event and CPU. */
    struct map last_counts;       /* By id, and by thread where each has a count of its own. */
};

struct sample_range {
    const struct perf_recording *recording;
    struct perf_reader records;
};

static void decode_sample(struct decoder *decoder, const struct perf_recording *recording,
                          const struct perf_record *record)
{
    struct perf_sample sample;
    if (!perf_sample_read(&recording->events, record, &sample)) {
        perf_count_malformed(decoder->import, decoder->stats, record);
        return;
    }
    const struct perf_event *event = &recording->events.all.items[sample.event];
    const unsigned mode = perf_cpu_mode(record);
    stats_add(decoder->stats, STAT_tracemill_perf_samples_untimed,
              !(event->sample_type & PERF_SAMPLE_TIME));
    stats_add(decoder->stats, STAT_tracemill_perf_stacks_not_unwound, sample.is_not_unwound);
    uint32_t ref = 0;
    struct decoded_sample *body = event_store_add_body(decoder->store, sizeof *body, &ref);
    *body = (struct decoded_sample){perf_stack_of(&sample, mode),
                                    sample.counts.rest,
                                    sample.period,
                                    sample.pid,
                                    sample.tid,
                                    sample.cpu,
                                    mode};
    event_store_emit(decoder->store, recording->lane, (int64_t)sample.time, sample.event, ref);
}

static void decode_range(struct decoder *decoder, const void *argument)
{
    const struct sample_range *range = argument;
    struct perf_reader records = range->records;
    for (struct perf_record record; perf_take_record(&records, &record) == RECORD_IS_WHOLE;)
        if (record.type == PERF_RECORD_SAMPLE)
            decode_sample(decoder, range->recording, &record);
}

void perf_samples_add_task(struct perf_sampler *sampler, struct perf_reader records)
{
    struct sample_range *range = pool_alloc(sizeof *range);
    *range = (struct sample_range){sampler->recording, records};
    import_add_task(sampler->recording->import,
                    (struct task){decode_range, range, records.rest.size});
}

static COLD struct running_total *add_total(struct perf_sampler *sampler, size_t event,
                                            uint32_t cpu)
{
    struct import *import = sampler->recording->import;
    const struct session *session = &sampler->sessions.items[event];
    struct running_total *total = map_object(&sampler->totals, event << 32 | cpu, sizeof *total);
    total->track = sample_perf_track(import, session->id, cpu == PERF_NO_CPU ? NULL_CELL : cpu,
                                     session->track_name,
                                     sampler->recording->events.all.items[event].is_timebase);
    return total;
}

static void add_to_counter(struct perf_sampler *sampler, size_t event, uint32_t cpu, uint64_t step)
{
    struct running_total *total = map_find_object(&sampler->totals, event << 32 | cpu);
    if (UNLIKELY(!total))
        total = add_total(sampler, event, cpu);
    total->value += step;
    sample_add_counter(sampler->recording->import, total->track, total->value);
}

/* One track may stand for several of the kernel's counters, so it adds up their steps. */
static void add_counts(struct perf_sampler *sampler, size_t leader,
                       const struct decoded_sample *sample)
{
    const struct perf_events *events = &sampler->recording->events;
    const struct perf_event *own = &events->all.items[leader];
    struct perf_reader counts = {sample->counts, sampler->recording->is_big_endian};
    for (size_t member = leader; counts.rest.size; member++) {
        const struct perf_count count = perf_take_count(own, &counts);
        const struct perf_event *named = perf_event_of_id(events, count.id);
        const size_t event = named ? (size_t)(named - events->all.items) : member;
        if (event >= events->all.count) {
            import_count_corrupt(sampler->recording->import, sampler->recording->import->stats,
                                 sample->counts);
            return;
        }
        const uint64_t counter = count.id ? count.id : key_mix(event, sample->cpu);
        uint64_t *last =
            map_slot(&sampler->last_counts, key_mix(counter, own->is_inherited ? sample->tid : 0));
        const uint64_t step = count.value - (count.value < *last ? 0 : *last);
        *last = count.value;
        add_to_counter(sampler, event, sample->cpu, step);
    }
}

static void apply_sample(struct perf_sampler *sampler, int64_t ts, size_t event,
                         const struct decoded_sample *decoded)
{
    struct perf_recording *recording = sampler->recording;
    struct import *import = recording->import;
    const struct perf_process *process =
        perf_process_sampled(recording, decoded->pid, decoded->mode);
    const string_id mode = sampler->modes[decoded->mode];
    struct sample sample = sample_new(ts, sampler->source);
    sample.session = sampler->sessions.items[event].id;
    sample.event = sampler->sessions.items[event].name;
    sample.period = decoded->period;
    sample.task = sample_thread_task(import, decoded->pid, decoded->tid);
    if (decoded->stack.chain.rest.size ||
        recording->events.all.items[event].sample_type & PERF_SAMPLE_IP)
        sample.callsite =
            perf_callsite(recording, process, sample_task_process(import, sample.task),
                          decoded->mode, &decoded->stack);
    stats_add(import->stats, STAT_perf_samples_cpu_mode_unknown, !mode);
    if (mode || decoded->cpu != PERF_NO_CPU)
        sample.execution =
            sample_execution(import, decoded->cpu == PERF_NO_CPU ? NULL_CELL : decoded->cpu, mode);
    sample_add(import, &sample);
    if (decoded->counts.size)
        add_counts(sampler, event, decoded);
    else
        add_to_counter(sampler, event, decoded->cpu, decoded->period);
}

static COLD void apply_untimed(struct perf_recording *recording, int64_t ts)
{
    VEC_FOR_EACH (record, &recording->untimed)
        perf_processes_apply(recording, ts, *record);
    VEC_FREE(&recording->untimed);
}

static bool is_sample(const struct event_record *event)
{
    return event->tag < TAG_END_OF_HIDING;
}

static void apply(void *context, const struct event_record *event,
                  const struct event_store_view *store)
{
    struct perf_sampler *sampler = context;
    struct perf_recording *recording = sampler->recording;
    const void *body = event_store_body(store, event->ref);
    if (UNLIKELY(recording->untimed.count))
        apply_untimed(recording, event->ts);
    if (LIKELY(is_sample(event))) {
        apply_sample(sampler, event->ts, event->tag, body);
    } else if (event->tag == TAG_OTHER_RECORD) {
        perf_processes_apply(recording, event->ts, *(const struct perf_record *)body);
    } else {
        recording->hides_untimed = false;
        recording->kernel_version = ++recording->last_version;
    }
}

static void foresee(void *context, const struct event_record *event,
                    const struct event_store_view *store)
{
    const struct perf_sampler *sampler = context;
    const struct decoded_sample *sample = event_store_body(store, event->ref);
    if (is_sample(event))
        perf_callsite_foresee(sampler->recording, sample->pid, &sample->stack);
}

static void emit(struct perf_recording *recording, uint64_t time, uint32_t tag,
                 const struct perf_record *record)
{
    trace_time_choose(recording->import, recording->events.all.items->clock);
    event_store_emit_body(recording->import->store, recording->lane, (int64_t)time, tag, record,
                          sizeof *record);
}

void perf_samples_interleave(struct perf_recording *recording, const struct perf_record *record,
                             uint64_t time)
{
    if (time)
        emit(recording, time, TAG_OTHER_RECORD, record);
    else
        VEC_PUSH(&recording->untimed, *record);
}

void perf_samples_hide_untimed(struct perf_recording *recording, uint64_t until)
{
    recording->hides_untimed = true;
    emit(recording, until, TAG_END_OF_HIDING, &(struct perf_record){0});
}

struct perf_sampler *perf_samples_begin(struct perf_recording *recording)
{
    static const char *const modes[] = {
        [PERF_RECORD_MISC_KERNEL] = "kernel",
        [PERF_RECORD_MISC_USER] = "user",
        [PERF_RECORD_MISC_HYPERVISOR] = "hypervisor",
        [PERF_RECORD_MISC_GUEST_KERNEL] = "guest_kernel",
        [PERF_RECORD_MISC_GUEST_USER] = "guest_user",
    };
    struct import *import = recording->import;
    struct perf_sampler *sampler = pool_alloc(sizeof *sampler);
    sampler->recording = recording;
    sampler->source = intern_c(import->db, "linux.perf");
    for (size_t mode = 0; mode < COUNT_OF(modes); mode++)
        sampler->modes[mode] = intern_c(import->db, modes[mode]);
    recording->lane =
        sorter_add_lane(import->sorter, (struct lane_spec){apply, sampler, .foresee = foresee});
    return sampler;
}

void perf_samples_describe(struct perf_sampler *sampler)
{
    const struct perf_recording *recording = sampler->recording;
    struct import *import = recording->import;
    const string_id command =
        intern(import->db, (struct bytes){recording->command.items, recording->command.count});
    struct buffer name = {0};
    VEC_FOR_EACH (event, &recording->events.all) {
        name.count = 0;
        const bool is_given = perf_event_append_name(&recording->events, event, &name);
        const struct session session = {
            sample_session_add(import, sampler->source), intern(import->db, buffer_bytes(&name)),
            intern(import->db, is_given ? buffer_bytes(&name) : BYTES(""))};
        sample_session_set_unit(import, session.id, intern_c(import->db, perf_event_unit(event)));
        sample_session_row_at(import->db, session.id)->cmdline = command;
        VEC_PUSH(&sampler->sessions, session);
    }
    VEC_FREE(&name);
}
