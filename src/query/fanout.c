#include "query/fanout.h"

#include "base/alloc.h"
#include "base/resources.h"
#include "process/supervisor.h"
#include "query/fanout.pb-c.h"
#include "query/open.h"
#include "query/rows.h"

#include <stdlib.h>

#define PIECE_BYTES (64 * KIB)
#define CELL_BYTES (1 + sizeof(int64_t))

/* How far workers may run ahead of the database whose turn it is. */
#define HELD_BYTES_MAX (32 * MIB)
enum { WINDOW = 2048 };

enum { END_OF_ROW = 0 };

/* Its arrays are in the heap, as `work` may emit in a pool scope. */
struct fanout_rows {
    Fanout__Piece piece;
    size_t cell_capacity, text_capacity;
};

struct held_piece {
    Fanout__Piece *piece;
    struct held_piece *next;
};

struct answer {
    struct held_piece *first, *last;
    bool is_over;
    char *failure;
};

struct worker {
    struct child child;
    bool is_busy;
    size_t index;
};

struct run {
    const struct fanout *fanout;
    struct supervisor supervisor;
    struct worker *workers;
    size_t worker_count;
    size_t turn, next; /* The oldest unfinished database, and the first that has not begun. */
    size_t held_bytes;
    struct answer answers[WINDOW]; /* By index, modulo the window. */
};

static size_t piece_size(const Fanout__Piece *piece)
{
    return piece->n_values * CELL_BYTES + piece->texts.len;
}

static void send_piece(Fanout__Piece *piece, bool is_last, char *failure)
{
    piece->is_last = is_last;
    piece->failure = failure;
    parent_send(&piece->base);
    piece->types.len = piece->n_values = piece->texts.len = 0;
}

static void put_text(struct fanout_rows *rows, struct bytes text)
{
    ProtobufCBinaryData *texts = &rows->piece.texts;
    if (texts->len + text.size > rows->text_capacity) {
        rows->text_capacity = texts->len + text.size + PIECE_BYTES;
        texts->data = xrealloc(texts->data, rows->text_capacity);
    }
    if (text.size)
        memcpy(texts->data + texts->len, text.data, text.size);
    texts->len += text.size;
}

static void put_cell(struct fanout_rows *rows, struct cell cell)
{
    Fanout__Piece *piece = &rows->piece;
    if (piece->n_values == rows->cell_capacity) {
        rows->cell_capacity += PIECE_BYTES / CELL_BYTES;
        piece->types.data = xrealloc(piece->types.data, rows->cell_capacity);
        piece->values = xrealloc(piece->values, rows->cell_capacity * sizeof *piece->values);
    }
    piece->types.data[piece->types.len++] = (uint8_t)cell.type;
    piece->values[piece->n_values++] = cell_has_text(cell)    ? (int64_t)cell.text.size
                                       : cell_is_number(cell) ? cell.integer
                                                              : 0;
    if (cell_has_text(cell))
        put_text(rows, cell.text);
}

void fanout_emit(struct fanout_rows *rows, const struct cell *cells, int count)
{
    for (int i = 0; i < count; i++)
        put_cell(rows, cells[i]);
    put_cell(rows, (struct cell){END_OF_ROW});
    if (piece_size(&rows->piece) >= PIECE_BYTES)
        send_piece(&rows->piece, false, NULL);
}

void fanout_emit_statement(struct fanout_rows *rows, sqlite3_stmt *statement)
{
    int count = sqlite3_column_count(statement);
    struct cell *cells = xcalloc((size_t)count + 1, sizeof *cells);
    while (statement_next(statement))
        fanout_emit(rows, cells_of_row(statement, cells), count);
    free(cells);
}

static bool work_on(const struct fanout *fanout, size_t index, struct fanout_rows *rows,
                    struct error *error)
{
    if (fanout->work_on_file)
        return fanout->work_on_file(fanout->context, fanout->paths[index], rows, error);
    struct sql_session *session = query_open_database(fanout->paths[index], fanout->options, error);
    bool is_done = session && fanout->work(fanout->context, index, session, rows, error);
    sql_close(session);
    return is_done;
}

static void serve(void *context)
{
    const struct run *run = context;
    struct fanout_rows rows = {FANOUT__PIECE__INIT};
    for (Fanout__Request *request; (request = parent_receive(&fanout__request__descriptor));) {
        struct error error;
        bool is_done = work_on(run->fanout, request->index, &rows, &error);
        send_piece(&rows.piece, true, is_done ? NULL : error.message);
        message_free(request);
    }
}

