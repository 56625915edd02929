#include "generated/wire/ftrace.h"
#include "generated/wire/packet.h"
#include "generated/wire/track_event.h"
#include "support/text_trace.h"
#include "wire/descriptor_pool.h"

static const char game_schema[] =
    "file { package: 'game'"
    "  extension { name: 'player' number: 9900 extendee: '.perfetto.protos.TrackEvent'"
    "              type: TYPE_MESSAGE type_name: 'Player' }"
    "  message_type { name: 'Player'"
    "    field { name: 'mood' number: 1 type_name: 'Mood' label: LABEL_REPEATED }"
    "    field { name: 'pid' number: 2 type: TYPE_INT32 options { 73922: 1 } }"
    "    enum_type { name: 'Mood' value { name: 'GLUM' number: -1 } } } }";

static bool add_set(struct descriptor_pool *pool, const char *text)
{
    return descriptor_pool_add_set(pool, text_message(MESSAGE_FileDescriptorSet, text));
}

static const struct field_descriptor *field_of(const struct descriptor_pool *pool, uint32_t type,
                                               uint32_t number)
{
    return descriptor_field(descriptor_pool_type(pool, type), number);
}

static void begin_pool(void)
{
    pool_begin(SIZE_MAX, ".");
}

TestSuite(wire_descriptor, .init = begin_pool, .fini = pool_end);

Test(wire_descriptor, finds_every_builtin_type_and_field)
{
    const struct descriptor_pool pool = {0};
    size_t wrong = 0;
    for (uint32_t id = 1; id < builtin_type_count; id++) {
        const struct type_descriptor *type = builtin_type(id);
        wrong += descriptor_pool_find(&pool, type->name) != id;
        for (uint32_t i = 0; i < type->field_count; i++)
            wrong +=
                descriptor_field(type, type->fields[i].number)->number != type->fields[i].number;
        wrong += descriptor_field(type, 123456789) != NULL;
    }
    cr_expect_eq(wrong, 0);
    cr_expect_eq(field_of(&pool, MESSAGE_FtraceEvent, 4)->type, MESSAGE_SchedSwitchFtraceEvent);
    cr_expect_str_eq(descriptor_enum_name(builtin_type(ENUM_TrackEvent_Type), 3).data,
                     "TYPE_INSTANT");
    cr_expect_eq(descriptor_pool_find(&pool, BYTES(".perfetto.protos.Track")), NO_TYPE);
}

Test(wire_descriptor, a_trace_extends_only_its_own_pool)
{
    struct descriptor_pool pool = {0};
    cr_assert(add_set(&pool, game_schema));
    const struct field_descriptor *player = field_of(&pool, MESSAGE_TrackEvent, 9900);
    cr_expect_eq(player->flags, FIELD_EXTENSION);
    cr_expect_eq(player->type, descriptor_pool_find(&pool, BYTES(".game.Player")));
    const struct field_descriptor *mood = field_of(&pool, player->type, 1);
    cr_expect(mood->kind == FIELD_ENUM && mood->flags == FIELD_REPEATED);
    cr_expect_str_eq(descriptor_enum_name(descriptor_pool_type(&pool, mood->type), -1).data,
                     "GLUM");
    cr_expect_eq(field_of(&pool, player->type, 2)->flags, FIELD_IS_PID);
    cr_expect_str_eq(field_of(&pool, MESSAGE_TrackEvent, TrackEvent_name)->name.data, "name");
    cr_expect_null(descriptor_field(builtin_type(MESSAGE_TrackEvent), 9900));
}

Test(wire_descriptor, known_fields_stay_and_enum_values_are_renamed)
{
    struct descriptor_pool pool = {0};
    cr_assert(add_set(&pool, "file { package: 'perfetto.protos' message_type { name: 'TrackEvent'"
                             "  field { name: 'title' number: 23 type: TYPE_BYTES }"
                             "  enum_type { name: 'Type' value { name: 'NOW' number: 3 } } } }"));
    cr_expect_str_eq(field_of(&pool, MESSAGE_TrackEvent, 23)->name.data, "name");
    cr_expect_str_eq(field_of(&pool, ENUM_TrackEvent_Type, 3)->name.data, "NOW");
}

