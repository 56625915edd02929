/* The Chrome benchmark and story that the trace was recorded for. */
#include "model/metadata.h"
#include "parser/system/system.h"

void benchmark_metadata_scan(struct import *import, const struct packet *packet)
{
    ChromeBenchmarkMetadata *run =
        PACKET_UNPACK(import, packet->payload, chrome_benchmark_metadata);
    if (!run)
        return;
    metadata_set_if_given(import, "benchmark_name", FIELD_TEXT(run, benchmark_name));
    metadata_set_if_given(import, "benchmark_description", FIELD_TEXT(run, benchmark_description));
    metadata_set_if_given(import, "benchmark_label", FIELD_TEXT(run, label));
    metadata_set_if_given(import, "benchmark_story_name", FIELD_TEXT(run, story_name));
    for (size_t i = 0; i < run->n_story_tags; i++)
        metadata_put_text(import, METADATA_APPEND, BYTES("benchmark_story_tags"),
                          text_or_empty(BYTES_OF_BINARY(run->story_tags[i])));
    if (run->has_benchmark_start_time_us)
        metadata_set_int(import, "benchmark_start_time_us", run->benchmark_start_time_us);
    if (run->has_story_run_time_us)
        metadata_set_int(import, "benchmark_story_run_time_us", run->story_run_time_us);
    if (run->has_story_run_index)
        metadata_set_int(import, "benchmark_story_run_index", run->story_run_index);
    if (run->has_had_failures)
        metadata_set_int(import, "benchmark_had_failures", run->had_failures != 0);
    PACKET_FREE(run);
}
