#include "parser/winscope/visibility.h"

#include <math.h>

enum {
    NESTING_MAX = 256,      /* Parents may form a loop. */
    LAYERS_ABOVE_MAX = 256, /* A phone shows about ten. */
    FLAG_HIDDEN = 0x1,
    OFFSCREEN_ROOT_ID = 0x7ffffffd,
    TRANSFORM_SCALES = 0x4,
    TRANSFORM_SKEWS = 0x8000, /* It turns by something else than right angles. */
};

#define PIXEL_TOLERANCE 0.01

#define BOX_OF(rect)                                                                 \
    ((rect) ? (struct box){(rect)->left, (rect)->top, (rect)->right, (rect)->bottom} \
            : (struct box){0})

static bool is_empty(struct box box)
{
    return box.right <= box.left || box.bottom <= box.top;
}

static bool is_root(const Winscope__Layer *layer)
{
    return !layer->has_parent || layer->parent == -1;
}

static bool is_hidden(const Winscope__Layer *layer)
{
    return layer->flags & FLAG_HIDDEN || layer->id == OFFSCREEN_ROOT_ID;
}

static bool has_hidden_ancestor(const struct scene *scene, const Winscope__Layer *layer)
{
    for (int depth = 0; depth < NESTING_MAX && !is_root(layer); depth++) {
        const struct layer *parent = map_find_object(&scene->by_id, (uint32_t)layer->parent);
        if (!parent)
            break;
        layer = parent->is;
        if (is_hidden(layer))
            return true;
    }
    return false;
}

static bool has_area(const Winscope__Layer__Region *region)
{
    for (size_t i = 0; region && i < region->n_rect; i++)
        if (!is_empty(BOX_OF(region->rect[i])))
            return true;
    return false;
}

/* A matrix is stored only where the type does not imply it. */
static bool flattens(const Winscope__Layer__Transform *matrix)
{
    return matrix && matrix->type & (TRANSFORM_SCALES | TRANSFORM_SKEWS) &&
           fabs((double)matrix->dsdx * matrix->dtdy - (double)matrix->dsdy * matrix->dtdx) < 1e-6;
}

/* True if it would be seen with nothing above it. */
static bool find_flaws(const struct scene *scene, struct layer *layer)
{
    const Winscope__Layer *is = layer->is;
    const Winscope__Layer__Color *color = is->color;
    const Winscope__Layer__Buffer *buffer = is->active_buffer;
    const bool knows_regions = !scene->snapshot->excludes_composition_state;
    /* Negative components stand for no fill, and an alpha of -1 for none that was set. */
    const bool has_rgb = color && color->r >= 0 && color->g >= 0 && color->b >= 0;
    const bool has_alpha = color && color->a > 0;
    const bool has_buffer =
        buffer && (buffer->width || buffer->height || buffer->stride || buffer->format > 0);
    const bool paints = has_buffer || is->shadow_radius > 0 || (has_rgb && has_alpha);

    bool *has = layer->has_flaw;
    has[FLAW_HIDDEN] = is_hidden(is);
    has[FLAW_PARENT_HIDDEN] = has_hidden_ancestor(scene, is);
    has[FLAW_NO_BUFFER] = !has_buffer;
    has[FLAW_TRANSPARENT] = !color || (!has_alpha && color->a > -1);
    has[FLAW_NO_BOUNDS] = is_empty(BOX_OF(is->bounds));
    has[FLAW_NO_CROP] = has[FLAW_NO_BOUNDS] && (has[FLAW_TRANSPARENT] || !has_rgb);
    has[FLAW_FLAT_TRANSFORM] = flattens(is->transform);
    has[FLAW_NOTHING_DRAWN] = !paints && is->background_blur_radius <= 0;
    has[FLAW_EMPTY_REGION] = is->visible_region && !has_area(is->visible_region);
    has[FLAW_NO_REGION] = knows_regions && !is->visible_region;
    return !has[FLAW_HIDDEN] && !has[FLAW_PARENT_HIDDEN] && has_alpha && paints &&
           (knows_regions ? has_area(is->visible_region) : !has[FLAW_NO_BOUNDS]);
}

