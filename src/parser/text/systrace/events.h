/* The kernel events that are imported from text. */
#pragma once

#include "parser/text/systrace/lines.h"

/* The worker's side. */
void systrace_emit(struct decoder *decoder, uint32_t lane, const struct systrace_line *line,
                   struct buffer *scratch);

/* The lane's callback. Its context is the import. */
void systrace_apply(void *context, const struct event_record *record,
                    const struct shard_view *shard);
