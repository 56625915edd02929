/* Formats that are not read, so that a refusal can say what it saw. */
#include "parser/format.h"
#include "tokenizer/utf16.h"

#include <regex.h>
#include <stdio.h>

enum { HEAD_BYTES = 4096 };

/* clang-format off */
#define MAGIC(offset, literal, ...) {offset, {literal, sizeof(literal) - 1}, {__VA_ARGS__}}
/* clang-format on */

/* Only signatures that junk will not have by chance, which is why this is not libmagic. */
static const struct {
    size_t offset;
    struct bytes signature;
    struct other_format format;
} signatures[] = {
    MAGIC(0, "\x17\x08\x44tracing",
          "trace-cmd's binary data ('trace-cmd report' prints it as text, which is read)", true),
    MAGIC(0, "PERFFILE", "perf data from before Linux 3.4", true),
    MAGIC(0, "\0\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0",
          "a gperftools profile ('go tool pprof -proto' converts it)", true),
    MAGIC(0, "FLR\0", "a Java Flight Recorder file", true),
    MAGIC(0, "\xc1\x1f\xfc\xc1", "a CTF stream", true),
    MAGIC(0, "\x57\x1d\xd1\x75", "CTF metadata", true),
    MAGIC(0, "Nettrace", "a .NET EventPipe trace", true),
    MAGIC(7, " trace\0\0\0", "a Go execution trace", true),
    MAGIC(0, "\x02\x21\x4c\x18", "in lz4's legacy format (unpack it with 'lz4 -d')", true),
    MAGIC(0, "\x89PNG\r\n", "a picture"),
    MAGIC(0, "\xff\xd8\xff", "a picture"),
    MAGIC(0, "GIF8", "a picture"),
    MAGIC(0, "II*\0", "a picture"),
    MAGIC(0, "MM\0*", "a picture"),
    MAGIC(0, "RIFF", "a picture, sound or video"),
    MAGIC(4, "ftyp", "a picture or video"),
    MAGIC(0, "\x1a\x45\xdf\xa3", "a video"),
    MAGIC(0, "OggS", "a sound or video"),
    MAGIC(0, "%PDF-", "a PDF document"),
    MAGIC(0, "\177ELF", "a program"),
    MAGIC(0, "\xcf\xfa\xed\xfe", "a program"),
    MAGIC(0, "dex\n0", "a program"),
    MAGIC(0, "MDMP", "a crash dump"),
    MAGIC(0, "SQLite format 3", "an SQLite database"),
    MAGIC(0, "PAR1\x15", "a Parquet file"),
    MAGIC(0, "\0\5\26\7", "macOS file attributes"),
    MAGIC(0, "\0\0\0\1Bud1", "macOS folder settings"),
    MAGIC(0, "\xd0\xcf\x11\xe0", "a Windows document"),
};

#define SPACE "[[:space:]]*"
#define LINE "(^|\n)"

/* Extended regular expressions, for the start of a text. */
static const struct {
    const char *pattern;
    struct other_format format;
} texts[] = {
    {"^" SPACE "\\{" SPACE "\"snapshot\".*\"node_fields\"", {"a V8 heap snapshot", true}},
    {"^" SPACE "\\{.*\"meta\"" SPACE ":.*\"(stackwalk|interval)\"",
     {"a Firefox profile that is damaged at its start, or in one of the earliest forms", true}},
    {"^JAVA PROFILE 1\\.0[.0-9]*, created",
     {"an HPROF profile in text (only the binary form is read)", true}},
    {"^" SPACE "\\{.*speedscope\\.app/file-format", {"a speedscope profile", true}},
    {"^" SPACE "\\{.*\"resourceSpans\"", {"OpenTelemetry JSON", true}},
    {"^" SPACE "<\\?xml.*<trace-query-result", {"an Instruments export", true}},
    {LINE "packet:? ?\\{", {"a Perfetto trace in protobuf's text format", true}},
    {"^# ========\r?\n# captured on|" LINE
     "[^\n]+[ \t][0-9/]+ +(\\[[0-9]+\\] +)?[0-9]+\\.[0-9]{6,9}:[ \t]",
     {"the output of 'perf script' with no sample that has an address (print it with -F +ip)",
      true}},
    {LINE "[^\n]+-[0-9]+ +(\\([ 0-9-]+\\) +)?\\[[0-9]{3,}\\] [^\n]*[0-9]: ",
     {"kernel trace text that starts with a broken line, or whose clock or tracer is not read",
      true, true}},
    {"^(heap profile: +[0-9]+: |--- (heapz|contentionz|threadz) [0-9]|--- (contention|mutex):)|"
     "^(goroutine|threadcreate) profile: total ",
     {"a profile in pprof's old text form ('go tool pprof -proto' converts it)", true}},
};

static bool matches(const char *text, const char *pattern)
{
    regex_t compiled;
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB) != 0)
        return false;
    bool found = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return found;
}

const struct other_format *other_format_of(struct bytes content)
{
    static const struct other_format utf16 = {"UTF-16 text"};
    for (size_t i = 0; i < COUNT_OF(signatures); i++)
        if (bytes_start_with(bytes_after(content, signatures[i].offset), signatures[i].signature))
            return &signatures[i].format;
    if (is_utf16(content))
        return &utf16;
    char head[HEAD_BYTES];
    snprintf(head, sizeof head, "%.*s",
             BYTES_FORMAT(bytes_head(bytes_skip_bom(content), sizeof head)));
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (matches(head, texts[i].pattern))
            return &texts[i].format;
    return NULL;
}