static void add_radii(double *radii, const Winscope__Layer__Radii *more)
{
    const double each[CORNERS] = {more->tl, more->tr, more->bl, more->br};
    for (enum corner corner = 0; corner < CORNERS; corner++)
        radii[corner] += each[corner];
}

/* Older systems have one radius for all corners. An app may round them further by itself. */
static void find_radii(struct layer *layer)
{
    const Winscope__Layer__Radii *own = layer->is->corner_radii;
    const float all = layer->is->corner_radius;
    const Winscope__Layer__Radii uniform = {.tl = all, .tr = all, .bl = all, .br = all};
    const bool is_given = own && (own->tl > 0 || own->tr > 0 || own->bl > 0 || own->br > 0);
    add_radii(layer->radii, is_given ? own : &uniform);
    if (layer->is->effective_radii)
        add_radii(layer->radii, layer->is->effective_radii);
}

static struct box part_on_screen(const struct map *screens, const Winscope__Layer *layer)
{
    const Winscope__Rect *rect = map_find_object(screens, layer->layer_stack);
    const struct box box = BOX_OF(layer->screen_bounds), screen = BOX_OF(rect);
    if (is_empty(screen))
        return box;
    return (struct box){fmax(box.left, screen.left), fmax(box.top, screen.top),
                        fmin(box.right, screen.right), fmin(box.bottom, screen.bottom)};
}

static bool hides_wholly(const struct layer *upper, const struct layer *lower)
{
    const struct box outer = upper->on_screen, inner = lower->on_screen;
    if (is_empty(outer) || (upper->is->transform && upper->is->transform->type & TRANSFORM_SKEWS))
        return false;
    for (enum corner corner = 0; corner < CORNERS; corner++) {
        const bool is_left = corner == TOP_LEFT || corner == BOTTOM_LEFT;
        const bool is_top = corner == TOP_LEFT || corner == TOP_RIGHT;
        const double margin_x = is_left ? inner.left - outer.left : outer.right - inner.right;
        const double margin_y = is_top ? inner.top - outer.top : outer.bottom - inner.bottom;
        if (fmin(margin_x, margin_y) <= -PIXEL_TOLERANCE)
            return false;
        /* How far the centre of the lower's arc lies outward of that of the upper's. */
        const double radius = upper->radii[corner], rounder_by = radius - lower->radii[corner];
        const double x = rounder_by - margin_x, y = rounder_by - margin_y;
        if (x > 0 && y > 0 && x * x + y * y > radius * radius + PIXEL_TOLERANCE)
            return false;
    }
    return true;
}

/* As in Winscope, that includes one whose top edge is the other's bottom edge. */
static bool overlap(struct box a, struct box b)
{
    return !is_empty(a) && !is_empty(b) && a.left < b.right && b.left < a.right &&
           a.top <= b.bottom && b.top <= a.bottom;
}

static void compare_with_upper(struct layer *layer, const struct layer *upper)
{
    if (upper->is->layer_stack != layer->is->layer_stack || !upper->is->screen_bounds ||
        !layer->is->screen_bounds)
        return;
    const bool is_opaque = upper->is->is_opaque && upper->is->color->a >= 1;
    if (is_opaque && hides_wholly(upper, layer))
        VEC_PUSH(&layer->covered_by[OCCLUDES], upper->is->id);
    else if (overlap(upper->on_screen, layer->on_screen))
        VEC_PUSH(&layer->covered_by[is_opaque ? OCCLUDES_PART : SHINES_THROUGH], upper->is->id);
}

/* A layer among those that are ordered by z relative to one other, their anchor. */
struct place {
    int64_t anchor; /* An id, or ON_TOP_LEVEL. */
    struct layer *layer;
};

#define ON_TOP_LEVEL INT64_MIN

static int by_anchor_and_height(const void *a, const void *b)
{
    const struct place *left = a, *right = b;
    if (left->anchor != right->anchor)
        return COMPARE(left->anchor, right->anchor);
    const Winscope__Layer *one = left->layer->is, *other = right->layer->is;
    return one->z != other->z ? COMPARE(one->z, other->z) : COMPARE(one->id, other->id);
}

