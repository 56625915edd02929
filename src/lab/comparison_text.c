#include "lab/comparison_text.h"

#include "base/units.h"
#include "query/output.h"
#include "query/spelling.h"

#include <ctype.h>
#include <math.h>

enum { BRIEF_ROWS = 10 }; /* Of each of the verdicts that need no action. */

static const char *const columns[] = {"verdict", "story",        "metric", "subject", "base", "new",
                                      "change",  "95% interval", "p",      "runs",    "note"};

static void print_markdown(FILE *out, const char *text)
{
    char *printable = spell_printable(bytes_of(text));
    for (const char *at = printable; *at; at++) {
        bool is_in_word =
            at > printable && isalnum((unsigned char)at[-1]) && isalnum((unsigned char)at[1]);
        if (strchr("<>&", *at))
            fputs(*at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;", out);
        else if (*at == '@') /* A zero-width space keeps it from notifying someone. */
            fputs("@&#8203;", out);
        else if (strchr("\\`*[]|~$", *at) || (*at == '_' && !is_in_word) ||
                 (*at == ':' && !is_in_word))
            fprintf(out, "\\%c", *at);
        else
            fputc(*at, out);
    }
    free(printable);
}

static void print_text(FILE *out, enum text_style style, const char *text)
{
    if (style == TEXT_MARKDOWN)
        print_markdown(out, text);
    else
        print_printable(out, bytes_of(text));
}

static const char *spell_value(double value, const char *unit)
{
    static const char *const steps[][5] = {
        {"ns", "us", "ms", "s"}, {"bytes", "kB", "MB", "GB"}, {"uJ", "mJ", "J"}};
    if (isnan(value))
        return "-";
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        for (size_t step = 1; steps[i][step] && fabs(value) >= 1000; step++)
            if (strcmp(unit, steps[i][step - 1]) == 0) {
                value /= 1000;
                unit = steps[i][step];
            }
    struct buffer text = {0};
    buffer_printf(&text, fabs(value) < 1000 ? "%.4g" : "%.0f", value);
    if (*unit && strcmp(unit, "count") != 0)
        buffer_printf(&text, " %s", unit);
    return text.items;
}

static void spell_finding(const struct finding *finding, const char *texts[COUNT_OF(columns)])
{
    const struct series *series = finding->series;
    const struct difference *difference = finding->difference;
    struct interval bounds = change_interval(difference);
    struct buffer change = {0}, interval = {0}, p = {0}, runs = {0};
    if (isfinite(difference->change))
        buffer_printf(&change, "%+.1f%%", 100 * difference->change);
    else
        buffer_append(&change, isnan(difference->change) ? BYTES("-") : BYTES("from 0"));
    if (!isnan(bounds.low))
        buffer_printf(&interval, "%+.1f%% to %+.1f%%", 100 * bounds.low, 100 * bounds.high);
    if (!isnan(difference->p))
        buffer_printf(&p, "%.2g", difference->p);
    buffer_printf(&runs, "%zu+%zu", difference->base.count, difference->new.count);
    const char *note = finding_note(finding);
    const char *const spelled[COUNT_OF(columns)] = {
        verdict_names[difference->verdict],
        story_title(series->story),
        series->metric,
        series->subject,
        spell_value(difference->base_median, series->unit),
        spell_value(difference->new_median, series->unit),
        change.items,
        interval.count ? interval.items : "-",
        p.count ? p.items : "-",
        runs.items,
        note ? note : ""};
    memcpy(texts, spelled, sizeof spelled);
}

/* Prints to the table if there is one, and otherwise as Markdown. */
static void print_row(FILE *out, struct output *table, const char *const *texts)
{
    struct cell cells[COUNT_OF(columns)];
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        cells[i] = cell_text(texts[i]);
        if (!table) {
            fputs("| ", out);
            print_markdown(out, texts[i]);
            fputs(i + 1 < COUNT_OF(columns) ? " " : " |\n", out);
        }
    }
    if (table)
        output_row(table, cells);
}

void print_findings(FILE *out, const struct comparison *comparison, enum text_style style, bool all)
{
    if (comparison->findings.count == 0)
        return;
    struct output *table = NULL;
    if (style == TEXT_PLAIN) {
        table = output_open(out, OUTPUT_TABLE, columns, COUNT_OF(columns));
    } else {
        print_row(out, NULL, columns);
        fputs("|---|---|---|---|--:|--:|--:|--:|--:|--:|---|\n", out);
    }
    size_t seen[VERDICT_COUNT] = {0}, hidden = 0;
    VEC_FOR_EACH (finding, &comparison->findings) {
        enum verdict verdict = finding->difference->verdict;
        if (++seen[verdict] > BRIEF_ROWS && verdict >= VERDICT_UNKNOWN && !all) {
            hidden++;
            continue;
        }
        const char *texts[COUNT_OF(columns)];
        spell_finding(finding, texts);
        print_row(out, table, texts);
    }
    if (table)
        output_close(table);
    fputc('\n', out);
    if (hidden)
        fprintf(out, "%s more rows are not shown; --all lists them.\n\n",
                format_count((int64_t)hidden).text);
}

static void print_item(FILE *out, enum text_style style, const char *name, const char *remark)
{
    /* In Markdown, a name that began the line could start a heading or another list. */
    fputs(style == TEXT_MARKDOWN ? "- \"" : "  ", out);
    print_text(out, style, name);
    fputs(style == TEXT_MARKDOWN ? "\": " : ": ", out);
    print_text(out, style, remark);
    fputc('\n', out);
}

void print_outcome(FILE *out, const struct comparison *comparison, enum text_style style)
{
    if (comparison->left_out.count) {
        fputs("Runs left out:\n", out);
        VEC_FOR_EACH (run, &comparison->left_out)
            print_item(out, style, (*run)->source, (*run)->left_out);
        fputc('\n', out);
    }
    if (comparison->gaps.count) {
        fputs("Stories that could not be judged:\n", out);
        VEC_FOR_EACH (gap, &comparison->gaps)
            print_item(out, style, story_title(gap->story), gap->problem);
        fputc('\n', out);
    }
    fputs("From ", out);
    print_text(out, style, comparison->base);
    fputs(" to ", out);
    print_text(out, style, comparison->new);
    for (int verdict = 0; verdict < VERDICT_COUNT; verdict++)
        fprintf(out, "%s %s %s", verdict ? "," : ":",
                format_count((int64_t)comparison->verdict_counts[verdict]).text,
                verdict_names[verdict]);
    fputs(".\n", out);
}
