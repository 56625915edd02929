#include "pipeline/scans.h"

#include "base/file.h"
#include "base/hash.h"
#include "model/machine.h"
#include "model/metadata.h"
#include "parser/logcat/calendar.h"
#include "parser/trace_time.h"
#include "pipeline/manifest.h"

/* What a manifest may call a file, from the most exact. */
enum name_form { NAME_WHOLE, NAME_IN_ARCHIVE, NAME_WITHOUT_FOLDER, NAME_FORMS };

struct namesakes {
    const struct source *first, *second;
};

struct scans {
    struct imports *imports;
    struct sources *sources;
    struct manifest manifest;
    struct map namesakes; /* By name_key(). */
    struct map entries;   /* By a source's id, the first that is about it. */
    struct error *error;
};

static uint64_t name_key(const char *name, enum name_form form)
{
    return hash_bytes(bytes_of(manifest_path(name)), form);
}

static void add_name(struct scans *scans, const struct source *source, const char *name,
                     enum name_form form)
{
    struct namesakes *known = map_object(&scans->namesakes, name_key(name, form), sizeof *known);
    *(known->first ? &known->second : &known->first) = source;
}

static struct namesakes files_called(const struct scans *scans, const char *path)
{
    for (enum name_form form = 0; form < NAME_FORMS; form++) {
        const struct namesakes *known = map_find_object(&scans->namesakes, name_key(path, form));
        if (known)
            return *known;
    }
    return (struct namesakes){0};
}

static bool match_entries(struct scans *scans)
{
    VEC_FOR_EACH (source, &scans->sources->all) {
        add_name(scans, *source, source_full_name(*source), NAME_WHOLE);
        if ((*source)->parent)
            add_name(scans, *source, (*source)->name, NAME_IN_ARCHIVE);
        else
            add_name(scans, *source, path_name((*source)->name), NAME_WITHOUT_FOLDER);
    }
    VEC_FOR_EACH (file, &scans->manifest.files) {
        const struct namesakes files = files_called(scans, file->path);
        if (files.second)
            return fail(scans->error, "'%s' may be %s or %s; give the whole path", file->path,
                        source_full_name(files.first), source_full_name(files.second));
        if (files.first && !map_find(&scans->entries, (uint64_t)files.first->id))
            *map_add(&scans->entries, (uint64_t)files.first->id) = (uintptr_t)file;
    }
    return true;
}

static bool key_of(struct scans *scans, struct manifest_clock clock, clock_key *key)
{
    const uint32_t machine = clock.file ? machine_id_of(scans->imports->db, clock.machine) : 0;
    *key = clock_key_of(clock.clock ? clock.clock : CLOCK_KEY_TRACE_FILE, machine);
    if (clock.clock)
        return true;
    const struct source *source = files_called(scans, clock.file->path).first;
    if (!source || source->role != SOURCE_TRACE)
        return fail(scans->error, "'%s' is not among the traces", clock.file->path);
    *key = clock_key_of_file(*key, (uint32_t)source->id);
    return true;
}

static bool apply_entry(struct scans *scans, struct import *first, const struct manifest_file *file)
{
    const struct source *source = files_called(scans, file->path).first;
    if (!source)
        import_count(first, STAT_tracemill_manifest_files_missing);
    else if ((source->role == SOURCE_ARCHIVE || source->role == SOURCE_MANIFEST) &&
             (file->machine || file->machines.count || file->to.file))
        return fail(scans->error, "'%s' is an archive or a manifest, which has no machine or clock",
                    file->path);
    clock_key from = 0, to = 0;
    return !file->to.file ||
           (key_of(scans, file->from, &from) && key_of(scans, file->to, &to) &&
            (trace_time_relate(first, from, to, file->offset_ns) ||
             fail(scans->error,
                  "the clocks of '%s' contradict another entry, or relate a clock to itself; files "
                  "that are not given machines share all clocks",
                  file->path)));
}

