/* Storage devices: block requests, and the commands and clock of a UFS host. */
#include "parser/kernel/families.h"

/* It holds slices, but Perfetto lists it among the counter tracks. */
static const struct track_kind block_kind = {"block_io", TRACK_OF_COUNTERS,
                                             .dimensions = {{"block_device"}}};
static const struct track_kind ufs_count_kind = {"ufs_command_count", TRACK_OF_COUNTERS,
                                                 .name = "io.ufs.command.count"};
static const struct track_kind ufs_tag_kind = {"ufs_command_tag", TRACK_OF_SLICES,
                                               .dimensions = {{"ufs_tag"}}};
static const struct track_kind ufs_clock_kind = {
    "ufs_clkgating", TRACK_OF_COUNTERS, .name = "io.ufs.clkgating (OFF:0/REQ_OFF/REQ_ON/ON:3)"};

enum { UFS_COMMAND_COMPLETE = 1 };

static const struct value_name scsi_commands[] = {
    {0x00, "TEST UNIT READY"},
    {0x03, "REQUEST SENSE"},
    {0x04, "FORMAT UNIT"},
    {0x08, "READ (6)"},
    {0x0a, "WRITE (6)"},
    {0x12, "INQUIRY"},
    {0x1b, "START STOP UNIT"},
    {0x1d, "SEND DIAGNOSTIC"},
    {0x25, "READ CAPACITY (10)"},
    {0x28, "READ (10)"},
    {0x2a, "WRITE (10)"},
    {0x2f, "VERIFY"},
    {0x34, "PRE-FETCH (10)"},
    {0x35, "SYNCHRONIZE CACHE (10)"},
    {0x3b, "WRITE BUFFER"},
    {0x3c, "READ BUFFER"},
    {0x42, "UNMAP"},
    {0x55, "MODE SELECT (10)"},
    {0x5a, "MODE SENSE (10)"},
    {0x88, "READ (16)"},
    {0x8a, "WRITE (16)"},
    {0x90, "PRE-FETCH (16)"},
    {0x91, "SYNCHRONIZE CACHE (16)"},
    {0x9e, "READ CAPACITY (16)"},
    {0xa0, "REPORT LUNS"},
    {0xa2, "SECURITY PROTOCOL IN"},
    {0xb5, "SECURITY PROTOCOL OUT"},
    {OTHERWISE, "UNDEFINED"},
};

/* The doorbell has a bit for each. Hosts that leave it empty show only whether this one is done. */
static int64_t commands_in_flight(struct import *import, const struct ftrace_event *event)
{
    (void)import;
    const uint32_t doorbell = ftrace_u32(event, UfshcdCommandFtraceEvent_doorbell);
    return doorbell ? __builtin_popcount(doorbell)
                    : ftrace_u32(event, UfshcdCommandFtraceEvent_str_t) != UFS_COMMAND_COMPLETE;
}

static int64_t tag_name(struct import *import, const struct ftrace_event *event)
{
    return intern_printf(import->db, "io.ufs.command.tag[%03u]",
                         ftrace_u32(event, UfshcdCommandFtraceEvent_tag));
}

static int64_t command_name(struct import *import, const struct ftrace_event *event)
{
    const char *const name =
        name_of_value(scsi_commands, ftrace_u32(event, UfshcdCommandFtraceEvent_opcode));
    const uint32_t group = ftrace_u32(event, UfshcdCommandFtraceEvent_group_id);
    return group ? intern_printf(import->db, "%s (GID=0x%x)", name, group)
                 : static_text(import, name);
}

/* Reorders the kernel's states (off, on, turning off, turning on) to rise from off to on. */
static int64_t clock_level(struct import *import, const struct ftrace_event *event)
{
    (void)import;
    static const int levels[] = {0, 3, 1, 2};
    const uint32_t state = ftrace_u32(event, UfshcdClkGatingFtraceEvent_state);
    return state < COUNT_OF(levels) ? levels[state] : 0;
}

const struct ftrace_handler block_handlers[] = {
    RULES(block_io_start, {BEGIN, &block_kind, .on = {FIELD(dev)}, .name = TEXT("block_io"),
                           .args = ARGS(SAME(sector, ARG_UINT))}),
    RULES(block_io_done, {END, &block_kind, .on = {FIELD(dev)}, .name = TEXT("block_io"),
                          .args = ARGS(SAME(sector, ARG_UINT))}),
    RULES(ufshcd_command, {SAMPLE, &ufs_count_kind, .value = CALL(commands_in_flight)},
          {BEGIN, &ufs_tag_kind, .on = {FIELD(tag)}, .track_name = CALL(tag_name),
           .name = CALL(command_name), .when = {IF_ZERO, FIELD(str_t)}},
          {END, &ufs_tag_kind, .on = {FIELD(tag)}, .track_name = CALL(tag_name),
           .when = {IF_NONZERO, FIELD(str_t)}}),
    RULES(ufshcd_clk_gating, {SAMPLE, &ufs_clock_kind, .value = CALL(clock_level)}),
    {0},
};
