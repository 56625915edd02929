/* The kernel events that are imported from text. */
#pragma once

#include "parser/text/systrace/tasks.h"

/* The worker's side. */
enum skip_cause systrace_emit(struct systrace_reader *reader, const struct systrace_line *line);

/* A call of a kernel function, which starts at the line's time. The line's tid may be NULL_CELL. */
void systrace_emit_call(struct systrace_reader *reader, const struct systrace_line *line,
                        struct bytes function, int64_t dur);

/* The lane's callback. Its context is the import. */
void systrace_apply(void *context, const struct event_record *record,
                    const struct event_store_view *store);
