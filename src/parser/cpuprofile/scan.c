/* The profiles that V8 gives to DevTools and Node: a .cpuprofile, which is a call tree and a list
 * of samples with their times, and a .heapprofile, which is such a tree with a size in each node.
 */
#include "model/aggregates.h"
#include "model/threads.h"
#include "parser/cpuprofile/nodes.h"
#include "parser/format.h"
#include "parser/json_file.h"
#include "parser/text.h"
#include "parser/trace_time.h"

#define CPU_NAME "cpuprofile"
#define HEAP_NAME "heapprofile"

enum { UNKNOWN_ID = -1 }; /* The file does not say whose profile it is. */
enum { US_TO_NS_POWER = 3, FIRST_NODE_BYTES = 4096 };

enum { NODES, HEAD, START, SAMPLES, DELTAS, TIMES, MEMBERS };

static const char *const keys[] = {"nodes",      "head",       "startTime", "samples",
                                   "timeDeltas", "timestamps", NULL};

/* The debugging protocol's reply has the profile under a key. */
static const char *const wrapper_keys[] = {"profile", "cpuProfile", NULL};

static struct bytes first_node(struct bytes content)
{
    static const char *const tree_keys[] = {"nodes", "head", NULL};
    struct bytes tree = json_file_find(content, tree_keys);
    if (!tree.size)
        tree = json_file_find(json_file_find(content, wrapper_keys), tree_keys);
    take_char(&tree, '[');
    return bytes_head(skip_spaces(tree), FIRST_NODE_BYTES);
}

static bool is_heap_profile(struct bytes content)
{
    const struct bytes node = first_node(content);
    return json_file_member(node, "callFrame").size && json_file_member(node, "selfSize").size;
}

static bool is_cpu_profile(struct bytes content)
{
    const struct bytes node = first_node(content), frame = json_file_member(node, "callFrame");
    if (frame.size)
        return json_file_member(frame, "functionName").size &&
               !json_file_member(node, "selfSize").size;
    return json_file_member(node, "functionName").size && json_file_member(node, "hitCount").size;
}

static void find_members(struct import *import, struct bytes trace, struct bytes values[MEMBERS])
{
    json_file_members(import, trace, keys, values);
    if (!values[NODES].size && !values[HEAD].size)
        json_object_members(import, json_file_find(trace, wrapper_keys), keys, values);
}

static void add_sums(struct import *import, const struct v8_profile *profile,
                     const struct node_sums *sums, const struct aggregate_type *type)
{
    const int64_t id = aggregate_profile_add(import, type);
    VEC_FOR_EACH (sum, sums)
        aggregate_add(import, id, v8_profile_callsite(import, profile, sum->node), sum->value,
                      NULL_CELL);
}

/* Returns how many had a time. After one that is unreadable, no later time can be trusted. */
static size_t add_samples(struct import *import, const struct v8_profile *profile,
                          const struct bytes values[MEMBERS])
{
    const bool has_deltas = values[DELTAS].size;
    struct bytes samples = values[SAMPLES], times = values[has_deltas ? DELTAS : TIMES];
    if (!take_char(&samples, '[') || !take_char(&times, '['))
        return 0;
    int64_t ts = 0, time = 0, node = 0;
    text_to_scaled(values[START], US_TO_NS_POWER, &ts);
    size_t count = 0;
    bool is_timed = true;
    for (struct bytes item; (item = json_take_item(&samples)).size; count += is_timed) {
        is_timed = is_timed && bytes_to_int(item, 10, &node) &&
                   text_to_scaled(json_take_item(&times), US_TO_NS_POWER, &time);
        ts = has_deltas ? time_add(ts, time) : time;
        if (is_timed && ts >= 0 && v8_profile_callsite(import, profile, node) != NULL_CELL)
            v8_profile_add_sample(import, profile, ts, node);
        else
            import_count(import, STAT_tracemill_cpuprofile_samples_skipped);
    }
    if (!has_deltas) /* The old form may add the time at which the last sample ends. */
        json_take_item(&times);
    while (is_timed && json_take_item(&times).size)
        import_count(import, STAT_tracemill_cpuprofile_samples_skipped);
    return count;
}

static struct node_sums hits_of_samples(struct bytes samples)
{
    struct node_sums hits = {0};
    take_char(&samples, '[');
    for (int64_t node = 0; bytes_to_int(json_take_item(&samples), 10, &node);)
        VEC_PUSH(&hits, (struct node_sum){node, 1});
    return hits;
}

static bool scan_cpu_profile(struct import *import, struct bytes trace, struct error *error)
{
    (void)error;
    trace_time_choose(import, CLOCK_KEY_TRACE_FILE);
    struct bytes values[MEMBERS] = {0};
    find_members(import, trace, values);
    struct v8_profile *profile = v8_profile_new(import, UNKNOWN_ID, UNKNOWN_ID);
    struct node_sums hits =
        cpuprofile_read_nodes(import, profile, values[values[NODES].size ? NODES : HEAD]);
    if (add_samples(import, profile, values)) {
        thread_set_name(import, thread_get_in_process(import, UNKNOWN_ID, UNKNOWN_ID),
                        intern_c(import->db, "JavaScript"), THREAD_NAME_OTHER);
        return true;
    }
    if (!hits.count)
        hits = hits_of_samples(values[SAMPLES]);
    if (hits.count) {
        import_count(import, STAT_tracemill_cpuprofile_untimed);
        add_sums(
            import, profile, &hits,
            &(struct aggregate_type){CPU_NAME, BYTES("samples"), BYTES("count"), true, NULL_CELL});
    }
    return true;
}

static bool scan_heap_profile(struct import *import, struct bytes trace, struct error *error)
{
    (void)error;
    struct bytes values[MEMBERS] = {0};
    find_members(import, trace, values);
    struct v8_profile *profile = v8_profile_new(import, UNKNOWN_ID, UNKNOWN_ID);
    const struct node_sums sizes = cpuprofile_read_nodes(import, profile, values[HEAD]);
    add_sums(import, profile, &sizes,
             &(struct aggregate_type){HEAP_NAME, BYTES("space"), BYTES("bytes"), true, NULL_CELL});
    return true;
}

const struct trace_format cpuprofile_format = {CPU_NAME, is_cpu_profile, scan_cpu_profile,
                                               .kind = FILE_PROFILE};
const struct trace_format heapprofile_format = {HEAP_NAME, is_heap_profile, scan_heap_profile,
                                                .kind = FILE_HEAP_DUMP};
