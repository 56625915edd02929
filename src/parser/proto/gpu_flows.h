/* Flows into and out of render stages. Both ends name the stage's event id, in either order. */
#pragma once

#include "model/model.h"

/* The slice of a GpuRenderStageEvent. */
void gpu_flows_add_stage(struct import *import, int64_t slice, uint64_t event_id,
                         struct bytes event);

/* A slice whose TrackEvent has a GpuCorrelation: it submits stages, or waits for them. */
void gpu_flows_add_correlation(struct import *import, int64_t slice, struct bytes correlation);
