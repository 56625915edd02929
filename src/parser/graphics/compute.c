/* The arguments of render stages that run a compute kernel. */
#include "parser/graphics/graphics.h"
#include "storage/arg_list.h"

static void add_extra_arg(struct import *import, const struct packet *packet, struct bytes message,
                          struct arg_list *args)
{
    struct field_set arg;
    fields_read(&arg, message);
    const struct field key_iid = fields_get(&arg, GpuRenderStageEvent_ExtraComputeArg_name_iid);
    string_id key =
        key_iid.number
            ? graphics_interned_text(import, packet, InternedData_compute_arg_names, key_iid.value)
            : intern(import->db, fields_bytes(&arg, GpuRenderStageEvent_ExtraComputeArg_name));
    if (key == NULL_STRING)
        return;
    static const struct {
        uint32_t field;
        enum arg_type type;
    } numbers[] = {{GpuRenderStageEvent_ExtraComputeArg_int_value, ARG_INT},
                   {GpuRenderStageEvent_ExtraComputeArg_uint_value, ARG_UINT},
                   {GpuRenderStageEvent_ExtraComputeArg_double_value, ARG_REAL}};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        if (fields_have(&arg, numbers[i].field)) {
            args_put(args, key, key, numbers[i].type,
                     (int64_t)fields_number(&arg, numbers[i].field));
            return;
        }
    }
    const struct field text_iid =
        fields_get(&arg, GpuRenderStageEvent_ExtraComputeArg_string_value_iid);
    string_id text =
        text_iid.number
            ? graphics_interned_text(import, packet, InternedData_debug_annotation_string_values,
                                     text_iid.value)
            : intern(import->db,
                     fields_bytes(&arg, GpuRenderStageEvent_ExtraComputeArg_string_value));
    if (text != NULL_STRING)
        args_put(args, key, key, ARG_STRING, text);
}

void compute_add_kernel_args(struct import *import, const struct packet *packet, uint64_t iid,
                             struct arg_list *args)
{
    PROTO_FOR_EACH (field,
                    interned_or_counted(import, packet->state, InternedData_compute_kernels, iid)) {
        if (field.number == InternedComputeKernel_name)
            args_add_string(args, "kernel_name", field.bytes);
        else if (field.number == InternedComputeKernel_demangled_name)
            args_add_string(args, "kernel_demangled_name", field.bytes);
        else if (field.number == InternedComputeKernel_arch)
            args_add_string(args, "arch", field.bytes);
        else if (field.number == InternedComputeKernel_args)
            add_extra_arg(import, packet, field.bytes, args);
    }
}

static void add_size(struct database *db, const char *name, struct bytes size,
                     struct arg_list *args)
{
    PROTO_FOR_EACH (axis, size) {
        if (axis.number > GpuRenderStageEvent_Dim3_z)
            continue;
        string_id key = intern_printf(db, "launch.%s.%c", name,
                                      "xyz"[axis.number - GpuRenderStageEvent_Dim3_x]);
        args_put(args, key, key, ARG_UINT, (uint32_t)axis.value);
    }
}

void compute_add_launch_args(struct import *import, const struct packet *packet,
                             struct bytes launch, struct arg_list *args)
{
    PROTO_FOR_EACH (field, launch) {
        if (field.number == GpuRenderStageEvent_ComputeKernelLaunch_grid_size)
            add_size(import->db, "grid_size", field.bytes, args);
        else if (field.number == GpuRenderStageEvent_ComputeKernelLaunch_workgroup_size)
            add_size(import->db, "workgroup_size", field.bytes, args);
        else if (field.number == GpuRenderStageEvent_ComputeKernelLaunch_args)
            add_extra_arg(import, packet, field.bytes, args);
    }
}
