#include "parser/walker.h"

#include "generated/wire/packet.h"
#include "generated/wire/track_event.h"
#include "storage/strings.h"
#include "support/text_trace.h"

#include <inttypes.h>

static const char schema[] =
    "file { package: 't' message_type { name: 'M'"
    "  field { name: 'm' number: 1 type_name: 'M' }"
    "  field { name: 'ms' number: 2 type_name: 'M' label: LABEL_REPEATED }"
    "  field { name: 'ints' number: 3 type: TYPE_SINT32 label: LABEL_REPEATED }"
    "  field { name: 'big' number: 4 type: TYPE_UINT64 }"
    "  field { name: 'on' number: 5 type: TYPE_BOOL }"
    "  field { name: 'data' number: 6 type: TYPE_BYTES }"
    "  field { name: 'bit' number: 7 type_name: 'Bit' }"
    "  field { name: 'bits' number: 8 type: TYPE_INT32 options { 73921: 'Bit' } }"
    "  field { name: 'own_pid' number: 9 type: TYPE_INT32 options { 73922: 1 } }"
    "  field { name: 'owner' number: 10 type: TYPE_INT32 options { 73923: 1 } }"
    "  field { name: 'note' number: 11 type_name: '.perfetto.protos.DebugAnnotation' }"
    "  field { name: 'ratio' number: 12 type: TYPE_FLOAT } }"
    "  enum_type { name: 'Bit' value { name: 'A' number: 1 } value { name: 'C' number: 4 } } }";

static struct strings strings;
static struct descriptor_pool pool;
static struct arg_list args;
static struct walker walker;
static uint32_t test_type;

static uint32_t add_text(void *owner, struct bytes text)
{
    return strings_intern(owner, text);
}

static void set_up(void)
{
    pool_begin(SIZE_MAX, ".");
    cr_assert(descriptor_pool_add_set(&pool, text_message(MESSAGE_FileDescriptorSet, schema)));
    test_type = descriptor_pool_find(&pool, BYTES("t.M"));
    args = (struct arg_list){add_text, &strings};
    walker = (struct walker){.descriptors = &pool, .args = &args};
    walker_start_row(&walker);
}

TestSuite(wire_walker, .init = set_up, .fini = pool_end);

/* Ends the row, and returns its args as "key(flat key)=value". */
static const char *row(void)
{
    static const char *const suffixes[] = {[ARG_INT] = "", [ARG_UINT] = "u", [ARG_BOOL] = "?"};
    struct buffer out = {0};
    VEC_FOR_EACH (arg, &args) {
        buffer_printf(&out, "%s%s", out.count ? " " : "", strings_text(&strings, arg->key).data);
        if (arg->flat_key != arg->key)
            buffer_printf(&out, "(%s)", strings_text(&strings, arg->flat_key).data);
        if (arg->type == ARG_STRING)
            buffer_printf(&out, "='%s'", strings_text(&strings, arg->value).data);
        else if (arg->type == ARG_REAL)
            buffer_printf(&out, "=%g", field_double((struct field){.value = arg->value}));
        else if (arg->type != ARG_NULL)
            buffer_printf(&out, "=%" PRId64 "%s", arg->value, suffixes[arg->type]);
    }
    args.count = 0;
    walker_start_row(&walker);
    return buffer_bytes(&out).data;
}

static const char *walked(const char *text)
{
    cr_expect(walk_message(&walker, test_type, text_message(NO_TYPE, text)));
    return row();
}

Test(wire_walker, gives_each_kind_its_value_type)
{
    cr_expect_str_eq(walked("4: -1 5: 2 6: 'hi' 7: 4 1 { 7: -2 }"),
                     "big=-1u on=1? data='aGk=' bit='C' m.bit='-2'");
    walk_message(&walker, test_type, BYTES("\x65\0\0\0\x3f"));
    cr_expect_str_eq(row(), "ratio=0.5");
}

Test(wire_walker, numbers_repeated_fields_within_each_message)
{
    const char *message = "3: 1 2 { 3: 2 } 3: '\\x04\\x06' 2 { 3: 8 } 2 { }";
    const char *expected = "ints[0](ints)=-1 ms[0].ints[0](ms.ints)=1 ints[1](ints)=2 "
                           "ints[2](ints)=3 ms[1].ints[0](ms.ints)=4 ms[2](ms)";
    cr_expect_str_eq(walked(message), expected);
    cr_expect_str_eq(walked(message), expected);
}

