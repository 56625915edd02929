#include "profile/formats.h"

#include "sql/functions/pprof.h"

#include <inttypes.h>
#include <zlib.h>

struct phrase profile_format_sum(const struct profile *profile, int64_t sum)
{
    struct phrase phrase;
    int size = snprintf(phrase.text, sizeof phrase.text, "%" PRId64 ".%06d", sum / profile->scale,
                        (int)(sum % profile->scale));
    while (phrase.text[size - 1] == '0')
        size--;
    phrase.text[size - (phrase.text[size - 1] == '.')] = '\0';
    return phrase;
}

/* The format has no escapes, so a semicolon becomes a colon. */
static void print_folded_name(FILE *out, struct bytes name)
{
    while (name.data) {
        print_printable(out, bytes_split(&name, ';'));
        if (name.data)
            fputc(':', out);
    }
}

void profile_write_folded(FILE *out, const struct profile *profile)
{
    VEC(uint32_t) names = {0}; /* By depth. */
    VEC_FOR_EACH (number, &profile->order) {
        const struct call_node *node = &profile->tree.nodes.items[*number];
        const int64_t *own = call_tree_values(&profile->tree, *number);
        *VEC_AT(&names, node->depth) = node->frame.name;
        if (!own[SIDE_NEW] && !own[SIDE_BASE])
            continue;
        if (*number == CALL_ROOT)
            fputs("[no stack]", out);
        for (size_t depth = 1; depth <= node->depth; depth++) {
            fputs(depth > 1 ? ";" : "", out);
            print_folded_name(out, profile_text(profile, names.items[depth]));
        }
        if (profile_is_comparison(profile))
            fprintf(out, " %s", profile_format_sum(profile, own[SIDE_BASE]).text);
        fprintf(out, " %s\n", profile_format_sum(profile, own[SIDE_NEW]).text);
    }
    VEC_FREE(&names);
}

static void write_gzip(FILE *out, struct bytes content)
{
    enum { GZIP_WINDOW = MAX_WBITS + 16, MEMORY_LEVEL = 8 };
    unsigned char piece[64 * KIB] = {0};
    z_stream stream = {.next_in = (Bytef *)content.data, .avail_in = (uInt)content.size};
    int code = deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL,
                            Z_DEFAULT_STRATEGY);
    while (code == Z_OK) {
        stream.next_out = piece;
        stream.avail_out = sizeof piece;
        code = deflate(&stream, Z_FINISH);
        fwrite(piece, 1, sizeof piece - stream.avail_out, out);
    }
    if (code != Z_STREAM_END)
        fatal("cannot compress the profile: %s", zError(code));
    deflateEnd(&stream);
}

void profile_write_pprof(FILE *out, const struct profile *profile)
{
    const struct profile_request *request = &profile->request;
    const struct profile_choice *choice = &request->choice;
    const char *type = choice->counted.name && !request->measure_name ? choice->counted.name
                                                                      : choice->measure->name;
    struct buffer unit_text = {0};
    buffer_printf(&unit_text, "%s%s", profile->scale == 1 ? "" : "micro", profile_unit(choice));
    const char *unit = unit_text.items;
    const struct pprof_value plain[] = {{type, unit}},
                             compared[] = {{"base", unit}, {"new", unit}, {"delta", unit}};
    bool compares = profile_is_comparison(profile);
    VEC(int64_t) values = {0};
    for (size_t node = 0; node < profile->tree.nodes.count; node++) {
        const int64_t *own = call_tree_values(&profile->tree, node);
        if (compares)
            VEC_PUSH(&values, own[SIDE_BASE]);
        VEC_PUSH(&values, own[SIDE_NEW]);
        if (compares)
            VEC_PUSH(&values, own[SIDE_NEW] - own[SIDE_BASE]);
    }
    sqlite3_str *message = sqlite3_str_new(NULL);
    int code = pprof_append(message, &profile->tree, compares ? compared : plain,
                            compares ? COUNT_OF(compared) : COUNT_OF(plain), values.items);
    if (code != SQLITE_OK)
        fatal("cannot make the profile: %s", sqlite3_errstr(code));
    write_gzip(out,
               (struct bytes){sqlite3_str_value(message), (size_t)sqlite3_str_length(message)});
    sqlite3_free(sqlite3_str_finish(message));
    VEC_FREE(&values);
    VEC_FREE(&unit_text);
}
