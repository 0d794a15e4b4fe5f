#include "client/lib/cursor/prefetch.h"

/* Makes this many draws, from the plan's offset, which begins one. */
static randd_status generate(rd_prefetch *prefetch, rd_plan *plan, uint32_t draws,
                             rd_serial *serial, rd_error *error)
{
    plan->total = plan->count = (uint64_t)draws * plan->values_per_draw;
    if (!plan->engine->serial)
        return rd_generate(plan, prefetch->isa, 0, plan->count, prefetch->values, error);
    uint32_t words[RD_PREFETCH_WORDS];
    uint64_t first = plan->origin + plan->offset / plan->values_per_draw * plan->words_per_draw;
    rd_serial_read(serial, plan->engine, plan->seed, plan->stream, first,
                   (size_t)draws * plan->words_per_draw, words);
    return rd_generate_from_words(plan, prefetch->isa, words, draws, prefetch->values, error);
}

randd_status rd_prefetch_fill(rd_prefetch *prefetch, bool few, rd_cursor_state *state,
                              rd_serial *serial, rd_error *error)
{
    if (!state->engine->portable)
        return rd_fail(error, RANDD_ERR_UNSUPPORTED,
                       "engine %s needs a daemon, so it has only the bulk calls",
                       state->engine->name);
    if (!prefetch->has_isa && rd_isa_choose(&prefetch->isa, error) != RANDD_OK)
        return error->status;
    prefetch->has_isa = true;
    randd_param params[2];
    randd_request request = rd_typed_request(&prefetch->call, 1, params);
    rd_plan plan;
    if (rd_cursor_state_locate(state, &request, &plan, error) != RANDD_OK)
        return error->status;

    const uint64_t offset = plan.offset, skipped = offset % plan.values_per_draw;
    plan.offset -= skipped;
    uint64_t draws_after = (plan.last_value - plan.offset) / plan.values_per_draw;
    uint32_t draws = few ? 1 : RD_PREFETCH_WORDS / plan.words_per_draw;
    if (draws - 1 > draws_after)
        draws = (uint32_t)draws_after + 1;
    if (generate(prefetch, &plan, draws, serial, error) != RANDD_OK)
        return error->status;

    /* A cursor never reaches offset 2^64. */
    uint64_t usable = plan.count < UINT64_MAX - plan.offset ? plan.count : UINT64_MAX - plan.offset;
    prefetch->next = (uint32_t)(skipped * plan.value_bytes);
    prefetch->end = (uint32_t)(usable * plan.value_bytes);
    state->run = rd_run_of(&plan);
    state->position = (rd_position){plan.origin, offset};
    return RANDD_OK;
}
