/* Profiles of the Firefox Profiler. In the raw form, which Firefox and converters write, each child
 * process is a whole profile inside its parent's. The processed form, which the viewer and samply
 * write, has all threads in one list. */
#include "model/model.h"
#include "parser/format.h"
#include "parser/gecko/events.h"
#include "parser/json_file.h"
#include "parser/text.h"
#include "parser/trace_time.h"

/* Recordings of the developer tools have the profile under this. */
#define WRAPPER_KEY "profile"

enum { PROCESS_DEPTH_MAX = 8 };

struct reading {
    struct import *import;
    uint32_t lane;
    double start_ms;      /* Of the outermost process, since 1970. */
    struct map named_ids; /* The numbers given to threads whose id is a text, by its hash. */
    struct buffer text;
};

/* The members of a thread. "shared" may have those from STRING_TABLE on. */
enum {
    NAME,
    PID,
    TID,
    SAMPLES,
    MARKERS,
    JS_ALLOCATIONS,
    NATIVE_ALLOCATIONS,
    STRING_TABLE,
    STRING_ARRAY,
    STACKS,
    FRAMES,
    FUNCTIONS,
    THREAD_MEMBERS
};

static const char *const thread_keys[] = {"name",
                                          "pid",
                                          "tid",
                                          "samples",
                                          "markers",
                                          "jsAllocations",
                                          "nativeAllocations",
                                          "stringTable",
                                          "stringArray",
                                          "stackTable",
                                          "frameTable",
                                          "funcTable",
                                          NULL};

enum { META, THREADS, SHARED, PROCESSES, COUNTERS, PROFILE_MEMBERS };

static const char *const profile_keys[] = {"meta",      "threads",  "shared",
                                           "processes", "counters", NULL};

struct tables {
    struct gecko_strings strings;
    struct gecko_stacks stacks;
};

/* What the members have of their own. Frames may be named by the shared strings. */
static struct tables read_tables(struct import *import, const struct bytes *members,
                                 const struct tables *shared)
{
    struct tables own = {
        gecko_read_strings(members[members[STRING_ARRAY].size ? STRING_ARRAY : STRING_TABLE])};
    own.stacks = gecko_read_stacks(
        import, &(struct gecko_stack_tables){members[STACKS], members[FRAMES], members[FUNCTIONS]},
        own.strings.count || !shared ? &own.strings : &shared->strings);
    return own;
}

static void free_tables(struct tables *tables)
{
    VEC_FREE(&tables->strings);
    VEC_FREE(&tables->stacks);
}

/* A number, in quotes or not. */
static bool read_id(struct bytes value, struct gecko_id *id)
{
    struct bytes text = json_unquoted(value);
    int64_t reuse = 0;
    const bool is_number = take_whole(&text, &id->number) &&
                           (!take_char(&text, '.') || take_whole(&text, &reuse)) && !text.size;
    *id = is_number ? (struct gecko_id){id->number, (uint64_t)reuse} : (struct gecko_id){0};
    return is_number;
}

static struct gecko_thread *identify_thread(struct reading *reading, const struct bytes *members)
{
    struct gecko_thread *thread = pool_alloc(sizeof *thread);
    thread->name = intern(reading->import->db, json_string(members[NAME], &reading->text));
    read_id(members[PID], &thread->pid);
    if (!members[TID].size) {
        import_count(reading->import, STAT_tracemill_gecko_threads_without_id);
    } else if (!read_id(members[TID], &thread->tid)) {
        uint64_t *number = map_slot(&reading->named_ids, text_hash(members[TID]));
        *number = *number ? *number : reading->named_ids.count;
        thread->tid.number = -(int64_t)*number;
    }
    return thread;
}

static void read_thread(struct reading *reading, struct gecko_scope scope, struct bytes object,
                        const struct tables *shared)
{
    struct import *import = reading->import;
    struct bytes members[THREAD_MEMBERS] = {0};
    json_object_members(import, object, thread_keys, members);
    struct tables own = read_tables(import, members, shared);
    scope.thread = identify_thread(reading, members);
    scope.strings = own.strings.count ? &own.strings : &shared->strings;
    scope.stacks = own.stacks.count ? &own.stacks : &shared->stacks;
    gecko_read_samples(&scope, members[SAMPLES]);
    gecko_read_markers(&scope, members[MARKERS]);
    stats_add(import->stats, STAT_tracemill_gecko_tables_skipped,
              !!members[JS_ALLOCATIONS].size + !!members[NATIVE_ALLOCATIONS].size);
    free_tables(&own);
}

