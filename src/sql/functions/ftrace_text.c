/* to_ftrace(id): a row of ftrace_event as a line of a text trace.
 *
 *     <idle>-0     (-----) [001] .... 12.345678: sched_waking: comm=app pid=7 prio=120 */
#include "base/linux.h"
#include "sql/functions/function.h"
#include "sql/statement.h"

/* Most events list their fields as " key=value". These have a text of their own, in which
 * {key} is a field's value, {=key} is " key=value" and {label=key} is " label=value". Each gives
 * nothing if the event lacks the field, and may end in a colon and a letter of append_styled(). */
static const struct {
    const char *event, *text;
} formats[] = {
    {"binder_transaction",
     " transaction={debug_id:u} dest_node={target_node:u} dest_proc={to_proc} "
     "dest_thread={to_thread} reply={reply} flags=0x{flags:x} code=0x{code:x}"},
    {"binder_transaction_alloc_buf", " transaction={debug_id:u}{=data_size}{=offsets_size}"},
    {"binder_transaction_received", " transaction={debug_id:u}"},
    {"cgroup_attach_task",
     "{=dst_root}{=dst_id}{cgroup=cname}{=dst_level}{=dst_path}{=pid}{=comm}"},
    {"clk_set_rate", " {name} {rate}"},
    {"clock_disable", "{name}{=state}{=cpu_id}"},
    {"clock_enable", "{name}{=state}{=cpu_id}"},
    {"clock_set_rate", " {name}{=state}{=cpu_id}"},
    {"dpu_tracing_mark_write", "{type:c}|{pid}|{name}|{value}"},
    {"g2d_tracing_mark_write", "{type:c}|{pid}|{name}|{value}"},
    {"hrtimer_expire_entry", "{=function:x}"},
    {"i2c_read", " i2c-{adapter_nr} #{msg_nr}{a=addr:a}{f=flags:f}{l=len}"},
    {"i2c_reply", " i2c-{adapter_nr} #{msg_nr}{a=addr:a}{f=flags:f}{l=len}{buf:d}"},
    {"i2c_result", " i2c-{adapter_nr}{n=nr_msgs}{=ret}"},
    {"i2c_write", " i2c-{adapter_nr} #{msg_nr}{a=addr:a}{f=flags:f}{l=len}{buf:d}"},
    {"irq_handler_entry", "{=irq}{=name}"},
    {"irq_handler_exit", "{=irq} ret={ret:h}"},
    {"mm_filemap_add_to_page_cache",
     " dev {s_dev:v} ino {i_ino:x} page=0000000000000000 pfn={pfn} ofs={index:p}"},
    {"panel_write_generic", "{type:c}|{pid}|{name}|{value}"},
    {"print", " {buf:l}"},
    {"samsung_tracing_mark_write", "{trace_type:c}|{pid}|{trace_name}|{value}"},
    {"sched_blocked_reason", "{=pid}{iowait=io_wait}{=caller:x}"},
    {"sched_switch", "{=prev_comm}{=prev_pid}{=prev_prio}{=prev_state:s} ==>"
                     "{=next_comm}{=next_pid}{=next_prio}"},
    {"sched_wakeup", "{=comm}{=pid}{=prio}{=target_cpu:3}"},
    {"softirq_entry", "{=vec} [action={vec:q}]"},
    {"softirq_exit", "{=vec} [action={vec:q}]"},
    {"tracing_mark_write", "{trace_begin:b}|{pid}|{trace_name}"},
    {"workqueue_activate_work", " work struct {work:x}"},
    {"workqueue_execute_end", " work struct {work:x}"},
    {"workqueue_execute_start", " work struct {work:x}: function {function:x}"},
    {"workqueue_queue_work", " work struct={work:x}{=function:x}{=workqueue:x}{req_cpu}{cpu}"},
};

/* The columns of EVENT and of FIELDS. */
enum { TS, NAME, CPU, ARG_SET, THREAD, TID, PID };
enum { KEY, INTEGER, TEXT, PLAIN };

#define EVENT                                                                                   \
    "SELECT e.ts, e.name, e.cpu % 4096, e.arg_set_id, replace(t.name, '-', '_'), t.tid, p.pid " \
    "FROM (SELECT 1) LEFT JOIN main.ftrace_event e ON e.id = ? "                                \
    "LEFT JOIN main.thread t ON t.id = e.utid LEFT JOIN main.process p ON p.id = t.upid"

#define FIELDS                                                                                   \
    "SELECT key, int_value, string_value, CASE value_type"                                       \
    "  WHEN 'uint' THEN format('%llu', int_value) WHEN 'pointer' THEN format('%llu', int_value)" \
    "  WHEN 'real' THEN format('%.16g', real_value) ELSE ifnull(display_value, '[NULL]') END "   \
    "FROM main.args WHERE arg_set_id = ?1 AND (?2 IS NULL OR key = ?2) ORDER BY id"

/* Perfetto reads these bits as Linux 4.4 meant them, whichever kernel was traced. */
static void append_state(sqlite3_str *out, uint16_t bits)
{
    char name[LINUX_STATE_NAME_SIZE];
    linux_state_name(NO_BYTES, bits, name);
    if (name[0] == 'R' || !name[1])
        sqlite3_str_appendall(out, name);
    else
        sqlite3_str_appendf(out, "%c|%c", name[0], name[1]);
}

static void append_dump(sqlite3_str *out, struct bytes data)
{
    sqlite3_str_appendall(out, " [");
    for (size_t i = 0; i < MIN(data.size, 64); i++)
        sqlite3_str_appendf(out, "%s%02x", i ? "-" : "", (unsigned char)data.data[i]);
    sqlite3_str_appendall(out, "]");
}

