/* A place as text, in the format that docs/cursors.md specifies. */
#include "client/lib/cursor/cursor.h"
#include "core/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define NO_METHOD "-"

static void write_place(const rd_cursor_place *place, char text[RD_CHECKPOINT_BYTES])
{
    const size_t capacity = RD_CHECKPOINT_BYTES - RD_SEAL_BYTES;
    const rd_run *run = &place->run;
    /* Format 1 wherever it will do, since every release reads that. */
    bool coupled = run->coupling && rd_cursor_place_rest_of_draw(place);
    text[0] = '\0';
    rd_text_append(text, capacity,
                   RD_CHECKPOINT_TAG "%d:%" PRIu32 ":%s:%" PRIu64 ":%" PRIu64 ":%" PRIu64
                                     ":%" PRIu64,
                   coupled ? 2 : 1, place->version, place->engine->name, place->seed,
                   place->name_hash, place->stream, place->position.origin);
    if (run->distribution)
        rd_text_append(text, capacity, ":%" PRIu64 ":%s:%s:%s:%" PRIu32 ":%" PRIu32 ":%" PRIu32,
                       place->position.offset, run->distribution->name,
                       run->method ? run->method : NO_METHOD, rd_dtype_name(run->dtype), run->dims,
                       run->words_per_draw, run->values_per_draw);
    if (*place->source.backend)
        rd_text_append(text, capacity, ":%s:%" PRIu32, place->source.backend,
                       place->source.curand_version);
    if (coupled)
        rd_text_append(text, capacity, ":coupling=%" PRIu64, run->coupling);
    rd_seal(text, strlen(text));
}

randd_status randd_checkpoint(randd_cursor *cursor, const char **checkpoint)
{
    if (checkpoint)
        *checkpoint = NULL;
    randd_status status = rd_cursor_enter(cursor);
    if (status == RANDD_OK)
        status = rd_cursor_require(cursor, checkpoint, "checkpoint");
    if (status != RANDD_OK)
        return status;
    write_place(&cursor->place, cursor->checkpoint);
    *checkpoint = cursor->checkpoint;
    return RANDD_OK;
}

/* A whole checkpoint can name what only a later release has. */
static randd_status refuse_unknown(const char *part, const char *name, rd_error *error)
{
    if (error->status != RANDD_OK)
        return error->status;
    return rd_fail(error, RANDD_ERR_UNSUPPORTED,
                   "the checkpoint's %s, '%s', is unknown to librandd " RANDD_VERSION, part, name);
}

static const rd_distribution *find_distribution(const rd_engine *engine, const char *name)
{
    for (size_t index = 0; index < rd_catalogue_size(); index++) {
        const rd_distribution *entry = rd_catalogue_entry(index);
        if (strcmp(entry->name, name) == 0 && rd_distribution_serves(entry, engine))
            return entry;
    }
    return NULL;
}

static bool set_method(rd_run *run, const char *name)
{
    const rd_parameter *parameter = rd_method_parameter(run->distribution);
    if (!parameter)
        return strcmp(name, NO_METHOD) == 0;
    for (const char *const *word = parameter->words; *word; word++)
        if (strcmp(*word, name) == 0)
            run->method = *word;
    return run->method != NULL;
}

static randd_status read_run(rd_fields *fields, rd_cursor_place *place)
{
    rd_run *run = &place->run;
    place->position.offset = rd_fields_number(fields, "offset", 1, UINT64_MAX);
    const char *name = rd_fields_name(fields, "distribution");
    run->distribution = find_distribution(place->engine, name);
    if (!run->distribution)
        return refuse_unknown("distribution", name, fields->error);
    name = rd_fields_name(fields, "method");
    if (!set_method(run, name))
        return refuse_unknown("method", name, fields->error);
    name = rd_fields_name(fields, "dtype");
    run->dtype = rd_dtype_find(name);
    if (run->dtype == RD_DTYPE_NONE)
        return refuse_unknown("dtype", name, fields->error);
    run->dims = (uint32_t)rd_fields_number(fields, "dims", 1, UINT32_MAX);
    run->words_per_draw = (uint32_t)rd_fields_number(fields, "words per draw", 1, 4);
    run->values_per_draw = (uint32_t)rd_fields_number(fields, "values per draw", 1, UINT32_MAX);
    if (!place->engine->portable)
        place->source = rd_source_read(fields);
    return fields->error->status;
}

/* What format 2 adds to format 1. */
static randd_status read_named_fields(rd_fields *fields, rd_cursor_place *place)
{
    fields->bare = false;
    if (!fields->rest || rd_fields_has(fields, "coupling")) {
        place->run.coupling = rd_fields_number(fields, "coupling", 1, UINT64_MAX);
        if (!rd_cursor_place_rest_of_draw(place))
            rd_fields_refuse(fields, "offset");
    }
    if (fields->rest && strchr(fields->rest, '='))
        return refuse_unknown("field", strsep(&fields->rest, "="), fields->error);
    return fields->error->status;
}

static randd_status read_place(rd_fields *fields, rd_cursor_place *place)
{
    rd_error *error = fields->error;
    place->version = (uint32_t)rd_fields_number(fields, "version", 1, UINT32_MAX);
    const char *engine = rd_fields_name(fields, "engine");
    place->engine = rd_engine_find(engine);
    if (!place->engine)
        return refuse_unknown("engine", engine, error);
    place->seed = rd_fields_number(fields, "seed", 0, UINT64_MAX);
    place->name_hash = rd_fields_number(fields, "name hash", 0, UINT64_MAX);
    place->stream = rd_fields_number(fields, "stream", 0, UINT64_MAX);
    place->position.origin = rd_fields_number(fields, "origin", 0, UINT64_MAX);
    if (error->status != RANDD_OK || (fields->rest && read_run(fields, place) != RANDD_OK))
        return error->status;
    if (fields->format == 2 && read_named_fields(fields, place) != RANDD_OK)
        return error->status;
    if (fields->rest)
        rd_fields_refuse(fields, "end");
    return error->status == RANDD_OK ? rd_cursor_place_check(place, 0, error) : error->status;
}

randd_status randd_restore(randd_cursor *cursor, const char *checkpoint)
{
    if (!cursor)
        return RANDD_ERR_NO_MEMORY;
    rd_fields fields;
    rd_cursor_place place = {0};
    randd_status status = rd_fields_open(&fields, RD_CHECKPOINT, checkpoint, &cursor->error);
    if (status == RANDD_OK)
        status = read_place(&fields, &place);
    if (status == RANDD_OK)
        rd_cursor_jump(cursor, &place);
    free(fields.copy);
    return status;
}
