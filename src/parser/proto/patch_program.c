/* A program is a tree of instructions. They work on a place in the patch and one in the state,
 * which a `select` moves along a path for the instructions under it. */
#include "parser/proto/patch_program.h"

#include "generated/wire/packet.h"
#include "wire/fields.h"

enum { DEPTH_MAX = 200, WORK_PER_STEP = 16 };

struct run {
    struct patcher *patcher;
    uint64_t *work, work_max;
};

struct places {
    struct field source;
    struct tree_node *target;
    unsigned depth;
};

/* What remains of a `select`. */
struct selection {
    struct repeated path;
    struct bytes instruction;
    bool moves_target, creates;
};

/* NOLINTBEGIN(misc-no-recursion): `depth` bounds it. */

static enum patch_outcome run_all(const struct run *run, struct bytes block, uint32_t field,
                                  struct places at);
static enum patch_outcome follow(const struct run *run, struct selection rest, struct places at);

static bool may_go_on(const struct run *run, struct places *at, size_t bytes_read)
{
    *run->work += WORK_PER_STEP + bytes_read;
    return ++at->depth <= DEPTH_MAX && *run->work <= run->work_max;
}

/* A step of a path names a field. The next may say which of its values is meant. */
struct step {
    uint32_t number;
    enum { THE_VALUE, EACH_VALUE, VALUE_AT, VALUE_WITH_KEY } which;
    uint32_t key, key_number; /* The first is a position for VALUE_AT. */
};

static bool take_step(const struct run *run, struct bytes component, struct repeated *path,
                      struct step *step)
{
    const struct field_set named = fields_of(component);
    *step = (struct step){(uint32_t)fields_number(&named, VmOpSelect_PathComponent_field_id),
                          fields_number(&named, VmOpSelect_PathComponent_is_repeated) ? EACH_VALUE
                                                                                      : THE_VALUE};
    struct repeated after = *path;
    if (step->which == EACH_VALUE || !repeated_next_message(&after, &component))
        return step->number;
    const struct field_set next = fields_of(component);
    const struct field index = fields_get(&next, VmOpSelect_PathComponent_array_index),
                       key_number = fields_get(&next, VmOpSelect_PathComponent_map_key_field_id),
                       key_holder = fields_get(&next, VmOpSelect_PathComponent_register_to_match);
    if (index.number) {
        *step = (struct step){step->number, VALUE_AT, (uint32_t)index.value};
    } else if (key_number.number) {
        if (!key_holder.number || key_holder.value >= PATCH_REGISTERS ||
            !run->patcher->is_loaded[key_holder.value])
            return false;
        *step = (struct step){step->number, VALUE_WITH_KEY,
                              (uint32_t)run->patcher->registers[key_holder.value],
                              (uint32_t)key_number.value};
    }
    if (step->which != THE_VALUE)
        *path = after;
    return step->number;
}

static enum patch_outcome move_source(const struct run *run, struct step step,
                                      struct selection rest, struct places at)
{
    if (at.source.type != WIRE_BYTES || step.which == VALUE_WITH_KEY)
        return PATCH_ABORTED;
    uint32_t position = 0;
    PROTO_FOR_EACH (value, at.source.bytes) {
        ++*run->work;
        if (value.number != step.number || position++ < step.key)
            continue;
        const enum patch_outcome outcome =
            follow(run, rest, (struct places){value, at.target, at.depth});
        if (outcome != PATCH_DONE || step.which != EACH_VALUE)
            return outcome;
    }
    return step.which == EACH_VALUE ? PATCH_DONE : PATCH_NO_MATCH;
}

static enum patch_outcome visit_targets(const struct run *run, const struct tree_field *field,
                                        struct selection rest, struct places at)
{
    enum patch_outcome outcome = field->is_map ? PATCH_ABORTED : PATCH_DONE;
    for (size_t i = 0; outcome == PATCH_DONE && i < field->values.count;) {
        at.target = field->values.items[i];
        outcome = follow(run, rest, at);
        i += i < field->values.count && field->values.items[i] == at.target; /* Unless removed. */
    }
    return outcome;
}

