#include "parser/format.h"

extern const struct trace_format proto_format, damaged_proto_format, fuchsia_format, hprof_format,
    art_method_v2_format, art_method_format, json_format, ninja_format, systrace_format,
    systrace_html_format, ctrace_format, logcat_format, bug_report_format, studio_export_format,
    pprof_format, collapsed_format, gecko_format, cpuprofile_format, heapprofile_format,
    perf_format, perf_script_format, simpleperf_format, symbols_format;

/* The first that recognizes the content reads it. A protobuf trace starts with a line feed, so text
 * formats come after the sure test for one, and before the lenient test. pprof may start in
 * the same way, and collapsed stacks are what no other text format has claimed. */
static const struct trace_format *const formats[] = {
    &fuchsia_format,     &hprof_format,      &art_method_v2_format, &art_method_format,
    &perf_format,        &simpleperf_format, &pprof_format,         &symbols_format,
    &proto_format,       &gecko_format,      &cpuprofile_format,    &heapprofile_format,
    &json_format,        &ninja_format,      &systrace_html_format, &ctrace_format,
    &systrace_format,    &bug_report_format, &logcat_format,        &studio_export_format,
    &perf_script_format, &collapsed_format,  &damaged_proto_format,
};

const struct trace_format *trace_format_of(struct bytes trace)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (formats[i]->recognizes(trace))
            return formats[i];
    return NULL;
}

const struct trace_format *trace_format_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strcmp(formats[i]->name, name) == 0)
            return formats[i];
    return NULL;
}