Test(wire_walker, spells_out_masks)
{
    cr_expect_str_eq(walked("8: 15"), "bits[0](bits)='A' bits[1](bits)='C' bits[2](bits)='0xa'");
    cr_expect_str_eq(walked("8: -2147483648"), "bits[0](bits)='0x80000000'");
}

Test(wire_walker, chooses_fields_and_counts_unknown_ones)
{
    struct bytes event = text_message(
        MESSAGE_TrackEvent, "name: 'x' chrome_keyed_service { name: 'a' 99: 1 } 9999: 1 "
                            "chrome_user_event { action: 'b' } resource_bundle { resource_id: 3 }");
    walk_chosen_fields(&walker, MESSAGE_TrackEvent, event, 1U << TrackEvent_chrome_keyed_service);
    cr_expect_str_eq(row(), "chrome_keyed_service.name='a' resource_bundle.resource_id=3u");
    cr_expect_eq(walker.unknown_fields, 2);
}

static enum walk_verdict judge_number(struct walker *hooked, struct field field)
{
    if (field.value == 2)
        walker_add_string(hooked, BYTES("one"));
    return field.value == 2 ? WALK_HANDLED : field.value ? WALK_DEFAULT : WALK_FAILED;
}

static bool add_note(struct walker *hooked, struct bytes note)
{
    uint32_t outer = walker_enter(hooked, proto_find(note, DebugAnnotation_name).bytes);
    walker_enter_index(hooked, (*walker_array_length(hooked))++);
    walker_add(hooked, ARG_BOOL, true);
    walker_leave(hooked, outer);
    return true;
}

static void add_unique_id(struct walker *hooked, struct arg arg, bool is_tid)
{
    args_put(hooked->args, arg.key, arg.flat_key, arg.type, arg.value + (is_tid ? 200 : 100));
}

Test(wire_walker, hooks_take_over_fields_and_types)
{
    walker.hooks = &(struct walker_hooks){
        (struct field_hook[]){{"m.ints", judge_number}, {0}},
        (struct type_hook[]){{MESSAGE_DebugAnnotation, add_note}, {0}}, add_unique_id};
    cr_expect_str_eq(walked("3: 2 1 { 3: 2 3: 4 }"),
                     "ints[0](ints)=1 m.ints[0](m.ints)='one' m.ints[1](m.ints)=2");
    cr_expect_str_eq(walked("1 { 11 { 10: 'n' } 11 { 10: 'n' } }"),
                     "m.n[0](m.n)=1? m.n[1](m.n)=1?");
    cr_expect_str_eq(walked("1 { 11 { 10: 'n' } }"), "m.n[0](m.n)=1?");
    cr_expect_str_eq(walked("9: 5 10: 6"), "own_pid=5 own_upid=105 owner=6 owner_utid=206");
    cr_expect_not(walk_message(&walker, test_type, text_message(NO_TYPE, "5: 1 1 { 3: 0 } 4: 1")));
    cr_expect_str_eq(row(), "on=1?");
}

Test(wire_walker, counts_what_is_nested_too_deeply)
{
    struct bytes message = BYTES("");
    for (int i = 0; i < 2 * WALKER_MAX_DEPTH; i++) {
        struct buffer outer = {0};
        put_bytes_field(&outer, 1, message);
        put_varint_field(&outer, 5, 1);
        message = buffer_bytes(&outer);
    }
    cr_expect(walk_message(&walker, test_type, message));
    cr_expect_eq(args.count, WALKER_MAX_DEPTH);
    cr_expect_eq(walker.too_deep, 1);
}

Test(wire_walker, forgets_keys_to_bound_its_memory)
{
    for (uint32_t i = 0; i < 200000; i++) {
        walker_enter_index(&walker, i);
        walker_start_row(&walker);
    }
    cr_expect_lt(walker.keys.count, 100000);
    cr_expect_str_eq(walked("1 { 5: 1 }"), "m.on=1?");
}