static bool apply_manifest(struct scans *scans, struct import *first)
{
    const struct manifest *manifest = &scans->manifest;
    VEC_FOR_EACH (attribute, &manifest->attributes) {
        struct buffer name = {0};
        buffer_printf(&name, "manifest_attribute.%s", attribute->key);
        if (attribute->text)
            metadata_set_text(first, name.items, bytes_of(attribute->text));
        else
            metadata_set_int(first, name.items, attribute->number);
    }
    clock_key timeline = 0;
    if (manifest->timeline.clock && key_of(scans, manifest->timeline, &timeline))
        trace_time_fix(first, timeline);
    VEC_FOR_EACH (file, &manifest->files)
        if (!apply_entry(scans, first, file))
            return false;
    return true;
}

static bool read_manifest(struct scans *scans)
{
    const struct source *source = scans->sources->manifest;
    if (!manifest_read(&scans->manifest, source->input.content, scans->error) ||
        !match_entries(scans))
        return false;
    struct database *db = scans->imports->db;
    for (size_t i = 0; i < scans->manifest.machine_names.count; i++)
        machine_row_at(db, machine_id_of(db, MANIFEST_FIRST_MACHINE + i))->name =
            intern_c(db, scans->manifest.machine_names.items[i]);
    return true;
}

/* Among the traces' rows of `metadata`, as Perfetto does. */
static void list_manifest(struct database *db, const struct source *manifest)
{
    struct metadata_row *row = metadata_row_add(db);
    row->name = intern_c(db, "trace_type");
    row->key_type = intern_c(db, "single");
    row->str_value = intern_c(db, manifest->type);
    row->trace_id = manifest->id;
}

static bool blame(const struct scans *scans, const struct source *source)
{
    /* The one trace of an archive goes by the archive's name. */
    while (source->role == SOURCE_TRACE && source->parent && scans->sources->traces.count == 1)
        source = source->parent;
    return fail(scans->error, "%s: %s", source_full_name(source), scans->error->message);
}

static struct import *add_import(struct scans *scans, const struct source *source)
{
    const struct manifest_file *entry = map_find_object(&scans->entries, (uint64_t)source->id);
    struct file_machines machines = {0};
    if (entry && (entry->machine || entry->machines.count))
        machines = (struct file_machines){entry->machine, &entry->machines};
    struct import *import = imports_add_file(scans->imports, source->input.content, machines);
    if (!import->file_id)
        calendar_give(import, scans->sources->log_dates);
    if (entry && entry->to.file && !entry->from.clock)
        trace_time_pin(import);
    if (import->omits_ftrace_rows)
        import_count(import, STAT_tracemill_no_ftrace_raw);
    metadata_set_text(import, "trace_type", bytes_of(source->format->name));
    metadata_set_int(import, "trace_size_bytes", (int64_t)source->input.content.size);
    if (source->input.is_damaged)
        ++*stats_at(import->stats, STAT_tracemill_compressed_data_damaged,
                    (int64_t)source->input.damaged_at);
    return import;
}

/* What only the scan shows. */
static bool fits_manifest(const struct scans *scans, struct import *import)
{
    if (scans->imports->undeclared_machine)
        return fail(scans->error,
                    "it has packets of undeclared machine id %u; list all of its machines under "
                    "\"machines\" in the manifest",
                    scans->imports->undeclared_machine);
    return trace_time_obeys_pin(import) ||
           fail(scans->error, "the manifest takes it for a file with a single clock, which it is "
                              "not; name one of its clocks as \"clock\"");
}

bool scan_sources(struct imports *imports, struct sources *sources, struct scan_host host,
                  struct error *error)
{
    struct scans scans = {imports, sources, .error = error};
    if (sources->manifest && !read_manifest(&scans))
        return blame(&scans, sources->manifest);
    size_t unread = 0;
    VEC_FOR_EACH (each, &sources->traces) {
        struct source *source = *each;
        struct import *import = add_import(&scans, source);
        if (!import->file_id && !apply_manifest(&scans, import))
            return blame(&scans, sources->manifest);
        host.expansion_left = source->expansion_left;
        import->host = &host;
        if (!source->format->scan(import, source->input.content, error)) {
            if (!source->parent || ++unread == sources->traces.count)
                return blame(&scans, source);
            source->fault = pool_copy(bytes_of(error->message)).data;
        }
        if (!fits_manifest(&scans, import))
            return blame(&scans, source);
        imports_end_scan(imports);
        import->host = NULL;
    }
    if (sources->manifest)
        list_manifest(imports->db, sources->manifest);
    return true;
}
