#include "client/lib/cursor/checkpoint.h"

#include "core/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define NO_METHOD "-"

/* The fields of format 1 stand for the first run of calls, unless those can be of two kinds. */
static bool needs_history(const rd_cursor_state *state)
{
    return rd_keeps_history(state->engine) && state->run.distribution &&
           (state->position.origin != 0 ||
            (state->run.kind >= RD_KIND_POISSON && rd_curand_has_large_poisson(state->engine->id)));
}

static randd_status add_history(const rd_cursor_state *state, rd_checkpoint *checkpoint,
                                rd_error *error)
{
    char *history;
    if (rd_history_write(state->history, rd_history_values(state->history), &history, error) !=
        RANDD_OK)
        return error->status;
    char *text = checkpoint->with_history = malloc(RD_CHECKPOINT_BYTES + strlen(history));
    if (text) {
        char *end = stpcpy(stpcpy(stpcpy(text, checkpoint->brief), ":history="), history);
        rd_token_add_checksum(text, (size_t)(end - text));
    }
    free(history);
    return text ? RANDD_OK
                : rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory for the checkpoint");
}

randd_status rd_checkpoint_write(const rd_cursor_state *state, rd_checkpoint *checkpoint,
                                 rd_error *error)
{
    free(checkpoint->with_history);
    checkpoint->with_history = NULL;
    char *text = checkpoint->brief;
    const size_t capacity = RD_CHECKPOINT_BYTES - RD_CHECKSUM_BYTES;
    const rd_run *run = &state->run;
    /* Format 1 wherever it is enough, since every release reads it. */
    bool coupled = run->coupling && rd_cursor_state_rest_of_draw(state);
    bool has_history = state->history && needs_history(state);
    int format = coupled || run->per_value || run->switched || has_history ? 2 : 1;
    text[0] = '\0';
    rd_text_append(text, capacity,
                   RD_CHECKPOINT_TAG "%d:%" PRIu32 ":%s:%" PRIu64 ":%" PRIu64 ":%" PRIu64
                                     ":%" PRIu64,
                   format, state->version, state->engine->name, state->seed, state->name_hash,
                   state->stream, state->position.origin);
    if (run->distribution)
        rd_text_append(text, capacity, ":%" PRIu64 ":%s:%s:%s:%" PRIu32 ":%" PRIu32 ":%" PRIu64,
                       state->position.offset, run->distribution->name,
                       run->method ? run->method : NO_METHOD, rd_dtype_name(run->dtype), run->dims,
                       run->words_per_draw, run->values_per_draw);
    if (run->distribution && *state->provenance.backend)
        rd_text_append(text, capacity, ":%s:%" PRIu32, state->provenance.backend,
                       state->provenance.curand_version);
    if (coupled)
        rd_text_append(text, capacity, ":coupling=%" PRIu64, run->coupling);
    if (run->per_value)
        rd_text_append(text, capacity, ":per-value=1");
    const rd_parameter *choice = run->switched ? rd_switch_parameter(run->distribution) : NULL;
    if (choice)
        rd_text_append(text, capacity, ":%s=%d", choice->name, choice->default_value == 0);
    if (has_history)
        return add_history(state, checkpoint, error);
    rd_token_add_checksum(text, strlen(text));
    return RANDD_OK;
}

