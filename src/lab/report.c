#include "lab/report_parts.h"

#include "base/alloc.h"
#include "catalog/share_log.h"
#include "config.h"
#include "lab/embedded.h"
#include "query/json.h"

enum {
    TRACES_SIZE_MAX = REPORT_SIZE_MAX / 3,
    ENDING_SIZE_MAX = 100000, /* The markup, styles and scripts. */
};

/* The policy forbids the page any request, whatever the names in it may hold. */
static const char head[] =
    "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
    "script-src 'unsafe-inline'; style-src 'unsafe-inline'\">\n"
    "<title>tracemill report</title>\n";

static void print_in_script(void *out, const char *text, size_t size)
{
    for (struct bytes rest = {text, size}; rest.data;) {
        struct bytes piece = bytes_split(&rest, '<');
        fwrite(piece.data, 1, piece.size, out);
        if (rest.data)
            fputs("\\u003c", out);
    }
}

yajl_gen script_json_open(FILE *out)
{
    yajl_gen json = allocated(yajl_gen_alloc(NULL));
    yajl_gen_config(json, yajl_gen_print_callback, print_in_script, out);
    return json;
}

static void write_labels_and_stories(yajl_gen json, const struct runs *runs)
{
    json_array_field(json, "labels");
    VEC_FOR_EACH (label, &runs->labels) {
        yajl_gen_map_open(json);
        json_field(json, "name", cell_text(label->name));
        json_field(json, "recorded_at", cell_text(label->recorded_at));
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
    json_array_field(json, "stories");
    VEC_FOR_EACH (story, &runs->stories) {
        yajl_gen_map_open(json);
        story_write_name(json, story);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

static void write_comparison(yajl_gen json, const struct comparison *comparison)
{
    json_text(json, BYTES("comparison"));
    yajl_gen_map_open(json);
    json_field(json, "base", cell_text(comparison_label(comparison, BASE)));
    json_field(json, "new", cell_text(comparison_label(comparison, NEW)));
    json_field(json, "left_out", cell_integer((int64_t)comparison->left_out.count));
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        json_field(json, verdict_names[verdict],
                   cell_integer((int64_t)comparison->verdict_counts[verdict]));
    int64_t striking = 0;
    VEC_FOR_EACH (finding, &comparison->findings)
        striking += difference_is_striking(finding->difference);
    json_field(json, "striking", cell_integer(striking));
    json_array_field(json, "gaps");
    VEC_FOR_EACH (gap, &comparison->gaps) {
        yajl_gen_map_open(json);
        story_write_name(json, gap->story);
        json_field(json, "problem", cell_text(gap->problem));
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
    yajl_gen_map_close(json);
}

static void write_notices(yajl_gen json, const struct report *report)
{
    json_array_field(json, "notices");
    char *shards = NULL;
    size_t size = 0;
    FILE *memory = allocated(open_memstream(&shards, &size));
    bool lacks_shares = share_log_print_missing(report->runs->catalog, memory, "Some ");
    if (fclose(memory) == 0 && lacks_shares)
        json_text(json, bytes_trim(bytes_of(shards)));
    free(shards);
    VEC_FOR_EACH (notice,
                  report->comparison ? &report->comparison->notices : &report->runs->notices)
        json_text(json, bytes_of(*notice));
    yajl_gen_array_close(json);
}

static void write_outline(yajl_gen json, const struct report *report)
{
    const struct runs *runs = report->runs;
    char *folder = realpath(runs->catalog->folder, NULL);
    json_field(json, "folder", cell_text(folder ? folder : runs->catalog->folder));
    free(folder);
    json_field(json, "version", cell_text(PACKAGE_STRING));
    json_field(json, "threshold", cell_real(report->sensitivity.threshold));
    json_field(json, "min_change", cell_real(report->sensitivity.min_change));
    write_labels_and_stories(json, runs);
    if (report->comparison)
        write_comparison(json, report->comparison);
    write_notices(json, report);
}

/* By way of memory, where its size can be told whatever `out` is. */
static void write_data(FILE *out, const struct report *report)
{
    char *text = NULL;
    size_t size = 0;
    FILE *memory = allocated(open_memstream(&text, &size));
    struct page page = {report, script_json_open(memory)};
    yajl_gen_map_open(page.json);
    write_outline(page.json, report);
    page_write_traces(&page, TRACES_SIZE_MAX);
    page_write_causes(&page);
    size_t used = (size_t)ftell(memory) + ENDING_SIZE_MAX;
    page_write_series(&page, REPORT_SIZE_MAX - MIN(used, REPORT_SIZE_MAX));
    yajl_gen_map_close(page.json);
    yajl_gen_free(page.json);
    if (fclose(memory) != 0)
        fatal("out of memory");
    fwrite(text, 1, size, out);
    free(text);
}

static void write_files(FILE *out, const char *before, const struct embedded_file *files,
                        const char *after)
{
    for (; files->path; files++)
        fprintf(out, "%s%s%s", before, files->text, after);
}

void report_write(FILE *out, const struct report *report)
{
    fputs(head, out);
    write_files(out, "<style>\n", embedded_styles, "</style>\n");
    write_files(out, "</head>\n<body>\n", embedded_markup, "");
    fputs("<script id=\"data\" type=\"application/json\">", out);
    write_data(out, report);
    fputs("</script>\n", out);
    write_files(out, "<script>\n", embedded_scripts, "</script>\n");
    fputs("</body>\n</html>\n", out);
}