static void hold(struct run *run, struct answer *answer, Fanout__Piece *piece)
{
    struct held_piece *held = xcalloc(1, sizeof *held);
    held->piece = piece;
    *(answer->first ? &answer->last->next : &answer->first) = held;
    answer->last = held;
    run->held_bytes += piece_size(piece);
}

static void drop_first(struct run *run, struct answer *answer)
{
    struct held_piece *held = answer->first;
    answer->first = held->next;
    run->held_bytes -= piece_size(held->piece);
    message_free(held->piece);
    free(held);
}

static void hear(struct run *run, struct worker *worker)
{
    struct answer *answer = &run->answers[worker->index % WINDOW];
    struct error why;
    Fanout__Piece *piece = child_receive(&worker->child, &why);
    const char *failure = piece ? piece->failure : why.message;
    answer->failure = failure ? xstrdup(failure) : NULL;
    answer->is_over = !piece || piece->is_last;
    worker->is_busy = !answer->is_over;
    if (piece)
        hold(run, answer, piece);
}

static void assign(struct run *run, struct worker *worker)
{
    worker->child.owner = worker;
    if (!child_is_running(&worker->child))
        child_start(&worker->child, &run->supervisor);
    worker->is_busy = true;
    Fanout__Request request = FANOUT__REQUEST__INIT;
    request.index = worker->index = run->next++;
    child_send(&worker->child, &request.base);
}

/* Gives work to idle workers, and waits until one has answered. */
static void exchange(struct run *run)
{
    for (struct worker *worker = run->workers; worker < run->workers + run->worker_count;
         worker++) {
        if (!worker->is_busy && run->next < MIN(run->fanout->count, run->turn + WINDOW))
            assign(run, worker);
        worker->child.is_muted =
            !worker->is_busy || (worker->index != run->turn && run->held_bytes >= HELD_BYTES_MAX);
    }
    hear(run, supervisor_wait(&run->supervisor, FOREVER)->owner);
}

static bool take_rows(const struct run *run, const Fanout__Piece *piece, struct error *error)
{
    struct cell *cells = xmalloc((piece->n_values + 1) * sizeof *cells);
    const char *text = piece->texts.data ? (const char *)piece->texts.data : "";
    bool goes_on = true;
    for (size_t i = 0, count = 0; goes_on && i < piece->n_values; i++) {
        struct cell *cell = &cells[count++];
        *cell = (struct cell){piece->types.data[i], .integer = piece->values[i]};
        if (cell_has_text(*cell)) {
            cell->text = (struct bytes){text, (size_t)piece->values[i]};
            text += cell->text.size;
        } else if (cell->type == END_OF_ROW) {
            goes_on = run->fanout->take_row(run->fanout->context, run->turn, cells, (int)count - 1,
                                            error);
            count = 0;
        }
    }
    free(cells);
    return goes_on;
}

static void forget(struct run *run, struct answer *answer)
{
    while (answer->first)
        drop_first(run, answer);
    free(answer->failure);
    *answer = (struct answer){0};
}

static bool take_answers(struct run *run, struct error *error)
{
    for (; run->turn < run->next; run->turn++) {
        struct answer *answer = &run->answers[run->turn % WINDOW];
        for (; answer->first; drop_first(run, answer))
            if (!take_rows(run, answer->first->piece, error))
                return false;
        if (!answer->is_over)
            break;
        if (!run->fanout->take_end(run->fanout->context, run->turn, answer->failure, error))
            return false;
        forget(run, answer);
    }
    return true;
}

bool fanout_run(const struct fanout *fanout, struct error *error)
{
    struct run *run = xcalloc(1, sizeof *run);
    run->fanout = fanout;
    run->supervisor = (struct supervisor){serve, run, &fanout__piece__descriptor};
    run->worker_count = fanout->jobs ? fanout->jobs : available_cores();
    run->workers = xcalloc(run->worker_count, sizeof *run->workers);
    bool going = true;
    while (going && run->turn < fanout->count) {
        exchange(run);
        going = take_answers(run, error);
    }
    supervisor_stop(&run->supervisor);
    for (size_t index = run->turn; index < run->next; index++)
        forget(run, &run->answers[index % WINDOW]);
    free(run->workers);
    free(run);
    return going;
}