static enum patch_outcome move_target(const struct run *run, struct step step,
                                      struct selection rest, struct places at)
{
    if (!tree_open(at.target, run->work))
        return PATCH_ABORTED;
    const bool adds = step.which == VALUE_AT || (rest.creates && step.which != EACH_VALUE);
    struct tree_field *field = tree_field(at.target, step.number, adds, run->work);
    if (step.which == EACH_VALUE)
        return field ? visit_targets(run, field, rest, at) : PATCH_DONE;
    if (!field)
        return PATCH_NO_MATCH;
    const size_t count = field->values.count;
    const bool suits =
        step.which == VALUE_WITH_KEY
            ? tree_make_map(field, step.key_number, run->work)
            : !field->is_map && (step.which == VALUE_AT ? step.key <= count : count <= 1);
    if (!suits)
        return PATCH_ABORTED;
    at.target = tree_value(field, step.key, run->work);
    return follow(run, rest, at);
}

static enum patch_outcome follow(const struct run *run, struct selection rest, struct places at)
{
    struct bytes component;
    if (!repeated_next_message(&rest.path, &component))
        return run_all(run, rest.instruction, VmInstruction_nested_instructions, at);
    struct step step;
    if (!may_go_on(run, &at, component.size) || !take_step(run, component, &rest.path, &step))
        return PATCH_ABORTED;
    return (rest.moves_target ? move_target : move_source)(run, step, rest, at);
}

static enum patch_outcome run_select(const struct run *run, struct bytes instruction,
                                     struct bytes select, struct places at)
{
    const struct selection selection = {
        repeated_in(select, VmOpSelect_relative_path), instruction,
        .moves_target = proto_find(select, VmOpSelect_cursor).value > VmCursorEnum_VM_CURSOR_SRC,
        .creates = proto_find(select, VmOpSelect_create_if_not_exist).value};
    return selection.creates && !selection.moves_target ? PATCH_ABORTED
                                                        : follow(run, selection, at);
}

static bool load_register(struct patcher *patcher, struct bytes load, struct places at)
{
    const uint64_t number = proto_find(load, VmOpRegLoad_dst_register).value;
    const bool reads_target =
        proto_find(load, VmOpRegLoad_cursor).value > VmCursorEnum_VM_CURSOR_SRC;
    if (number >= PATCH_REGISTERS ||
        (reads_target ? at.target->state != NODE_NUMBER : at.source.type == WIRE_BYTES))
        return false;
    patcher->registers[number] = reads_target ? at.target->value.value : at.source.value;
    patcher->is_loaded[number] = true;
    return true;
}

/* For any but `select`. */
static bool operate(const struct run *run, const struct field_set *instruction, struct places at)
{
    if (fields_have(instruction, VmInstruction_reg_load))
        return load_register(run->patcher, fields_bytes(instruction, VmInstruction_reg_load), at);
    if (fields_have(instruction, VmInstruction_del)) {
        tree_remove(at.target, run->work);
        return true;
    }
    if (!fields_have(instruction, VmInstruction_merge))
        return fields_have(instruction, VmInstruction_set) && tree_set(at.target, at.source);
    const struct bytes merge = fields_bytes(instruction, VmInstruction_merge);
    const struct merge_rules rules = {proto_find(merge, VmOpMerge_skip_submessages).value,
                                      proto_find(merge, VmOpMerge_del_if_src_empty).value};
    return at.source.type == WIRE_BYTES && tree_merge(at.target, at.source.bytes, rules, run->work);
}

static enum patch_outcome run_all(const struct run *run, struct bytes block, uint32_t field,
                                  struct places at)
{
    if (!may_go_on(run, &at, 0))
        return PATCH_ABORTED;
    FOR_EACH_MESSAGE (instruction, block, field) {
        const struct field_set parts = fields_of(instruction);
        const struct field select = fields_get(&parts, VmInstruction_select);
        *run->work += WORK_PER_STEP + select.bytes.size;
        enum patch_outcome outcome = PATCH_ABORTED;
        if (select.number)
            outcome = run_select(run, instruction, select.bytes, at);
        else if (operate(run, &parts, at))
            outcome = run_all(run, instruction, VmInstruction_nested_instructions, at);
        const uint64_t level = fields_number(&parts, VmInstruction_abort_level);
        if (outcome == PATCH_NO_MATCH && level == VmInstruction_ABORT)
            return PATCH_ABORTED;
        if (outcome == PATCH_ABORTED ||
            (outcome == PATCH_NO_MATCH && level != VmInstruction_SKIP_CURRENT_INSTRUCTION))
            return outcome;
    }
    return PATCH_DONE;
}

/* NOLINTEND(misc-no-recursion) */

enum patch_outcome patcher_run(struct patcher *patcher, struct bytes packet, uint64_t *work,
                               uint64_t work_max)
{
    return run_all(&(struct run){patcher, work, work_max}, patcher->program, VmProgram_instructions,
                   (struct places){{.type = WIRE_BYTES, .bytes = packet}, &patcher->state});
}
