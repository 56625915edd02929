#include "support/text_trace.h"

#include "generated/wire/packet.h"

struct bytes text_message(uint32_t type, const char *text)
{
    struct buffer message = {0};
    struct error error;
    bool encoded = text_encode(&message, type, bytes_of(text), &error);
    cr_assert(encoded, "%s", error.message);
    return buffer_bytes(&message);
}

struct bytes text_trace(const char *text)
{
    return text_message(MESSAGE_Trace, text);
}

const char *convert_bytes(struct bytes trace)
{
    static int serial;
    struct buffer input = {0}, output = {0};
    buffer_printf(&input, "trace%d.pftrace", ++serial);
    buffer_printf(&output, "trace%d.db", serial);
    write_file(input.items, trace);
    run_ok("tracemill convert %s -o %s --no-sync --quiet", input.items, output.items);
    return output.items;
}

const char *convert_text(const char *text)
{
    return convert_bytes(text_trace(text));
}
