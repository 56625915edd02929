/* The root is at the top. Each frame is an <svg> of its own, which clips its name, and whose x and
 * width are shares of the whole. page/flame.js only changes those, so the picture needs no script.
 */
#include "base/alloc.h"
#include "base/embedded.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/units.h"
#include "profile/formats.h"

#include <math.h>

extern const struct embedded_file embedded_flame_style[], embedded_flame_script[];

enum { WIDTH = 1200, HEADING_HEIGHT = 64, ROW_HEIGHT = 18, FOOT_HEIGHT = 10 };

/* Browsers slow down beyond this. The narrowest frames are left out. */
#define FRAMES_MAX 20000
#define NAME_BYTES_MAX 400

/* Narrower frames show only once they are zoomed into. */
#define VISIBLE_SHARE (0.5 / WIDTH)

/* Whatever XML forbids, or would read as a line's end, becomes U+FFFD. */
static void print_text(FILE *out, struct bytes text)
{
    for (size_t printed = 0; text.size;) {
        size_t size = utf8_character_size(text);
        struct bytes character = bytes_head(text, MAX(size, 1));
        if (printed >= NAME_BYTES_MAX) {
            fputs("…", out);
            return;
        }
        if (!size || (unsigned char)*text.data < ' ' ||
            bytes_equal(character, BYTES("\xef\xbf\xbe")) ||
            bytes_equal(character, BYTES("\xef\xbf\xbf")))
            fputs("\xef\xbf\xbd", out);
        else if (strchr("<>&", *text.data))
            fprintf(out, "&#%d;", *text.data);
        else
            fwrite(character.data, 1, character.size, out);
        printed += character.size;
        text = bytes_after(text, character.size);
    }
}

static struct phrase format_time(double ns)
{
    static const char *const units[] = {"ns", "µs", "ms", "s"};
    size_t step = 0;
    for (; ns >= 1000 && step + 1 < COUNT_OF(units); step++)
        ns /= 1000;
    struct phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%.*f %s", step ? 2 : 0, ns, units[step]);
    return phrase;
}

/* The title names any other unit. */
static const struct known_unit {
    const char *name;
    double nanoseconds;
    bool is_bytes;
} known_units[] = {
    {UNIT_COUNT},          {"samples"},      {UNIT_NANOSECONDS, 1},          {"microseconds", 1e3},
    {"milliseconds", 1e6}, {"seconds", 1e9}, {UNIT_BYTES, .is_bytes = true}, {"ns", 1},
    {"us", 1e3},           {"ms", 1e6},
};

static const struct known_unit *unit_of(const struct profile *profile)
{
    for (size_t i = 0; i < COUNT_OF(known_units); i++)
        if (strcmp(known_units[i].name, profile_unit(&profile->request.choice)) == 0)
            return &known_units[i];
    return NULL;
}

static struct phrase format_value(const struct profile *profile, int64_t value)
{
    const struct known_unit *unit = unit_of(profile);
    if (unit && unit->nanoseconds > 0)
        return format_time((double)value / (double)profile->scale * unit->nanoseconds);
    if (unit && unit->is_bytes)
        return format_size((uint64_t)(value / profile->scale));
    return value % profile->scale ? profile_format_sum(profile, value)
                                  : format_count(value / profile->scale);
}

static void print_amount(FILE *out, const struct profile *profile, uint32_t node)
{
    int64_t new = profile_total(profile, node, SIDE_NEW),
            base = profile_total(profile, node, SIDE_BASE);
    if (!profile_is_comparison(profile)) {
        fputs(format_value(profile, new).text, out);
        if (node != CALL_ROOT)
            fprintf(out, " (%.2f%%), %s in itself",
                    100 * (double)new / profile_weight(profile, CALL_ROOT),
                    format_value(profile, call_tree_values(&profile->tree, node)[SIDE_NEW]).text);
        return;
    }
    fprintf(out, "%s → %s", format_value(profile, base).text, format_value(profile, new).text);
    if (base)
        fprintf(out, " (%+.1f%%)", 100 * ((double)new / (double)base - 1));
}

/* A comparison goes from grey to red for twice as much, and to blue for half. Otherwise the frames
 * of one library share a hue. */
static void print_colour(FILE *out, const struct profile *profile, uint32_t node)
{
    struct call_frame frame = profile->tree.nodes.items[node].frame;
    if (profile_is_comparison(profile)) {
        double new = (double)profile_total(profile, node, SIDE_NEW),
               base = (double)profile_total(profile, node, SIDE_BASE);
        double strength = fmin(2 * fabs(new - base) / fmax(new, base), 1);
        fprintf(out, "hsl(%d,%.0f%%,%.0f%%)", new > base ? 4 : 212, 90 * fmin(4 * strength, 1),
                91 - 23 * strength);
        return;
    }
    unsigned name = (unsigned)hash_bytes(profile_text(profile, frame.name), 0);
    unsigned library = (unsigned)hash_bytes(profile_text(profile, frame.mapping), 0);
    fprintf(out, "hsl(%u,%d%%,%u%%)", 8 + (frame.mapping ? library : name >> 8) % 48,
            node == CALL_ROOT ? 0 : 88, 66 + name % 14);
}

