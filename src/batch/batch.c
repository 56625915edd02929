#include "batch/batch.h"

#include "batch/inputs/inputs.h"
#include "batch/ledger.h"
#include "batch/scheduler.h"
#include "catalog/share_log.h"
#include "catalog/store.h"

struct intake {
    struct ledger *ledger;
    struct queue *queue;
};

static void consider(void *context, const struct input *input)
{
    const struct intake *intake = context;
    if (input->folder.data)
        labeller_add_input_folder(&intake->ledger->labeller, input->folder);
    if (input->problem || input->is_stream ||
        !ledger_keep_file(intake->ledger, input->file, input->stamp))
        queue_add(intake->queue, input);
}

bool batch_run(const struct batch_options *options, struct batch_summary *summary,
               struct error *error)
{
    *summary = (struct batch_summary){0};
    if (!inputs_check(&options->inputs, options->folder, error))
        return false;
    struct catalog *catalog = store_open(options->folder, CATALOG_CREATE, error);
    if (!catalog)
        return false;
    struct ledger ledger;
    ledger_begin(&ledger, catalog, options);
    struct intake intake = {&ledger, queue_open()};
    uint64_t listing = 0;
    char *first_name = inputs_first_name(&options->inputs);
    bool is_listed =
        inputs_list(&options->inputs, options->folder, consider, &intake, &listing, error);
    if (is_listed) {
        share_log_add(catalog, options->inputs.share, first_name, listing, false);
        summary->signal = scheduler_run(options, intake.queue, &ledger);
    }
    queue_close(intake.queue);
    bool is_complete = is_listed && !summary->signal;
    if (is_complete)
        share_log_add(catalog, options->inputs.share, first_name, listing, true);
    free(first_name);
    ledger_end(&ledger, is_complete, summary);
    store_close(catalog, options->sync, summary->signal == 0);
    return is_listed;
}
