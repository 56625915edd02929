/* The pKVM hypervisor: a slice for each stay in it, whose arguments say why it was entered. Its
 * events belong to no thread, and newer kernels log most of them under a second name. */
#include "parser/kernel/families.h"

static const struct track_kind stay_kind = {
    "pkvm_hypervisor", TRACK_OF_SLICES, {{"cpu"}}, .name = "pkVM Hypervisor CPU {0}"};

/* clang-format off */
#define STAY(action, ...) \
    {action, &stay_kind, .on = {EVENT_CPU}, .category = "pkvm_hyp", .name = TEXT("hyp"), .args = __VA_ARGS__}
#define REASON(reason, ...) \
    STAY(ANNOTATE, ARGS({"hyp_enter_reason", ARG_STRING, TEXT(#reason)}, __VA_ARGS__))
#define ON(event, ...) {FtraceEvent_##event, rules_apply, RULE_LIST(__VA_ARGS__), .needs_no_pid = true}
#define ON_BOTH(event, ...) ON(event, __VA_ARGS__), ON(hypervisor_##event, __VA_ARGS__)
/* clang-format on */

const struct ftrace_handler hypervisor_handlers[] = {
    ON_BOTH(hyp_enter, STAY(BEGIN, NULL)),
    ON_BOTH(hyp_exit, STAY(END, NULL)),
    ON_BOTH(host_hcall, REASON(host_hcall, SAME(id, ARG_UINT), SAME(invalid, ARG_UINT))),
    ON_BOTH(host_smc, REASON(host_smc, SAME(id, ARG_UINT), SAME(forwarded, ARG_UINT))),
    ON_BOTH(host_mem_abort, REASON(host_mem_abort, SAME(esr, ARG_UINT), SAME(addr, ARG_UINT))),
    ON_BOTH(iommu_idmap,
            REASON(iommu_idmap, SAME(from, ARG_UINT), SAME(to, ARG_UINT), SAME(prot, ARG_INT))),
    ON_BOTH(psci_mem_protect, REASON(psci_mem_protect, SAME(count, ARG_UINT), SAME(was, ARG_UINT))),
    ON(host_ffa_call,
       REASON(host_ffa_call, SAME(func_id, ARG_UINT), SAME(handled, ARG_INT), SAME(err, ARG_INT))),
    ON(hypervisor_iommu_idmap_complete, REASON(iommu_idmap_complete, SAME(map, ARG_BOOL))),
    ON(hypervisor_vcpu_illegal_trap, REASON(vcpu_illegal_trap, SAME(esr, ARG_UINT))),
    {0},
};
