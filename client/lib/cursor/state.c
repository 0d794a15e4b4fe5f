#include "client/lib/cursor/state.h"

#include <inttypes.h>
#include <string.h>

const rd_parameter *rd_method_parameter(const rd_distribution *distribution)
{
    for (const rd_parameter *parameter = distribution->parameters; parameter->name; parameter++)
        if (parameter->type == RD_WORD &&
            (strcmp(parameter->name, "method") == 0 || strcmp(parameter->name, "ordering") == 0))
            return parameter;
    return NULL;
}

rd_run rd_run_of(const rd_plan *plan)
{
    rd_run run = {.distribution = plan->distribution,
                  .dtype = plan->dtype,
                  .dims = plan->dims,
                  .words_per_draw = plan->words_per_draw,
                  .values_per_draw = plan->values_per_draw,
                  .coupling = plan->choice.coupling};
    const rd_parameter *method = rd_method_parameter(plan->distribution);
    if (method)
        run.method =
            method->words[plan->arguments[method - plan->distribution->parameters].integer];
    return run;
}

static bool same_run(const rd_run *a, const rd_run *b)
{
    return a->distribution == b->distribution && a->method == b->method && a->dtype == b->dtype &&
           a->dims == b->dims && a->words_per_draw == b->words_per_draw &&
           a->values_per_draw == b->values_per_draw;
}

uint32_t rd_cursor_state_rest_of_draw(const rd_cursor_state *state)
{
    uint32_t values = state->run.values_per_draw;
    return state->run.distribution ? values - 1 - (state->position.offset - 1) % values : 0;
}

bool rd_cursor_state_find(const rd_cursor_state *state, const rd_run *run, rd_position *position)
{
    const rd_run *last = &state->run;
    *position = state->position;
    if (!last->distribution)
        return true;
    if (same_run(last, run))
        return !rd_couplings_clash(run->distribution->couplings_agree, last->coupling,
                                   run->coupling) ||
               !__builtin_add_overflow(position->offset, rd_cursor_state_rest_of_draw(state),
                                       &position->offset);
    uint64_t draws = (position->offset - 1) / last->values_per_draw + 1, words, end;
    if (__builtin_mul_overflow(draws, last->words_per_draw, &words) ||
        __builtin_add_overflow(position->origin, words, &end) || end > UINT64_MAX - 3)
        return false;
    *position = (rd_position){.origin = (end + 3) / 4 * 4};
    return true;
}

void rd_cursor_state_address(const rd_cursor_state *state, randd_request *request)
{
    request->engine = state->engine->name;
    request->version = state->version;
    request->seed = state->seed;
    request->stream = state->name_hash + state->stream;
    request->origin = state->position.origin;
    request->offset = state->position.offset;
}

bool rd_cursor_state_has_stream(const rd_cursor_state *state)
{
    uint64_t last = state->engine->last_stream;
    return state->name_hash <= last && state->stream <= last - state->name_hash;
}

randd_status rd_cursor_state_check(const rd_cursor_state *state, uint32_t flags, rd_error *error)
{
    if (state->name_hash && !rd_cursor_state_has_stream(state))
        return rd_fail(error, RANDD_ERR_INVALID,
                       "stream %" PRIu64 " plus its name's hash, %" PRIu64
                       ", is out of range; the streams of %s are 0 to %" PRIu64,
                       state->stream, state->name_hash, state->engine->name,
                       state->engine->last_stream);
    randd_request nothing = {.distribution = "bits", .flags = flags};
    rd_cursor_state_address(state, &nothing);
    rd_plan plan;
    return rd_plan_init(&plan, &nothing, error);
}