static void print_frame(FILE *out, const struct profile *profile, uint32_t node, double left)
{
    const struct call_node *item = &profile->tree.nodes.items[node];
    struct bytes name = node == CALL_ROOT ? BYTES("all") : profile_text(profile, item->frame.name);
    double whole = profile_weight(profile, CALL_ROOT),
           share = profile_weight(profile, node) / whole;
    fprintf(out, "<svg x=\"%.9g%%\" y=\"%u\" width=\"%.6g%%\" height=\"%d\"%s><title>",
            100 * left / whole, item->depth * ROW_HEIGHT, 100 * share, ROW_HEIGHT,
            share < VISIBLE_SHARE ? " class=\"hidden\"" : "");
    print_text(out, name);
    fputc('\n', out);
    print_amount(out, profile, node);
    if (profile_text(profile, item->frame.mapping).size) {
        fputc('\n', out);
        print_text(out, profile_text(profile, item->frame.mapping));
    }
    fputs("</title><rect width=\"100%\" height=\"100%\" fill=\"", out);
    print_colour(out, profile, node);
    fputs("\"/><text x=\"4\" y=\"13\">", out);
    print_text(out, name);
    fputs("</text></svg>\n", out);
}

static int compare_greatest_first(const void *a, const void *b)
{
    return COMPARE(*(const double *)b, *(const double *)a);
}

/* Frames that weigh no more than this are left out. None weighs more than its parent. */
static double weight_left_out(const struct profile *profile)
{
    if (profile->order.count <= FRAMES_MAX)
        return 0;
    VEC(double) weights = {0};
    VEC_FOR_EACH (node, &profile->order)
        VEC_PUSH(&weights, profile_weight(profile, *node));
    VEC_SORT(&weights, compare_greatest_first);
    double weight = weights.items[FRAMES_MAX];
    VEC_FREE(&weights);
    return weight;
}

static void print_title(FILE *out, const struct profile *profile)
{
    char *path = realpath(profile->request.target, NULL);
    print_text(out, bytes_of(path_name(path ? path : profile->request.target)));
    const struct profile_choice *choice = &profile->request.choice;
    const char *title = choice->measure->title;
    fprintf(out, ": %s%s", title ? title : "", title && choice->counted.name ? ", " : "");
    print_text(out, bytes_of(choice->counted.name));
    if (!unit_of(profile) && strcmp(choice->counted.unit, choice->counted.name) != 0) {
        fputs(", in ", out);
        print_text(out, bytes_of(choice->counted.unit));
    }
    free(path);
}

static void print_option(FILE *out, const char *name, const char *value)
{
    if (value) {
        fprintf(out, " · %s ", name);
        print_text(out, bytes_of(value));
    }
}

static void print_summary(FILE *out, const struct profile *profile, size_t left_out)
{
    const struct profile_request *request = &profile->request;
    size_t traces = profile->traces[SIDE_NEW];
    fputs("Total ", out);
    print_amount(out, profile, CALL_ROOT);
    if (profile_is_comparison(profile)) {
        print_option(out, "from", request->labels[SIDE_BASE]);
        if (profile->traces[SIDE_BASE] != traces)
            fprintf(out, " (%zu, scaled to %zu)", profile->traces[SIDE_BASE], traces);
        fputs(" to ", out);
        print_text(out, bytes_of(request->labels[SIDE_NEW]));
        fputs(" · red grew, blue shrank", out);
    }
    if (traces > 1)
        fprintf(out, " · sum of %zu traces", traces);
    print_option(out, "where", request->where);
    print_option(out, "process", request->choice.process);
    print_option(out, "thread", request->choice.thread);
    if (!request->choice.counted.name)
        print_option(out, "source", profile->tree.texts.items[profile->sources]);
    fputs(profile->sources_differ ? " and others" : "", out);
    if (request->choice.from > 0)
        fprintf(out, " · from %g s", request->choice.from);
    if (isfinite(request->choice.to))
        fprintf(out, " · to %g s", request->choice.to);
    if (left_out)
        fprintf(out, " · the %s narrowest frames are not drawn",
                format_count((int64_t)left_out).text);
}

void profile_write_svg(FILE *out, const struct profile *profile)
{
    const struct call_node *nodes = profile->tree.nodes.items;
    double too_light = weight_left_out(profile);
    uint32_t depth = 0;
    size_t left_out = 0;
    VEC_FOR_EACH (node, &profile->order) {
        if (profile_weight(profile, *node) > too_light)
            depth = MAX(depth, nodes[*node].depth);
        else
            left_out++;
    }
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\">\n<title>",
            WIDTH, HEADING_HEIGHT + (depth + 1) * ROW_HEIGHT + FOOT_HEIGHT);
    print_title(out, profile);
    fprintf(out,
            "</title>\n<style><![CDATA[\n%s]]></style>\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n"
            "<text id=\"title\" x=\"1%%\" y=\"26\">",
            embedded_flame_style->text);
    print_title(out, profile);
    fputs("</text>\n<text id=\"summary\" x=\"1%\" y=\"50\">", out);
    print_summary(out, profile, left_out);
    fprintf(out, "</text>\n<svg id=\"frames\" x=\"1%%\" y=\"%d\" width=\"98%%\">\n",
            HEADING_HEIGHT);

    double *next_left = xcalloc(depth + 2, sizeof *next_left); /* By depth. */
    VEC_FOR_EACH (node, &profile->order) {
        if (profile_weight(profile, *node) <= too_light)
            continue;
        double *left = &next_left[nodes[*node].depth];
        print_frame(out, profile, *node, *left);
        left[1] = *left;
        *left += profile_weight(profile, *node);
    }
    free(next_left);
    fprintf(out, "</svg>\n<script><![CDATA[\n%s]]></script>\n</svg>\n",
            embedded_flame_script->text);
}