static struct gecko_categories read_categories(struct reading *reading, struct bytes meta)
{
    struct gecko_categories categories = {0};
    struct bytes list = json_file_member(meta, "categories");
    if (!take_char(&list, '['))
        return categories;
    for (struct bytes category; (category = json_take_item(&list)).size;) {
        struct bytes name = json_file_member(category, "name");
        VEC_PUSH(&categories,
                 intern(reading->import->db, json_string(json_take_value(&name), &reading->text)));
    }
    return categories;
}

static double start_of(struct bytes meta, double otherwise)
{
    struct bytes start = json_file_member(meta, "startTime");
    struct number number;
    return text_to_number(json_take_value(&start), &number) ? number.real : otherwise;
}

static void read_threads(struct reading *reading, const struct bytes *members)
{
    struct import *import = reading->import;
    struct bytes shared_members[THREAD_MEMBERS] = {0}, threads = members[THREADS];
    json_object_members(import, members[SHARED], thread_keys, shared_members);
    struct tables shared = read_tables(import, shared_members, NULL);
    struct gecko_categories categories = read_categories(reading, members[META]);
    const struct gecko_scope scope = {import, reading->lane,
                                      .start_ms = start_of(members[META], reading->start_ms) -
                                                  reading->start_ms,
                                      .categories = &categories};
    take_char(&threads, '[');
    for (struct bytes thread; (thread = json_take_item_or_rest(&threads)).size;) {
        if (thread.data[0] == '"') /* Before version 5, a child process was a string here. */
            import_count(import, STAT_tracemill_gecko_processes_skipped);
        else
            read_thread(reading, scope, thread, &shared);
    }
    free_tables(&shared);
    VEC_FREE(&categories);
}

/* NOLINTNEXTLINE(misc-no-recursion): to PROCESS_DEPTH_MAX. */
static void read_process(struct reading *reading, const struct bytes *members, int depth)
{
    struct import *import = reading->import;
    read_threads(reading, members);
    struct bytes counters = members[COUNTERS], children = members[PROCESSES];
    take_char(&counters, '[');
    while (json_take_item(&counters).size)
        import_count(import, STAT_tracemill_gecko_tables_skipped);
    take_char(&children, '[');
    for (struct bytes child; (child = json_take_item_or_rest(&children)).size;) {
        struct bytes child_members[PROFILE_MEMBERS] = {0};
        if (depth == PROCESS_DEPTH_MAX || child.data[0] == '"') {
            import_count(import, STAT_tracemill_gecko_processes_skipped);
            continue;
        }
        json_object_members(import, child, profile_keys, child_members);
        read_process(reading, child_members, depth + 1);
    }
}

static bool scan_profile(struct import *import, struct bytes trace, struct error *error)
{
    (void)error;
    trace_time_choose(import, CLOCK_KEY_TRACE_FILE);
    struct bytes members[PROFILE_MEMBERS] = {0};
    json_file_members(import, trace, profile_keys, members);
    if (!members[META].size)
        json_object_members(import, json_file_member(trace, WRAPPER_KEY), profile_keys, members);
    struct reading reading = {import, gecko_add_lane(import), start_of(members[META], 0)};
    read_process(&reading, members, 0);
    return true;
}

static bool is_bare_profile(struct bytes content)
{
    static const char *const telling_keys[] = {"stackwalk", "preprocessedProfileVersion",
                                               "markerSchema", NULL};
    const struct bytes meta = json_file_member(content, "meta");
    if (!meta.size)
        return false;
    struct bytes threads = json_file_member(content, "threads");
    take_char(&threads, '[');
    /* The earliest versions have a list of samples, or keep their threads elsewhere. */
    const struct bytes samples = json_file_member(threads, "samples");
    if (samples.size)
        return samples.data[0] == '{' && (json_file_member(threads, "stackTable").size ||
                                          json_file_member(meta, "interval").size);
    struct bytes categories = json_file_member(meta, "categories");
    take_char(&categories, '[');
    return (json_file_find(meta, telling_keys).size ||
            json_file_member(categories, "subcategories").size) &&
           !json_file_member(content, "profileJSON").size;
}

static bool is_profile(struct bytes content)
{
    return is_bare_profile(content) || is_bare_profile(json_file_member(content, WRAPPER_KEY));
}

const struct trace_format gecko_format = {"gecko", is_profile, scan_profile, .kind = FILE_PROFILE};
