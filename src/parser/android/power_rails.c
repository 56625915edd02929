/* The energy that each power rail has delivered.
 * A sample costs one look-up and one sorted event. */
#include "base/time_units.h"
#include "model/counters.h"
#include "parser/android/android.h"
#include "storage/arg_sets.h"

enum { RAIL_INDEX_MAX = 256 };

static const struct track_kind rail_kind = {"power_rails",
                                            TRACK_OF_COUNTERS,
                                            {{"name", DIMENSION_TEXT}, {"session_uuid"}},
                                            .name = "power.{0}_uws"};

/* What the rails of Pixel phones feed, by how their names end. */
static const struct {
    const char *suffix, *subsystem;
} known_rails[] = {
    {"M_DISP", "ldo.main.a.display"},
    {"M_LLDO1", "ldo.main.a"},
    {"M_LLDO2", "ldo.main.b"},
    {"M_VDD_CPUCL0", "cpu.little"},
    {"M_VDD_CPUCL0_M", "cpu.little.mem"},
    {"M_VDD_CPUCL1", "cpu.mid"},
    {"M_VDD_CPUCL1_M", "cpu.mid.mem"},
    {"M_VDD_CPUCL2", "cpu.big"},
    {"M_VDD_INT", "system.fabric"},
    {"M_VDD_MIF", "memory.interface"},
    {"M_VDD_TPU", "tpu"},
    {"S_GNSS_CORE", "gps"},
    {"S_LLDO1", "ldo.sub"},
    {"S_PLL_MIPI_UFS", "ufs"},
    {"S_UDFPS", "udfps"},
    {"S_VDD2H_MEM", "ddr.c"},
    {"S_VDD2L", "ddr.b"},
    {"S_VDD2L_MEM", "ddr.b"},
    {"S_VDDQ_MEM", "ddr.a"},
    {"S_VDD_AOC", "aoc.logic"},
    {"S_VDD_AOC_RET", "aoc.memory"},
    {"S_VDD_CAM", "multimedia"},
    {"S_VDD_G3D", "gpu"},
    {"S_VDD_G3D_L2", "gpu.l2"},
    {"VSYS_PWR_CAMERA", "camera"},
    {"VSYS_PWR_DISP", "display"},
    {"VSYS_PWR_DISPLAY", "display"},
    {"VSYS_PWR_MMWAVE", "mmwave"},
    {"VSYS_PWR_MODEM", "modem"},
    {"VSYS_PWR_RFFE", "radio.frontend"},
    {"VSYS_PWR_WLAN_BT", "wifi.bt"},
};

/* What the samples of one packet share. */
struct rail_poll {
    uint64_t session;
    int64_t ts;
    uint32_t args_memo;
};

struct rail_sample {
    struct rail_poll *poll;
    uint32_t index;
    uint64_t energy;
};

IMPORT_STATE(tracks_by_rail, struct map)

static void describe(struct import *import, uint32_t track, struct bytes name,
                     struct bytes subsystem)
{
    for (size_t i = 0; i < COUNT_OF(known_rails); i++)
        if (bytes_end_with(name, bytes_of(known_rails[i].suffix)))
            track_row_at(import->db, track)->name =
                intern_printf(import->db, "power.rails.%s", known_rails[i].subsystem);
    struct arg_list args = args_new(import->db);
    args_add_string(&args, "raw_name", name);
    args_add_string(&args, "subsystem_name", subsystem);
    track_set_args(import, track, &args);
    VEC_FREE(&args);
}

static void add_rail(struct import *import, uint64_t session, const PowerRails__Rail *rail)
{
    if (rail->index > RAIL_INDEX_MAX)
        return;
    struct bytes name = FIELD_TEXT(rail, name);
    uint32_t track =
        track_get(import, &rail_kind, DIMENSIONS(intern(import->db, name), (uint32_t)session));
    if (track_needs_details(import, track))
        describe(import, track, name, FIELD_TEXT(rail, subsystem));
    *map_slot(tracks_by_rail(import), key_mix(session, rail->index)) = track;
}

static int64_t args_of_poll(struct database *db, struct rail_poll *poll)
{
    if (!arg_set_memo_is_valid(db, poll->args_memo)) {
        string_id key = intern_c(db, "packet_ts");
        poll->args_memo =
            arg_set_to_memo(arg_set_store(db, &(struct arg){key, key, ARG_UINT, poll->ts}, 1));
    }
    return arg_set_from_memo(poll->args_memo);
}

static void add_sample(struct import *import, const struct packet *part)
{
    const struct rail_sample *sample = (const struct rail_sample *)(uintptr_t)part->extra;
    const uint64_t *track =
        map_find(tracks_by_rail(import), key_mix(sample->poll->session, sample->index));
    if (!track) {
        import_count(import, STAT_power_rail_unknown_index);
        return;
    }
    int64_t id = counter_add(import, part->ts, (uint32_t)*track, (double)sample->energy);
    counter_set_args(import, id, args_of_poll(import->db, sample->poll));
}

static void schedule_sample(struct import *import, const struct packet *packet,
                            struct rail_poll *poll, const PowerRails__Reading *reading)
{
    int64_t ts =
        reading->has_timestamp_ms ? (int64_t)(reading->timestamp_ms * NS_PER_MS) : packet->ts;
    if (reading->has_timestamp_ms && !packet_convert_time(import, packet, CLOCK_KEY_BOOTTIME, &ts))
        return;
    struct rail_sample *sample = pool_alloc(sizeof *sample);
    *sample = (struct rail_sample){poll, reading->index, reading->energy};
    packet_schedule_part(import, packet, ts, NO_BYTES, (uintptr_t)sample, add_sample);
}

void power_rails_scan(struct import *import, const struct packet *packet)
{
    PowerRails *power = PACKET_UNPACK(import, packet->payload, power_rails);
    if (!power)
        return;
    struct rail_poll *poll = pool_alloc(sizeof *poll);
    *poll = (struct rail_poll){power->session_uuid, packet->ts};
    for (size_t i = 0; i < power->n_rails; i++)
        add_rail(import, poll->session, power->rails[i]);
    for (size_t i = 0; i < power->n_readings; i++)
        schedule_sample(import, packet, poll, power->readings[i]);
    if (!power->n_readings)
        import_count(import, STAT_power_rail_empty_packet);
    PACKET_FREE(power);
}
