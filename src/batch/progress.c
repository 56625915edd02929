#include "batch/progress.h"

#include "base/macros.h"
#include "base/units.h"

#include <sys/ioctl.h>
#include <unistd.h>

#define REDRAW_SECONDS 0.1
#define BAR "########################"

struct progress progress_begin(int64_t total_bytes)
{
    return (struct progress){.total_bytes = total_bytes,
                             .began = monotonic_seconds(),
                             .is_terminal = isatty(STDERR_FILENO)};
}

static double share_done(const struct progress *progress)
{
    return progress->total_bytes ? (double)progress->done_bytes / (double)progress->total_bytes : 1;
}

void progress_end(struct progress *progress)
{
    if (progress->has_bar)
        fputs("\r\033[K", stderr);
    progress->has_bar = false;
    fflush(stderr);
}

void progress_note(struct progress *progress, const char *word, const char *source,
                   const char *error)
{
    progress_end(progress);
    if (!progress->is_terminal && progress->is_open_ended)
        fprintf(stderr, "[%s] ", format_size((uint64_t)progress->done_bytes).text);
    else if (!progress->is_terminal)
        fprintf(stderr, "[%3d%%] ", (int)(share_done(progress) * 100));
    fprintf(stderr, "%-7s ", word);
    print_printable(stderr, bytes_of(source));
    if (*error) {
        fputs(": ", stderr);
        print_printable(stderr, bytes_of(error));
    }
    fputc('\n', stderr);
}

void progress_trace(struct progress *progress, enum status status, const char *source,
                    const char *error)
{
    progress->traces++;
    if (!progress->is_terminal || status == STATUS_DAMAGED || status == STATUS_FAILED)
        progress_note(progress, status_name(status), source, error);
}

void progress_tick(struct progress *progress)
{
    double now = monotonic_seconds(), share = share_done(progress);
    if (!progress->is_terminal || (progress->has_bar && now < progress->drawn_at + REDRAW_SECONDS))
        return;
    double elapsed = MAX(now - progress->began, 1e-3);
    const int bar_size = sizeof BAR - 1;
    char line[256];
    if (progress->is_open_ended)
        snprintf(line, sizeof line, "%s read  %s done  %s/s",
                 format_size((uint64_t)progress->done_bytes).text,
                 format_count(progress->traces).text,
                 format_size((uint64_t)((double)progress->done_bytes / elapsed)).text);
    else
        snprintf(line, sizeof line, "[%-*.*s] %3d%%  %s done  %s/s  %s left", bar_size,
                 (int)(share * bar_size), BAR, (int)(share * 100),
                 format_count(progress->traces).text,
                 format_size((uint64_t)((double)progress->done_bytes / elapsed)).text,
                 share > 0 ? format_seconds(elapsed * (1 - share) / share).text : "?");
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    fprintf(stderr, "\r%.*s\033[K", window.ws_col ? window.ws_col - 1 : 79, line);
    fflush(stderr);
    progress->has_bar = true;
    progress->drawn_at = now;
}
