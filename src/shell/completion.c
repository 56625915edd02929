#include "shell/completion.h"

#include "base/alloc.h"
#include "shell/prompt_commands.h"
#include "sql/library.h"
#include "sql/statement.h"
#include "sql/token.h"

#include <ctype.h>

#define TABLES                                                                               \
    "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') UNION SELECT name FROM " \
    "sqlite_temp_master"

/* A name that could drive the terminal is left out, and a private one until it is asked for. */
static void offer(struct completions *completions, struct bytes name)
{
    struct bytes word = completions->word;
    if (!name.size || !names_equal(bytes_head(name, word.size), word) ||
        (name.data[0] == '_' && !word.size))
        return;
    for (size_t i = 0; i < name.size; i++)
        if (!isalnum((unsigned char)name.data[i]) && name.data[i] != '_' && name.data[i] != '.')
            return;
    VEC_PUSH(&completions->names, xasprintf("%.*s", BYTES_FORMAT(name)));
}

/* Gives the number of rows. */
static size_t offer_rows(struct completions *completions, struct sql_session *session,
                         const char *sql)
{
    struct error unheard;
    size_t count = 0;
    for (sqlite3_stmt *row = sql_run(session, "", sql, &unheard); statement_next(row); count++)
        offer(completions, column_bytes(row, 0));
    sql_finish(session, &unheard);
    return count;
}

/* Those of the tables that the statement names, or else those of all that are stored. */
static void offer_columns(struct completions *completions, struct sql_session *session,
                          struct bytes text)
{
    size_t count = 0;
    struct token before = {0};
    FOR_EACH_TOKEN (token, text) {
        if (token.kind == TOKEN_WORD &&
            (token_is(before, "FROM") || token_is(before, "JOIN") || token_is(before, ","))) {
            char *sql =
                xasprintf("SELECT name FROM pragma_table_info('%.*s')", BYTES_FORMAT(token.text));
            count += offer_rows(completions, session, sql);
            free(sql);
        }
        before = token;
    }
    if (count == 0)
        offer_rows(completions, session,
                   "SELECT DISTINCT c.name FROM main.sqlite_master t, pragma_table_info(t.name, "
                   "'main') c WHERE t.name NOT GLOB '_*'");
}

static struct bytes word_before(struct bytes text, size_t end, bool takes_dots)
{
    size_t start = end;
    while (start && (isalnum((unsigned char)text.data[start - 1]) || text.data[start - 1] == '_' ||
                     (takes_dots && text.data[start - 1] == '.')))
        start--;
    return (struct bytes){text.data + start, end - start};
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static void put_in_order(struct completions *completions)
{
    VEC_SORT(&completions->names, compare_names);
    size_t kept = 0;
    VEC_FOR_EACH (name, &completions->names) {
        if (kept && strcmp(*name, completions->names.items[kept - 1]) == 0)
            free(*name);
        else
            completions->names.items[kept++] = *name;
    }
    completions->names.count = kept;
    if (kept == 0)
        return;
    const char *first = completions->names.items[0], *last = completions->names.items[kept - 1];
    while (first[completions->shared_size] &&
           first[completions->shared_size] == last[completions->shared_size])
        completions->shared_size++;
}

struct completions completions_find(const struct loaded *loaded, struct bytes text, size_t cursor)
{
    struct completions completions = {word_before(text, cursor, true)};
    struct bytes head = bytes_trim(bytes_head(text, cursor - completions.word.size));
    struct token keyword = token_at(word_before(head, head.size, false), 0);
    if (!head.size && bytes_start_with(completions.word, BYTES("."))) {
        for (const struct prompt_command *command = prompt_commands; command->name; command++)
            if (command->summary)
                offer(&completions, bytes_of(command->name));
    } else if (token_is(keyword, "MODULE")) {
        LIST_FOR_EACH (module, &loaded->sql.library->modules)
            if (sql_module_is_public(module))
                offer(&completions, bytes_of(module->name));
    } else {
        bool follows_dot = word_before(text, cursor, false).size < completions.word.size;
        completions.word = word_before(text, cursor, false);
        if (!follows_dot)
            offer_rows(&completions, loaded->session, TABLES);
        if (!token_is(keyword, "FROM") && !token_is(keyword, "JOIN") &&
            !bytes_start_with(head, BYTES(".")))
            offer_columns(&completions, loaded->session, text);
    }
    put_in_order(&completions);
    return completions;
}

void completions_free(struct completions *completions)
{
    VEC_FOR_EACH (name, &completions->names)
        free(*name);
    VEC_FREE(&completions->names);
}
