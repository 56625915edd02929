/* Which of SurfaceFlinger's layers can be seen in a snapshot, and why the others cannot. */
#pragma once

#include "base/map.h"
#include "base/vec.h"
#include "parser/winscope/winscope.pb-c.h"

enum corner { TOP_LEFT, TOP_RIGHT, BOTTOM_LEFT, BOTTOM_RIGHT, CORNERS };

struct box {
    double left, top, right, bottom;
};

/* What may be amiss with a layer. Not each of them hides it. */
enum flaw {
    FLAW_HIDDEN,
    FLAW_PARENT_HIDDEN,
    FLAW_NO_BUFFER,
    FLAW_TRANSPARENT,
    FLAW_NO_BOUNDS,
    FLAW_NO_CROP,
    FLAW_FLAT_TRANSFORM,
    FLAW_NOTHING_DRAWN,
    FLAW_EMPTY_REGION,
    FLAW_NO_REGION,
    FLAW_OCCLUDED,
    FLAWS
};

/* How a layer above another lies over it. */
enum cover { OCCLUDES, OCCLUDES_PART, SHINES_THROUGH, COVERS };

struct layer {
    Winscope__Layer *is;
    struct bytes message;

    bool has_flaw[FLAWS];
    double radii[CORNERS];
    /* The rest is set only if it is in the tree of what is drawn. */
    bool is_drawn, is_visible;
    struct box on_screen;
    VEC(int32_t) covered_by[COVERS]; /* Ids, from the top. */
};

struct scene {
    const Winscope__Snapshot *snapshot;
    VEC(struct layer) layers;
    struct map by_id; /* Of layers with one id, the first. */
    bool is_crowded;  /* Too many are visible for each to be compared with all above it. */
};

/* Fills in all but `snapshot` and each layer's first two members. */
void scene_judge(struct scene *scene);
void scene_free(struct scene *scene);
