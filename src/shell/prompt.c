#include "shell/prompt.h"

#include "base/alloc.h"
#include "base/units.h"
#include "shell/completion.h"
#include "shell/prompt_commands.h"
#include "sql/token.h"

#include <histedit.h>
#include <locale.h>
#include <unistd.h>

enum { HISTORY_MAX = 1000, CHOICES_SHOWN_MAX = 100, SCREEN_WIDTH = 80 };

volatile sig_atomic_t prompt_interrupted;

struct console {
    struct prompt prompt;
    struct buffer pending; /* The lines of a statement that has not ended. */
    bool has_failed;
    EditLine *editor; /* NULL unless the input is a terminal, as are the next two. */
    History *history;
    char *history_path;
    char *line;
    size_t line_capacity;
};

static void note_interrupt(int number)
{
    (void)number;
    prompt_interrupted = true;
}

static struct console *console_of(EditLine *editor)
{
    void *console = NULL;
    el_get(editor, EL_CLIENTDATA, &console);
    return console;
}

static const char *prompt_text(EditLine *editor)
{
    return console_of(editor)->pending.count ? "... " : "> ";
}

static void show_choices(const struct completions *completions)
{
    size_t shown = MIN(completions->names.count, CHOICES_SHOWN_MAX), width = 0;
    for (size_t i = 0; i < shown; i++)
        width = MAX(width, strlen(completions->names.items[i]) + 2);
    for (size_t i = 0; i < shown; i++)
        fprintf(stderr, "%s%-*s", i % MAX(SCREEN_WIDTH / width, 1) ? "" : "\n", (int)width,
                completions->names.items[i]);
    if (shown < completions->names.count)
        fprintf(stderr, "\n(%zu more)", completions->names.count - shown);
    fputc('\n', stderr);
}

static unsigned char complete(EditLine *editor, int key)
{
    (void)key;
    struct console *console = console_of(editor);
    const LineInfo *line = el_line(editor);
    struct buffer text = {0};
    buffer_append(&text, buffer_bytes(&console->pending));
    buffer_append(&text, (struct bytes){line->buffer, (size_t)(line->lastchar - line->buffer)});
    struct completions completions =
        completions_find(console->prompt.loaded, buffer_bytes(&text),
                         console->pending.count + (size_t)(line->cursor - line->buffer));
    unsigned char outcome = completions.names.count ? CC_REFRESH : CC_ERROR;
    if (completions.shared_size > completions.word.size) {
        completions.names.items[0][completions.shared_size] = '\0';
        el_deletestr(editor, (int)completions.word.size);
        el_insertstr(editor, completions.names.items[0]);
    } else if (completions.names.count > 1) {
        show_choices(&completions);
        outcome = CC_REDISPLAY;
    }
    completions_free(&completions);
    VEC_FREE(&text);
    return outcome;
}

static void open_editor(struct console *console)
{
    setlocale(LC_CTYPE, "");
    HistEvent event;
    console->history = allocated(history_init());
    history(console->history, &event, H_SETSIZE, HISTORY_MAX);
    history(console->history, &event, H_SETUNIQUE, 1);
    const char *home = getenv("HOME");
    console->history_path = home ? xasprintf("%s/.tracemill_history", home) : NULL;
    if (home)
        history(console->history, &event, H_LOAD, console->history_path);
    EditLine *editor = console->editor = allocated(el_init("tracemill", stdin, stderr, stderr));
    el_set(editor, EL_CLIENTDATA, console);
    el_set(editor, EL_PROMPT, prompt_text);
    el_set(editor, EL_EDITOR, "emacs");
    el_set(editor, EL_SIGNAL, 1);
    el_set(editor, EL_HIST, history, console->history);
    el_wset(editor, EL_ADDFN, L"complete", L"Complete a name", complete); /* el_set() leaks. */
    el_set(editor, EL_BIND, "^I", "complete", NULL);
    el_set(editor, EL_BIND, "^R", "em-inc-search-prev", NULL);
    /* Without SA_RESTART, so that Ctrl-C also ends the reading of a line. */
    sigaction(SIGINT, &(struct sigaction){.sa_handler = note_interrupt}, NULL);
    fputs("End a statement with a semicolon. .help lists the commands.\n", stderr);
}

static void close_editor(struct console *console)
{
    signal(SIGINT, SIG_DFL);
    el_end(console->editor);
    history_end(console->history);
    free(console->history_path);
}

static void remember(struct console *console, struct bytes text)
{
    HistEvent event;
    char *entry = xasprintf("%.*s", BYTES_FORMAT(bytes_trim(text)));
    if (console->history && *entry && history(console->history, &event, H_ENTER, entry) > 0 &&
        console->history_path)
        history(console->history, &event, H_SAVE, console->history_path);
    free(entry);
}

/* Absent at the end of the input, and after Ctrl-C. */
static struct bytes read_line(struct console *console)
{
    int count = 0;
    if (console->editor)
        return bytes_of(el_gets(console->editor, &count));
    return getline(&console->line, &console->line_capacity, stdin) < 0 ? NO_BYTES
                                                                       : bytes_of(console->line);
}

static void note_outcome(struct console *console, bool is_done, const struct error *error)
{
    fflush(stdout);
    if (prompt_interrupted) {
        clearerr(stdout); /* The signal may have broken a write off. */
        fputc('\n', stderr);
    }
    if (!is_done)
        print_error(error->message);
    console->has_failed |= !is_done;
}

static void run_pending(struct console *console)
{
    struct error error;
    remember(console, buffer_bytes(&console->pending));
    note_outcome(console,
                 prompt_run_script(&console->prompt, "<input>",
                                   buffer_bytes(&console->pending).data, &error),
                 &error);
    VEC_FREE(&console->pending);
}

static bool is_blank(const struct buffer *sql)
{
    return token_at(buffer_bytes(sql), 0).kind == TOKEN_END;
}

static void take_line(struct console *console, struct bytes line)
{
    /* A line within a statement may start with a dot too. */
    if (is_blank(&console->pending) ? bytes_start_with(bytes_trim(line), BYTES("."))
                                    : prompt_command_of(line) != NULL) {
        struct error error;
        run_pending(console);
        remember(console, line);
        note_outcome(console, prompt_run_command(&console->prompt, line, &error), &error);
        return;
    }
    if (console->pending.count || bytes_trim(line).size)
        buffer_append(&console->pending, line);
    if (bytes_find(line, BYTES(";")) >= 0 && sqlite3_complete(console->pending.items))
        run_pending(console);
}

bool prompt_run(struct loaded *loaded, enum output_format format)
{
    struct console console = {{loaded, format}};
    if (isatty(STDIN_FILENO))
        open_editor(&console);
    while (!console.prompt.is_over) {
        prompt_interrupted = false;
        struct bytes line = read_line(&console);
        if (line.data) {
            prompt_interrupted = false;
            take_line(&console, line);
            continue;
        }
        console.prompt.is_over = !prompt_interrupted;
        if (console.editor)
            fputc('\n', stderr);
        else
            run_pending(&console);
        VEC_FREE(&console.pending);
    }
    if (console.editor)
        close_editor(&console);
    free(console.line);
    return console.editor || !console.has_failed;
}
