#include "client/lib/cursor/rng.h"

static uint32_t field(uint32_t code, unsigned first_bit, unsigned next_field)
{
    return code >> first_bit & ((1U << (next_field - first_bit)) - 1);
}

static uint32_t method_index(const rd_run *run)
{
    const rd_parameter *parameter = rd_method_parameter(run->distribution);
    uint32_t index = 0;
    while (parameter && parameter->words[index] != run->method)
        index++;
    return index;
}

/* False if its draws do not fill a quad evenly, or it has no code. */
static bool shape_of(const rd_run *run, const rd_engine *engine, rd_run_shape *shape)
{
    uint32_t words = run->words_per_draw, values = (uint32_t)run->values_per_draw;
    uint32_t method = method_index(run);
    size_t entry;
    if (4 % words || values > 2 || words % values || run->dims > RD_MAX_DIMS ||
        !rd_catalogue_find(run->distribution->name, engine, &entry))
        return false;
    uint32_t code = rd_run_code((uint32_t)entry, method, run->dtype, words, values);
    *shape = (rd_run_shape){code | (run->dims - 1) << RD_RUN_DIMS, words, values, false};
    for (size_t i = 0; i < RD_MAX_VARIANTS; i++) {
        const rd_variant *variant = &run->distribution->variants[i];
        shape->box_muller |= variant->box_muller && variant->method == method;
    }
    return true;
}

static randd_status refuse_end(rd_error *error)
{
    return rd_fail(error, RANDD_ERR_INVALID,
                   "the cursor has reached the stream's end at word 2^64");
}

randd_status rd_rng_of_state(const rd_cursor_state *state, const rd_quad_source *source,
                             randd_rng *rng, rd_error *error)
{
    const rd_run *run = &state->run;
    randd_rng made = randd_rng_make(state->seed, state->name_hash + state->stream);
    rd_position start = state->position;
    if (rd_run_is_bulk_only(run) && !rd_cursor_state_find(state, &(rd_run){0}, &start))
        return refuse_end(error);
    randd_rng_set_origin(&made, start.origin);
    if (run->distribution && !rd_run_is_bulk_only(run)) {
        rd_run_shape shape;
        if (!shape_of(run, state->engine, &shape))
            return rd_fail(error, RANDD_ERR_UNSUPPORTED,
                           "a randd_rng cannot stand in the cursor's run of %s",
                           run->distribution->name);
        /* It draws the latest quad's values again, to hold what that leaves. */
        uint64_t last = state->position.offset - 1, in_quad = 4 / shape.words * shape.values;
        made.run = shape.run;
        made.next += last / in_quad < RD_STREAM_QUADS ? last / in_quad : RD_STREAM_QUADS;
        made.skew = rd_skew_at(state->position.origin, made.next);
        rd_draw draw;
        for (uint64_t i = 0; i <= last % in_quad; i++)
            if (!rd_rng_take(&made, shape, NULL, run->coupling, source, &draw))
                return refuse_end(error);
    }
    *rng = made;
    return RANDD_OK;
}

static bool decode_run(uint32_t code, const rd_engine *engine, rd_run *run)
{
    uint32_t entry = field(code, RD_RUN_ENTRY, RD_RUN_DIMS);
    uint32_t method = field(code, RD_RUN_METHOD, RD_RUN_WORDS);
    if (entry >= rd_catalogue_size())
        return false;
    *run = (rd_run){.distribution = rd_catalogue_entry(entry),
                    .dtype = (rd_dtype)field(code, RD_RUN_DTYPE, RD_RUN_METHOD),
                    .dims = (code >> RD_RUN_DIMS) + 1,
                    .words_per_draw = rd_run_words(code),
                    .values_per_draw = field(code, RD_RUN_VALUES, RD_RUN_ENTRY) + 1};
    const rd_parameter *parameter = rd_method_parameter(run->distribution);
    run->method = parameter ? parameter->words[method] : NULL;
    return rd_distribution_serves(run->distribution, engine) &&
           !rd_is_permutation(run->distribution) && (parameter ? !!run->method : !method) &&
           run->dtype != RD_DTYPE_NONE && run->dtype < RD_DTYPE_END;
}

bool rd_state_follow_rng(rd_cursor_state *state, const randd_rng *rng)
{
    if (rng->skew >= 2 * RD_NEAR_END || rng->first > rng->next || rng->first >= RD_STREAM_QUADS ||
        rng->next > RD_STREAM_QUADS || (rng->run == 0) != (rng->first == rng->next))
        return false;
    rd_run run = {0};
    rd_position position = {.origin = 4 * rng->first + rng->skew % 4};
    if (rng->run) {
        rd_run_shape shape;
        if (!decode_run(rng->run, state->engine, &run) || !shape_of(&run, state->engine, &shape))
            return false;
        uint32_t share = shape.words / shape.values;
        position.offset = (rng->next - rng->first) * (4 / share) - rng->left / share;
        if (rng->left > 3 || rng->left % share || position.offset == 0)
            return false;
        run.coupling = rd_holds_quads(shape) ? rng->spare : 0;
    }
    state->run = run;
    state->position = position;
    return true;
}