Test(wire_descriptor, a_nameless_message_can_hold_extensions)
{
    struct descriptor_pool pool = {0};
    cr_assert(add_set(&pool,
                      "file { package: 'perfetto.protos' message_type { extension {"
                      "  name: 'x' number: 9900 type: TYPE_BOOL extendee: 'TrackEvent' } } }"));
    cr_expect_eq(field_of(&pool, MESSAGE_TrackEvent, 9900)->kind, FIELD_BOOL);
}

Test(wire_descriptor, a_contradiction_costs_only_itself)
{
    struct descriptor_pool pool = {0};
    cr_expect_not(
        add_set(&pool, "file { extension { name: 'x' number: 1 extendee: '.Nothing' } }"));
    cr_expect_not(
        add_set(&pool, "file { package: 'perfetto.protos' enum_type { name: 'Trace' } }"));
    cr_expect_not(add_set(&pool, "file { package: 'perfetto.protos' message_type { name: 'Trace'"
                                 "  field { name: 'count' number: 1 type: TYPE_INT32 }"
                                 "  field { name: 'size' number: 2 type: TYPE_INT32 } } }"));
    cr_expect_eq(field_of(&pool, MESSAGE_Trace, 1)->kind, FIELD_MESSAGE);
    cr_expect_str_eq(field_of(&pool, MESSAGE_Trace, 2)->name.data, "size");
}

Test(wire_descriptor, a_lone_message_holds_fields_up_to_the_limit)
{
    struct buffer text = {0};
    buffer_printf(&text, "name: 'wide'");
    for (int i = 1; i <= MAX_FIELDS; i++)
        buffer_printf(&text, " field { name: 'f%d' number: %d type: TYPE_UINT64 }", i, 3 * i);
    struct descriptor_pool pool = {0};
    uint32_t id =
        descriptor_pool_add_message(&pool, text_message(MESSAGE_DescriptorProto, text.items));
    cr_expect_str_eq(descriptor_pool_type(&pool, id)->name.data, "wide");
    cr_expect_str_eq(field_of(&pool, id, 3000)->name.data, "f1000");
    cr_expect_null(field_of(&pool, id, 3001));
    buffer_printf(&text, " field { name: 'extra' number: 1 type: TYPE_BOOL }");
    cr_expect_eq(
        descriptor_pool_add_message(&pool, text_message(MESSAGE_DescriptorProto, text.items)),
        NO_TYPE);
}

Test(wire_descriptor, refuses_endless_nesting)
{
    struct bytes message = BYTES("");
    for (int depth = 1000; depth >= 0; depth--) {
        struct buffer outer = {0};
        put_bytes_field(&outer, DescriptorProto_name, BYTES("M"));
        put_bytes_field(&outer,
                        depth ? DescriptorProto_nested_type : FileDescriptorProto_message_type,
                        message);
        message = buffer_bytes(&outer);
    }
    struct buffer set = {0};
    put_bytes_field(&set, FileDescriptorSet_file, message);
    struct descriptor_pool pool = {0};
    cr_expect_not(descriptor_pool_add_set(&pool, buffer_bytes(&set)));
    cr_expect_neq(descriptor_pool_find(&pool, BYTES("M.M.M")), NO_TYPE);
    cr_expect_lt(pool.ids.count, 1000);
}

Test(wire_descriptor, damaged_sets_leave_a_sound_pool)
{
    struct bytes intact = text_message(MESSAGE_FileDescriptorSet, game_schema);
    struct descriptor_pool pool = {0};
    uint64_t seed = 1;
    for (int round = 0; round < 5000; round++) {
        struct buffer set = {0};
        buffer_append(&set, intact);
        set.items[random_next(&seed) % set.count] = (char)random_next(&seed);
        descriptor_pool_add_set(&pool, buffer_bytes(&set));
        VEC_FREE(&set);
    }
    size_t wrong = 0;
    for (uint32_t id = 0; id < pool.types.count; id++) {
        const struct type_descriptor *type = descriptor_pool_type(&pool, id);
        for (uint32_t i = 0; i < type->field_count; i++) {
            const struct field_descriptor *field = &type->fields[i];
            wrong += !descriptor_field(type, field->number);
            wrong +=
                field->kind == FIELD_MESSAGE && descriptor_pool_type(&pool, field->type)->is_enum;
        }
    }
    cr_expect_eq(wrong, 0);
}
