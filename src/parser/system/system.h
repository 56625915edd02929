/* The packets that describe the machine, its processes and the recording: their handlers, which
 * families.c registers, and what those share. */
#pragma once

#include "parser/proto/field_values.h"
#include "parser/proto/packet.h"
#include "parser/system/polls.pb-c.h"
#include "parser/system/system.pb-c.h"

packet_handler benchmark_metadata_scan;
packet_handler cpu_info_scan;
packet_handler generic_cpu_frequency_apply;
packet_handler generic_gpu_frequency_apply;
packet_handler generic_process_tree_apply;
packet_handler generic_task_rename_apply;
packet_handler generic_task_state_apply;
packet_handler gpu_info_scan;
packet_handler interrupt_info_scan;
packet_handler journald_apply;
packet_handler metatrace_apply;
packet_handler other_session_apply;
packet_handler process_stats_apply;
packet_handler process_tree_apply;
packet_handler service_event_scan;
packet_handler sys_stats_apply;
packet_handler system_info_scan;
packet_handler trace_attributes_scan;
packet_handler trace_config_scan;
packet_handler trace_stats_scan;
packet_handler trace_uuid_scan;
packet_handler trigger_apply;
packet_handler ui_state_scan;

/* As system_info gave them, or else what they nearly always are. */
uint32_t system_page_size(struct import *import);
int64_t system_ticks_per_second(struct import *import);

void disk_stats_add(struct import *import, int64_t ts, const SysStats__Disk *now);

/* The time that threads spent at each CPU frequency: the frequencies, then each thread. */
void time_in_state_set_cpus(struct import *import, const CpuInfo *info);
void time_in_state_add(struct import *import, int64_t ts, uint32_t pid,
                       const ProcessStats__Thread *thread);

/* A row of `metadata`, if the text is not absent. */
void metadata_set_if_given(struct import *import, const char *name, struct bytes text);
