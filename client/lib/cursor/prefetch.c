#include "client/lib/cursor/prefetch.h"

enum {
    SECOND_FILL_WORDS = 64
};

/* The call's tile, or else the least recently used one, emptied for it. */
static rd_prefetch_tile *claim_tile(rd_prefetch *prefetch, const rd_typed_call *call)
{
    rd_prefetch_tile *oldest = prefetch->tiles;
    for (rd_prefetch_tile *tile = prefetch->tiles; tile < prefetch->tiles + RD_PREFETCH_TILES;
         tile++) {
        if (rd_same_call(&tile->call, call))
            return tile;
        if (tile->last_use < oldest->last_use)
            oldest = tile;
    }
    if (oldest->last_use)
        rd_prefetch_earn(prefetch, RD_CREDIT_REFILL);
    *oldest = (rd_prefetch_tile){.call = *call};
    return oldest;
}

/* The first word of the draw that holds this position's value. False if it is past word 2^64. */
static bool find_word(const rd_run *run, rd_position position, uint64_t *word)
{
    return !__builtin_mul_overflow(position.offset / run->values_per_draw, run->words_per_draw,
                                   word) &&
           !__builtin_add_overflow(*word, position.origin, word);
}

/* If the tile holds the cursor's next value, does the work of rd_prefetch_start. */
static bool start_in(rd_prefetch *prefetch, const rd_prefetch_tile *tile, rd_cursor_state *state)
{
    const rd_run *run = &tile->run;
    rd_position position;
    uint64_t word;
    if (tile->draws == 0 || !rd_cursor_state_find(state, run, &position) ||
        !find_word(run, position, &word) || word < tile->first_word)
        return false;
    uint64_t draw = (word - tile->first_word) / run->words_per_draw;
    if (draw >= tile->draws || tile->first_word + draw * run->words_per_draw != word)
        return false;
    uint64_t index = draw * run->values_per_draw + position.offset % run->values_per_draw;
    uint64_t count = (uint64_t)tile->draws * run->values_per_draw - index;
    if (count > UINT64_MAX - position.offset)
        count = UINT64_MAX - position.offset;
    if (count == 0)
        return false;

    size_t value_bytes = run->dims * rd_dtype_bytes(run->dtype);
    prefetch->start = prefetch->next =
        (uint32_t)((size_t)(tile - prefetch->tiles) * sizeof *prefetch->values +
                   index * value_bytes);
    prefetch->end = prefetch->next + (uint32_t)(count * value_bytes);
    state->run = *run;
    state->position = position;
    return true;
}

/* Makes whole draws, from the one that holds the plan's first value. */
static randd_status fill(rd_prefetch *prefetch, rd_prefetch_tile *tile, rd_plan *plan,
                         rd_serial *serial, rd_error *error)
{
    tile->run = rd_run_of(plan);
    find_word(&tile->run, (rd_position){plan->origin, plan->offset}, &tile->first_word);
    uint64_t draws_after = (plan->last_value - plan->offset) / plan->values_per_draw;
    /* A direction has more bytes than its words have. */
    size_t room = plan->dims > 1 ? plan->value_bytes / 4 : plan->words_per_draw;
    tile->draws = tile->next_fill ? (uint32_t)(tile->next_fill / room) : 1;
    if (tile->draws - 1 > draws_after)
        tile->draws = (uint32_t)draws_after + 1;
    tile->next_fill = tile->next_fill ? RD_PREFETCH_WORDS : SECOND_FILL_WORDS;

    void *values = prefetch->values[tile - prefetch->tiles];
    if (!plan->engine->serial) {
        plan->offset -= plan->offset % plan->values_per_draw;
        plan->layout.row_values = (uint64_t)tile->draws * plan->values_per_draw;
        return rd_generate(plan, prefetch->isa, 0, plan->layout.row_values, values, error);
    }
    uint32_t words[RD_PREFETCH_WORDS];
    rd_serial_read(serial, plan->engine, plan->seed, plan->stream, tile->first_word,
                   (size_t)tile->draws * plan->words_per_draw, words);
    return rd_generate_from_words(plan, prefetch->isa, words, tile->draws, values, error);
}

static randd_status refill(rd_prefetch *prefetch, rd_prefetch_tile *tile,
                           const rd_cursor_state *state, rd_serial *serial, rd_error *error)
{
    if (!state->engine->portable)
        return rd_fail(error, RANDD_ERR_UNSUPPORTED,
                       "engine %s needs a daemon, so it has only the bulk calls",
                       state->engine->name);
    if (state->engine->quasi)
        return rd_fail(error, RANDD_ERR_UNSUPPORTED,
                       "engine %s has only the bulk calls, since single values would be separate "
                       "points and not a point's coordinates; use randd_draw with dims",
                       state->engine->name);
    if (!prefetch->has_isa && rd_isa_choose(&prefetch->isa, error) != RANDD_OK)
        return error->status;
    prefetch->has_isa = true;
    randd_param params[2];
    randd_request request = rd_typed_request(&tile->call, 1, params);
    rd_plan plan;
    randd_status status = rd_cursor_state_locate(state, &request, &plan, error);
    return status == RANDD_OK ? fill(prefetch, tile, &plan, serial, error) : status;
}

randd_status rd_prefetch_start(rd_prefetch *prefetch, rd_cursor_state *state, rd_serial *serial,
                               rd_error *error)
{
    rd_prefetch_tile *tile = claim_tile(prefetch, &prefetch->call);
    tile->last_use = ++prefetch->uses;
    randd_status status = RANDD_OK;
    while (status == RANDD_OK && !start_in(prefetch, tile, state))
        status = refill(prefetch, tile, state, serial, error);
    return status;
}

void rd_prefetch_drop(rd_prefetch *prefetch)
{
    rd_prefetch_stop(prefetch);
    rd_prefetch_earn(prefetch, RD_CREDIT_REFILL);
    for (size_t i = 0; i < RD_PREFETCH_TILES; i++)
        prefetch->tiles[i].draws = 0;
}