static randd_status find_start(const rd_cursor_state *state, const rd_plan *plan,
                               randd_request *request, rd_error *error)
{
    const rd_run *last = &state->run, run = rd_run_of(plan);
    if (!state->engine->portable && last->distribution && !same_run(last, &run))
        return rd_fail(error, RANDD_ERR_UNSUPPORTED,
                       "this cursor has drawn %s %s from %s, which has no origin to move: it "
                       "cannot change distribution, dtype, dims or ordering. Use another cursor "
                       "with another seed, or the default engine",
                       last->distribution->name, rd_dtype_name(last->dtype), state->engine->name);
    rd_position start;
    if (!rd_cursor_state_find(state, &run, &start))
        return rd_fail(error, RANDD_ERR_INVALID,
                       "the cursor has reached the stream's end at word 2^64");
    request->origin = start.origin;
    request->offset = start.offset;
    return RANDD_OK;
}

randd_status rd_cursor_state_locate(const rd_cursor_state *state, randd_request *request,
                                    rd_plan *plan, rd_error *error)
{
    /* The start depends on the run, which takes a plan to know. So plan for no values first. */
    rd_cursor_state_address(state, request);
    randd_request nothing = *request;
    nothing.count = 0;
    nothing.flags &= ~(uint32_t)RANDD_ENDLESS;
    if (rd_plan_init(plan, &nothing, error) != RANDD_OK ||
        find_start(state, plan, request, error) != RANDD_OK ||
        rd_plan_set_extent(plan, request, error) != RANDD_OK)
        return error->status;
    if (request->count > UINT64_MAX - request->offset)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "count %" PRIu64 " would take the cursor to offset 2^64", request->count);
    return RANDD_OK;
}

/* Whether the value before this position lies inside the stream. */
static bool is_inside(const rd_engine *engine, const rd_run *run, rd_position position)
{
    uint64_t last = position.offset - 1, word;
    return last <= engine->last_value &&
           !__builtin_mul_overflow(last / run->values_per_draw, run->words_per_draw, &word) &&
           !__builtin_add_overflow(word, run->words_per_draw - 1, &word) &&
           !__builtin_add_overflow(word, position.origin, &word);
}

randd_status rd_cursor_state_seek(rd_cursor_state *state, const randd_request *what,
                                  rd_position position, rd_error *error)
{
    rd_cursor_state moved = *state;
    moved.position = position;
    if (rd_cursor_state_check(&moved, 0, error) != RANDD_OK)
        return error->status;
    if (what) {
        /* A plan for the last value that is passed, if there is one. */
        randd_request passed = *what;
        rd_cursor_state_address(&moved, &passed);
        passed.flags = 0;
        passed.count = position.offset > 0;
        passed.offset -= passed.count;
        rd_plan plan;
        if (rd_plan_init(&plan, &passed, error) != RANDD_OK)
            return error->status;
        moved.run = rd_run_of(&plan);
    } else if (!moved.run.distribution) {
        moved.run = state->sought;
    }
    if (position.offset == 0) {
        moved.sought = moved.run;
        moved.run = (rd_run){0};
    } else if (!moved.run.distribution) {
        return rd_fail(error, RANDD_ERR_INVALID,
                       "an offset counts the values of one distribution, and the cursor has drawn "
                       "none on this stream: say which");
    } else if (!is_inside(state->engine, &moved.run, position)) {
        return rd_fail(error, RANDD_ERR_INVALID,
                       "origin %" PRIu64 " with offset %" PRIu64 " is past the stream's end",
                       position.origin, position.offset);
    } else if (!state->engine->portable && !*state->provenance.backend) {
        return rd_fail(error, RANDD_ERR_UNSUPPORTED,
                       "the values of %s depend on the server, so a cursor can seek in them only "
                       "after its first draw",
                       state->engine->name);
    }
    *state = moved;
    return RANDD_OK;
}

bool rd_cursor_state_leads_to(const rd_cursor_state *state, const rd_plan *plan, uint64_t count)
{
    const rd_run run = rd_run_of(plan);
    rd_position next;
    return plan->engine == state->engine && plan->seed == state->seed &&
           plan->stream == state->name_hash + state->stream &&
           rd_cursor_state_find(state, &run, &next) && plan->origin == next.origin &&
           plan->offset <= next.offset && count > next.offset - plan->offset;
}
