/* Writes a made-up trace to standard output, for benchmarks and examples. */
#include "base/units.h"
#include "generated/wire/packet.h"
#include "support/heaps.h"
#include "support/perf_data.h"
#include "support/shapes.h"
#include "support/synthetic.h"
#include "support/text_encoder.h"

static const char usage[] = "usage: make-trace linux|chrome|strings|json SIZE [reversed]\n"
                            "       make-trace perf|hprof SIZE\n"
                            "       make-trace shape [NAME N]     (without a name, lists them)\n"
                            "       make-trace text < TRACE.txtpb\n";

static bool encode_text(void)
{
    struct buffer text = {0}, trace = {0};
    struct error error;
    char piece[4096];
    for (size_t size; (size = fread(piece, 1, sizeof piece, stdin)) > 0;)
        buffer_append(&text, (struct bytes){piece, size});
    if (!text_encode(&trace, MESSAGE_Trace, buffer_bytes(&text), &error))
        fatal("%s", error.message);
    return fwrite(trace.items, 1, trace.count, stdout) == trace.count;
}

static bool list_shapes(void)
{
    for (const struct shape *shape = shapes; shape->name; shape++)
        puts(shape->name);
    return !ferror(stdout);
}

int main(int argc, char **argv)
{
    static const char *const kinds[] = {[SYNTHETIC_LINUX] = "linux",
                                        [SYNTHETIC_CHROME] = "chrome",
                                        [SYNTHETIC_STRINGS] = "strings",
                                        [SYNTHETIC_JSON] = "json"};
    if (argc == 2 && !strcmp(argv[1], "text"))
        return !encode_text();
    if (argc == 2 && !strcmp(argv[1], "shape"))
        return !list_shapes();
    int64_t n = 0;
    if (argc == 4 && !strcmp(argv[1], "shape") && bytes_to_int(bytes_of(argv[3]), 10, &n))
        return !shape_write(argv[2], (int)n, stdout);
    size_t size = 0;
    if (argc == 3 && !strcmp(argv[1], "perf") && parse_size(argv[2], &size))
        return !perf_write_workload(size, stdout);
    if (argc == 3 && !strcmp(argv[1], "hprof") && parse_size(argv[2], &size))
        return !heap_write_server(size, stdout);
    struct synthetic trace = {.reversed = argc == 4 && !strcmp(argv[3], "reversed")};
    for (size_t i = 0; argc == 3 + trace.reversed && i < COUNT_OF(kinds); i++) {
        trace.shape = (enum synthetic_shape)i;
        if (!strcmp(argv[1], kinds[i]) && parse_size(argv[2], &trace.bytes))
            return !synthetic_write(trace, stdout);
    }
    fputs(usage, stderr);
    return 2;
}
