#include "client/lib/cursor/place.h"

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

static rd_run run_of(const rd_plan *plan)
{
    rd_run run = {.distribution = plan->distribution,
                  .dtype = plan->dtype,
                  .dims = plan->dims,
                  .words_per_draw = plan->words_per_draw,
                  .values_per_draw = plan->values_per_draw};
    const rd_parameter *method = rd_method_parameter(plan->distribution);
    if (method)
        run.method =
            method->words[plan->arguments[method - plan->distribution->parameters].integer];
    return run;
}

static bool continues(const rd_run *run, const rd_plan *plan)
{
    return run->distribution == plan->distribution && run->dtype == plan->dtype &&
           run->dims == plan->dims && run->words_per_draw == plan->words_per_draw &&
           run->values_per_draw == plan->values_per_draw && run->method == run_of(plan).method;
}

/* The first multiple of 4 past the run's draws. False if there is none below 2^64. */
static bool next_origin(const rd_place *place, uint64_t *origin)
{
    const rd_run *run = &place->run;
    *origin = place->origin;
    if (!run->distribution)
        return true;
    uint64_t draws = (place->offset - 1) / run->values_per_draw + 1, words;
    if (__builtin_mul_overflow(draws, run->words_per_draw, &words) ||
        __builtin_add_overflow(*origin, words, origin) || *origin > UINT64_MAX - 3)
        return false;
    *origin = (*origin + 3) / 4 * 4;
    return true;
}

void rd_place_address(const rd_place *place, randd_request *request)
{
    request->engine = place->engine->name;
    request->version = place->version;
    request->seed = place->seed;
    request->stream = place->name_hash + place->stream;
    request->origin = place->origin;
    request->offset = place->offset;
}

randd_status rd_place_check(const rd_place *place, uint32_t flags, rd_error *error)
{
    if (place->name_hash && (place->name_hash > place->engine->last_stream ||
                             place->stream > place->engine->last_stream - place->name_hash))
        return rd_fail(error, RANDD_ERR_INVALID,
                       "stream %" PRIu64 " plus its name's hash, %" PRIu64
                       ", is out of range; the streams of %s are 0 to %" PRIu64,
                       place->stream, place->name_hash, place->engine->name,
                       place->engine->last_stream);
    randd_request nothing = {.distribution = "bits", .flags = flags};
    rd_place_address(place, &nothing);
    rd_plan plan;
    return rd_plan_init(&plan, &nothing, error);
}

static randd_status find_start(const rd_place *place, const rd_plan *plan, randd_request *request,
                               rd_error *error)
{
    const rd_run *run = &place->run;
    if (continues(run, plan))
        return RANDD_OK;
    if (run->distribution && !place->engine->portable)
        return rd_fail(error, RANDD_ERR_UNSUPPORTED,
                       "this cursor has drawn %s %s from %s, which has no origin to move: it "
                       "cannot change distribution, dtype, dims or ordering. Use another cursor "
                       "with another seed, or the default engine",
                       run->distribution->name, rd_dtype_name(run->dtype), place->engine->name);
    request->offset = 0;
    if (!next_origin(place, &request->origin))
        return rd_fail(error, RANDD_ERR_INVALID,
                       "the cursor has reached the stream's end at word 2^64");
    return RANDD_OK;
}

randd_status rd_place_locate(const rd_place *place, randd_request *request, rd_plan *plan,
                             rd_error *error)
{
    /* Only a plan tells the run, and only the run tells where to measure the extent from. */
    rd_place_address(place, request);
    randd_request nothing = *request;
    nothing.count = 0;
    nothing.flags &= ~(uint32_t)RANDD_ENDLESS;
    if (rd_plan_init(plan, &nothing, error) != RANDD_OK ||
        find_start(place, plan, request, error) != RANDD_OK ||
        rd_plan_set_extent(plan, request, error) != RANDD_OK)
        return error->status;
    if (request->count > UINT64_MAX - request->offset)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "count %" PRIu64 " would take the cursor to offset 2^64", request->count);
    return RANDD_OK;
}

bool rd_place_leads_to(const rd_place *place, const rd_plan *plan, uint64_t count)
{
    if (plan->engine != place->engine || plan->seed != place->seed ||
        plan->stream != place->name_hash + place->stream)
        return false;
    if (continues(&place->run, plan))
        return plan->origin == place->origin && plan->offset <= place->offset &&
               count > place->offset - plan->offset;
    uint64_t origin;
    return plan->offset == 0 && next_origin(place, &origin) && plan->origin == origin;
}

void rd_place_move(rd_place *place, const rd_plan *plan, uint64_t offset)
{
    place->run = run_of(plan);
    place->origin = plan->origin;
    place->offset = offset;
}
