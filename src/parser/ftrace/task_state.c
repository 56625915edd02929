#include "parser/ftrace/task_state.h"

#include "generated/tables/sched.h"
#include "parser/model/machine.h"

enum {
    STATES_MAX = UINT8_MAX + 1,
    LETTERS_MAX = 3, /* Perfetto cuts longer names. */
    CACHED_BITS = 0x2000,
    /* Before Linux 4.14, an idle kernel thread showed as both uninterruptible and no-load. */
    OLD_IDLE_BITS = 0x402,
};

/* How a range of kernel versions reports a state. */
struct state_layout {
    const char *letters; /* Of the bits, from the lowest. */
    const char *order;   /* In which they are printed. */
    uint16_t preempted, invalid;
};

static const struct state_layout before_4_8 = {"SDTtXZxKWPN", "SDTtXZPxKWN", 0x800, 0};
static const struct state_layout before_4_14 = {"SDTtXZxKWPN", "SDTtXZPxKWN", 0x1000, 0};
static const struct state_layout since_4_14 = {"SDTtXZPI", "SDTtXZPI", 0x100, 0xfe00};

struct task_states {
    struct map ids; /* By the name's string id. */
    task_state of_bits[CACHED_BITS];
};

IMPORT_STATE(states_of, struct task_states)

static task_state number_name(struct import *import, string_id name)
{
    struct map *ids = &states_of(import)->ids;
    const uint64_t *known = map_find(ids, name);
    if (known)
        return (task_state)*known;
    int64_t id = task_state_row_count(import->db);
    if (id == STATES_MAX)
        return TASK_UNKNOWN;
    task_state_row_add(import->db)->name = name;
    *map_add(ids, name) = (uint64_t)id;
    return (task_state)id;
}

void task_states_begin(struct import *import)
{
    static const char *const first_names[] = {
        [TASK_RUNNING] = "Running", [TASK_RUNNABLE] = "R", [TASK_SLEEPING] = "S"};
    for (size_t i = (size_t)task_state_row_count(import->db); i < COUNT_OF(first_names); i++)
        number_name(import, intern_c(import->db, first_names[i]));
}

task_state task_state_named(struct import *import, struct bytes name)
{
    task_states_begin(import);
    return number_name(import, intern(import->db, name));
}

static const struct state_layout *layout_of_kernel(const struct import *import)
{
    int64_t major = 0, minor = 0;
    if (!machine_linux_version(import, &major, &minor) || major < 4 || (major == 4 && minor < 8))
        return &before_4_8;
    return major == 4 && minor < 14 ? &before_4_14 : &since_4_14;
}

static unsigned bit_of_letter(const struct state_layout *layout, char letter)
{
    const char *found = letter ? strchr(layout->letters, letter) : NULL;
    return found ? 1U << (found - layout->letters) : 0;
}

static COLD task_state decode_bits(struct import *import, uint16_t bits)
{
    const struct state_layout *layout = layout_of_kernel(import);
    unsigned flags = bits & ((1U << strlen(layout->letters)) - 1);
    bool preempted = bits & layout->preempted;
    if (bits & layout->invalid)
        return TASK_UNKNOWN;
    if (!flags)
        return task_state_named(import, preempted ? BYTES("R+") : BYTES("R"));
    if (flags == OLD_IDLE_BITS)
        return task_state_named(import, BYTES("I"));
    char name[LETTERS_MAX];
    size_t size = 0;
    for (const char *letter = layout->order; *letter && size < LETTERS_MAX; letter++)
        if (flags & bit_of_letter(layout, *letter))
            name[size++] = *letter;
    return task_state_named(import, (struct bytes){name, size});
}

task_state task_state_of_bits(struct import *import, uint16_t bits)
{
    if (UNLIKELY(bits >= CACHED_BITS))
        return decode_bits(import, bits);
    task_state *state = &states_of(import)->of_bits[bits];
    if (UNLIKELY(!*state))
        *state = decode_bits(import, bits);
    return *state;
}

uint16_t task_state_bits_of_text(struct bytes text)
{
    if (bytes_start_with(text, BYTES("R")))
        return bytes_equal(text, BYTES("R+")) ? before_4_8.preempted : 0;
    unsigned bits = 0;
    for (size_t i = 0; i < text.size; i++) {
        char letter = text.data[i];
        unsigned bit = letter == 'I' ? OLD_IDLE_BITS : bit_of_letter(&before_4_8, letter);
        if (!bit && letter != '|')
            return UINT16_MAX;
        bits |= bit;
    }
    return text.size ? (uint16_t)bits : UINT16_MAX;
}
