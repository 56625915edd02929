#include "model/aggregates.h"

#include "generated/tables/aggregates.h"

int64_t aggregate_profile_add(struct import *import, const struct aggregate_type *type)
{
    struct database *db = import->db;
    *aggregate_profile_row_add(db) = (struct aggregate_profile_row){
        .scope = intern_printf(db, "%s_file", type->format),
        .name = intern_printf(db, "%s %.*s", type->format, BYTES_FORMAT(type->type)),
        .sample_type_type = intern(db, type->type),
        .sample_type_unit = intern(db, type->unit),
        .is_default = type->is_default,
        .arg_set_id = type->arg_set,
    };
    return aggregate_profile_row_count(db) - 1;
}

void aggregate_add(struct import *import, int64_t profile, int64_t callsite, double value,
                   int64_t arg_set)
{
    *aggregate_sample_row_add(import->db) = (struct aggregate_sample_row){
        .aggregate_profile_id = profile,
        .value = value,
        .callsite_id = callsite,
        .arg_set_id = arg_set,
    };
}