struct drawing_order {
    VEC(struct place) places;
    struct map first_places; /* By anchor. */
    VEC(struct layer *)
    pending; /* The topmost last. One that `is_drawn` stands for itself alone. */
};

/* Those of negative z lie under their anchor, which is NULL for the top level. */
static void unfold(struct drawing_order *order, struct layer *anchor)
{
    const int64_t id = anchor ? anchor->is->id : ON_TOP_LEVEL;
    const uint64_t *first = map_find(&order->first_places, (uint64_t)id);
    for (size_t at = first ? *first : SIZE_MAX;
         at < order->places.count && order->places.items[at].anchor == id; at++) {
        struct layer *layer = order->places.items[at].layer;
        if (anchor && layer->is->z >= 0) {
            VEC_PUSH(&order->pending, anchor);
            anchor = NULL;
        }
        VEC_PUSH(&order->pending, layer);
    }
    if (anchor)
        VEC_PUSH(&order->pending, anchor);
}

static struct drawing_order order_of(struct scene *scene)
{
    struct drawing_order order = {0};
    VEC_FOR_EACH (layer, &scene->layers) {
        const Winscope__Layer *is = layer->is;
        if (!is->has_id || map_find(&scene->by_id, (uint32_t)is->id))
            continue;
        *map_add(&scene->by_id, (uint32_t)is->id) = (uintptr_t)layer;
        const int32_t anchor = is->z_order_relative_of > 0 ? is->z_order_relative_of : is->parent;
        if (anchor > 0 || is_root(is))
            VEC_PUSH(&order.places, (struct place){anchor > 0 ? anchor : ON_TOP_LEVEL, layer});
    }
    VEC_SORT(&order.places, by_anchor_and_height);
    for (size_t at = order.places.count; at-- > 0;)
        *map_slot(&order.first_places, (uint64_t)order.places.items[at].anchor) = at;
    unfold(&order, NULL);
    return order;
}

/* From the top down. NULL at the end. */
static struct layer *next_layer(struct drawing_order *order)
{
    while (order->pending.count) {
        struct layer *layer = order->pending.items[--order->pending.count];
        if (layer->is_drawn)
            return layer;
        layer->is_drawn = true;
        unfold(order, layer);
    }
    return NULL;
}

void scene_judge(struct scene *scene)
{
    struct map screens = {0};
    for (size_t i = 0; i < scene->snapshot->n_displays; i++) {
        const Winscope__Snapshot__Display *display = scene->snapshot->displays[i];
        if (display->layer_stack_space_rect)
            *map_slot(&screens, display->layer_stack) = (uintptr_t)display->layer_stack_space_rect;
    }
    VEC_FOR_EACH (layer, &scene->layers) {
        find_radii(layer);
        layer->has_flaw[FLAW_HIDDEN] = is_hidden(layer->is);
    }
    struct drawing_order order = order_of(scene);
    const struct layer *above[LAYERS_ABOVE_MAX];
    size_t above_count = 0;
    for (struct layer *layer; (layer = next_layer(&order));) {
        if (!find_flaws(scene, layer))
            continue;
        layer->on_screen = part_on_screen(&screens, layer->is);
        for (size_t i = 0; i < above_count; i++)
            compare_with_upper(layer, above[i]);
        layer->has_flaw[FLAW_OCCLUDED] = layer->covered_by[OCCLUDES].count > 0;
        layer->is_visible = !layer->has_flaw[FLAW_OCCLUDED];
        if (above_count < LAYERS_ABOVE_MAX)
            above[above_count++] = layer;
        else
            scene->is_crowded = true;
    }
    VEC_FREE(&order.places);
    VEC_FREE(&order.pending);
    map_free(&order.first_places);
    map_free(&screens);
}

void scene_free(struct scene *scene)
{
    VEC_FOR_EACH (layer, &scene->layers)
        for (enum cover cover = 0; cover < COVERS; cover++)
            VEC_FREE(&layer->covered_by[cover]);
    VEC_FREE(&scene->layers);
    map_free(&scene->by_id);
}