static void append_styled(sqlite3_str *out, int style, sqlite3_stmt *field)
{
    unsigned long long number = (unsigned long long)sqlite3_column_int64(field, INTEGER);
    struct bytes text = column_bytes(field, TEXT);
    if (text.data && style == 'd')
        append_dump(out, text);
    else if (text.data) /* A line loses its end. */
        text_append(
            out, bytes_head(text, text.size - (style == 'l' && bytes_end_with(text, BYTES("\n")))));
    else if (style == 's')
        append_state(out, (uint16_t)number);
    else if (style == 'x' || style == 'a' || style == 'f') /* Any, an I2C address, I2C flags. */
        sqlite3_str_appendf(out, "%0*llx", style == 'a' ? 3 : style == 'f' ? 4 : 1, number);
    else if (style == 'g') /* The meaning of allocation flags changes between kernels. */
        sqlite3_str_appendf(out, "0x%llx", number);
    else if (style == '3')
        sqlite3_str_appendf(out, "%03lld", (long long)number);
    else if (style == 'u')
        sqlite3_str_appendf(out, "%u", (unsigned)number);
    else if (style == 'p') /* Pages as bytes. */
        sqlite3_str_appendf(out, "%llu", number << 12);
    else if (style == 'v') /* A device. */
        sqlite3_str_appendf(out, "%llu:%llu", number >> 20, number & 0xfffff);
    else if (style == 'c')
        sqlite3_str_appendchar(out, 1, (char)number);
    else if (style == 'b')
        sqlite3_str_appendall(out, number ? "B" : "E");
    else if (style == 'h')
        sqlite3_str_appendall(out, number ? "handled" : "unhandled");
    else if (style == 'q' && number < LINUX_SOFTIRQ_COUNT)
        sqlite3_str_appendall(out, linux_softirq_names[number]);
    else
        text_append(out, column_bytes(field, PLAIN));
}

static int append_placeholder(sqlite3_str *out, struct bytes rest, sqlite3_stmt *field)
{
    struct bytes key = bytes_split(&rest, ':'), label = NO_BYTES;
    if (memchr(key.data, '=', key.size))
        label = bytes_split(&key, '=');
    cell_bind(field, 2, cell_bytes(key));
    if (statement_next(field)) {
        if (label.data)
            sqlite3_str_appendf(out, " %.*s=", BYTES_FORMAT(label.size ? label : key));
        append_styled(out, rest.size ? rest.data[0] : 0, field);
    }
    return sqlite3_reset(field);
}

static int append_fields(sqlite3_str *out, sqlite3_stmt *field, sqlite3_stmt *event)
{
    struct bytes rest = NO_BYTES;
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (bytes_equal(column_bytes(event, NAME), bytes_of(formats[i].event)))
            rest = bytes_of(formats[i].text);
    sqlite3_bind_value(field, 1, sqlite3_column_value(event, ARG_SET));
    sqlite3_bind_null(field, 2);
    bool any = statement_next(field);
    for (bool more = any && !rest.data; more; more = statement_next(field)) {
        sqlite3_str_appendf(out, " %s=", column_text(field, KEY));
        append_styled(out, bytes_equal(column_bytes(field, KEY), BYTES("gfp_flags")) ? 'g' : 0,
                      field);
    }
    int code = sqlite3_reset(field);
    while (any && rest.data && code == SQLITE_OK) {
        text_append(out, bytes_split(&rest, '{'));
        if (rest.data)
            code = append_placeholder(out, bytes_split(&rest, '}'), field);
    }
    return code;
}

static void append_heading(sqlite3_str *out, sqlite3_stmt *event)
{
    long long ts = sqlite3_column_int64(event, TS), tid = sqlite3_column_int64(event, TID),
              pid = sqlite3_column_int64(event, PID);
    const char *thread = column_text(event, THREAD), *name = column_text(event, NAME);
    sqlite3_str_appendf(out, "%16s-%-5lld ",
                        tid == 0            ? "<idle>"
                        : thread && *thread ? thread
                                            : "<unknown>",
                        tid);
    if (pid)
        sqlite3_str_appendf(out, "(%5lld)", pid);
    else
        sqlite3_str_appendall(out, "(-----)");
    bool is_mark = !strcmp(name, "print") || !strcmp(name, "g2d_tracing_mark_write") ||
                   !strcmp(name, "dpu_tracing_mark_write");
    sqlite3_str_appendf(out, " [%03d] .... %lld.%06lld: %s:", sqlite3_column_int(event, CPU),
                        ts / 1000000000, ts / 1000 % 1000000,
                        is_mark ? "tracing_mark_write" : name);
}

static void to_ftrace(const struct call *call)
{
    sqlite3_stmt *event = call_query(call, EVENT);
    if (!event)
        return;
    if (call_type(call, 0) == SQLITE_INTEGER && column_text(event, NAME)) {
        sqlite3_stmt *field = connection_statement(call->connection, FIELDS);
        sqlite3_str *line = call_new_text(call);
        append_heading(line, event);
        int code = field ? append_fields(line, field, event) : SQLITE_ERROR;
        call_return_text(call, line);
        if (code != SQLITE_OK)
            call_fail_with(call, code);
    } else {
        call_fail(call, "takes the id of a row of ftrace_event");
    }
    sqlite3_reset(event);
}

const struct scalar_function ftrace_functions[] = {
    {"to_ftrace", "?", to_ftrace},
    {0},
};