/* An undamaged checkpoint may name something that only a later release has. */
static randd_status refuse_unknown(const char *part, const char *name, rd_error *error)
{
    if (error->status != RANDD_OK)
        return error->status;
    return rd_fail(error, RANDD_ERR_UNSUPPORTED,
                   "the checkpoint's %s, '%s', is unknown to librandd " RANDD_VERSION, part, name);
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

static randd_status read_run(rd_fields *fields, rd_cursor_state *state)
{
    rd_run *run = &state->run;
    state->position.offset = rd_fields_number(fields, "offset", 1, UINT64_MAX);
    const char *name = rd_fields_name(fields, "distribution");
    run->distribution = rd_catalogue_find(name, state->engine, NULL);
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
    run->has_epochs = rd_is_permutation(run->distribution);
    run->values_per_draw =
        run->has_epochs ? rd_fields_number(fields, "n", state->position.offset, UINT64_C(1) << 63)
                        : rd_fields_number(fields, "values per draw", 1, UINT32_MAX);
    if (!state->engine->portable) {
        const rd_curand_call call = {.function = rd_curand_function_of(run->distribution)};
        run->kind = rd_curand_kind_of(state->engine->id, &call, run->dtype);
        state->provenance = rd_provenance_read(fields);
    }
    return fields->error->status;
}

static void read_history(rd_fields *fields, rd_cursor_state *state)
{
    if (rd_history_read(rd_fields_text(fields, "history"), &state->history, fields->error) !=
        RANDD_OK)
        return;
    uint64_t values = rd_history_values(state->history), count;
    rd_curand_kind last = rd_history_kind_at(state->history, values - 1, &count);
    if (last == RD_KIND_LARGE_POISSON && state->run.kind == RD_KIND_POISSON)
        state->run.kind = last;
    if (!needs_history(state) || last != state->run.kind || values < state->position.offset ||
        values - state->position.offset != state->position.origin)
        rd_fields_refuse(fields, "history");
}

/* What format 2 adds to format 1. */
static randd_status read_named_fields(rd_fields *fields, rd_cursor_state *state)
{
    rd_fields_expect_keys(fields);
    const rd_parameter *choice = fields->rest ? rd_switch_parameter(state->run.distribution) : NULL;
    if (rd_fields_has(fields, "history")) {
        read_history(fields, state);
    } else if (rd_fields_has(fields, "per-value")) {
        state->run.per_value = rd_fields_number(fields, "per-value", 1, 1);
        if (!state->engine->portable || !rd_takes_arrays(state->run.distribution))
            rd_fields_refuse(fields, "distribution");
    } else if (choice && rd_fields_has(fields, choice->name)) {
        uint64_t other = choice->default_value == 0;
        state->run.switched = rd_fields_number(fields, choice->name, other, other) == other;
    } else if (!fields->rest || rd_fields_has(fields, "coupling")) {
        state->run.coupling = rd_fields_number(fields, "coupling", 1, UINT64_MAX);
        if (!rd_cursor_state_rest_of_draw(state))
            rd_fields_refuse(fields, "offset");
    }
    rd_fields_refuse_unknown(fields);
    return fields->error->status;
}

static randd_status read_state(rd_fields *fields, rd_cursor_state *state)
{
    rd_error *error = fields->error;
    state->version = (uint32_t)rd_fields_number(fields, "version", 1, UINT32_MAX);
    const char *engine = rd_fields_name(fields, "engine");
    state->engine = rd_engine_find(engine);
    if (!state->engine)
        return refuse_unknown("engine", engine, error);
    state->seed = rd_fields_number(fields, "seed", 0, UINT64_MAX);
    state->name_hash = rd_fields_number(fields, "name hash", 0, UINT64_MAX);
    state->stream = rd_fields_number(fields, "stream", 0, UINT64_MAX);
    state->position.origin = rd_fields_number(fields, "origin", 0, UINT64_MAX);
    if (error->status != RANDD_OK || (fields->rest && read_run(fields, state) != RANDD_OK))
        return error->status;
    if (fields->format == 2 && read_named_fields(fields, state) != RANDD_OK)
        return error->status;
    if (fields->rest)
        rd_fields_refuse(fields, "end");
    if (error->status != RANDD_OK || rd_cursor_state_check(state, 0, error) != RANDD_OK)
        return error->status;
    bool implies_history =
        rd_keeps_history(state->engine) && state->run.distribution && !needs_history(state);
    return implies_history ? rd_cursor_state_record(state, 0, state->position.offset, error)
                           : RANDD_OK;
}

randd_status rd_checkpoint_read(const char *text, rd_cursor_state *state, rd_error *error)
{
    *state = (rd_cursor_state){0};
    rd_fields fields;
    randd_status status = rd_fields_open(&fields, RD_CHECKPOINT, text, error);
    if (status == RANDD_OK)
        status = read_state(&fields, state);
    if (status != RANDD_OK)
        rd_history_release(state->history);
    free(fields.copy);
    return status;
}
