#include "batch/budget.h"
#include "support/support.h"

Test(batch_budget, jobs_share_the_memory)
{
    struct budget roomy = budget_plan(4, GIB), tight = budget_plan(16, 200 * MIB);
    cr_expect(roomy.slots == 4 && roomy.slot_memory == 256 * MIB);
    cr_expect(tight.slots == 3 && tight.slot_memory * 3 <= 200 * MIB);
    cr_expect_eq(budget_plan(8, MIB).slots, 1);
}

Test(batch_budget, a_trace_fans_out_by_its_share_of_the_work)
{
    struct budget budget = budget_plan(16, 16 * GIB);
    cr_expect_eq(budget_slots_wanted(budget, GIB, 1), 16);
    cr_expect_eq(budget_slots_wanted(budget, GIB, 0.5), 8);
    cr_expect_eq(budget_slots_wanted(budget, GIB, 0.01), 1);
    cr_expect_eq(budget_slots_wanted(budget, 10 * KIB, 1), 1);
}
