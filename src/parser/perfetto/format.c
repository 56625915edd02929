/* Perfetto's own format: the scan of parser/proto, with every importer that reads its packets. */
#include "parser/format.h"
#include "parser/proto/families.h"
#include "parser/proto/scan.h"
#include "tokenizer/frames.h"

#define AREAS(X) \
    X(core) X(system) X(ftrace) X(track_event) X(android) X(graphics) X(winscope) X(profiles)

#define X(area) extern const struct packet_family area##_families[];
AREAS(X)
#undef X

__attribute__((constructor)) static void register_families(void)
{
#define X(area) families_register(area##_families);
    AREAS(X)
#undef X
}

/* What the symbolizer writes, to be read together with a profile. */
static bool starts_with_symbols(struct bytes trace)
{
    struct field packet, first;
    struct cursor packets = cursor_over(trace);
    if (!cursor_next(&packets, &packet) || packet.type != WIRE_BYTES)
        return false;
    struct cursor fields = cursor_over(packet.bytes);
    return cursor_next(&fields, &first) && first.number == TracePacket_module_symbols &&
           frames_start_here(trace);
}

const struct trace_format proto_format = {"proto", frames_start_here, proto_scan};
const struct trace_format damaged_proto_format = {"proto", frames_start_nearby, proto_scan};
const struct trace_format symbols_format = {"symbols", starts_with_symbols, proto_scan,
                                            FILE_PROFILE};
