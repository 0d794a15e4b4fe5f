/* randc DISTRIBUTION. */
#include "client/cli/catalogue.h"
#include "client/cli/deliver.h"
#include "client/cli/per_value.h"
#include "client/text/parameter.h"
#include "core/plan.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>

/* An engine that has no seed is left without one. */
static randd_status choose_seed(randd_client *client, randd_request *request, rd_error *error)
{
    /* A server may be slow, so it is asked only about an engine that this release lacks. */
    const rd_engine *known = rd_engine_find(request->engine);
    if (known && !known->seeded)
        return RANDD_OK;
    if (!known) {
        const randd_server_info *info;
        if (rd_forward_status(client, randd_describe(client, &info), error) != RANDD_OK)
            return error->status;
        const randd_engine_info *engine = rd_find_engine(info, request->engine);
        if (engine && !engine->seeded)
            return RANDD_OK;
    }
    if (getrandom(&request->seed, sizeof request->seed, 0) != sizeof request->seed)
        return rd_fail(error, RANDD_ERR_SYSTEM, "the system gave no seed: %s", strerror(errno));
    request->flags |= RANDD_SEED_GIVEN;
    return RANDD_OK;
}

static randd_status fit_arrays(randd_client *client, rd_parameters *parameters,
                               rd_arrangement *arrangement, randd_request *request, rd_error *error)
{
    request->params = parameters->params;
    request->param_count = parameters->count;
    for (size_t i = 0; request->flags & RANDD_ENDLESS && i < parameters->count; i++)
        if (rd_use_is_per_value(parameters->arrays[i].use))
            return rd_fail(error, RANDD_ERR_INVALID,
                           "%s has an element for each value, so --count cannot be endless",
                           parameters->params[i].name);
    if (rd_per_value_fit(parameters, arrangement, error) != RANDD_OK)
        return error->status;
    rd_arrangement_apply(arrangement, false, request);
    /* Checked before it is transposed, so that a bad element has the index that its owner knows. */
    if (rd_per_value_has_table(parameters, arrangement) &&
        (rd_per_value_expand(parameters, arrangement, true, error) != RANDD_OK ||
         rd_forward_status(client, randd_shape(client, request, NULL), error) != RANDD_OK))
        return error->status;
    return rd_per_value_expand(parameters, arrangement, false, error);
}

/* Other axes hold other points, and other streams other replicates. Whoever took either for
 * coordinates would get estimates that never converge. */
static randd_status check_points(const randd_request *request, const rd_arrangement *arrangement,
                                 rd_error *error)
{
    if (!rd_asks_for_scalar_points(request))
        return RANDD_OK;
    if (arrangement->box.rank > 1)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "with engine sobol, a --shape of several axes needs dims: for N points of D "
                       "coordinates write dims=D --count N, or for an array of points with one "
                       "coordinate write dims=1");
    if (arrangement->heading.count > 1)
        fputs("randc: with engine sobol, --columns are separate replicates; for the coordinates "
              "of one sequence write dims=D instead\n",
              stderr);
    return RANDD_OK;
}

/* With no count, a permutation runs to its end. Bad parameters are left to the server. */
static randd_status count_permutation(const randd_request *request, rd_arrangement *arrangement,
                                      rd_error *error)
{
    rd_plan plan;
    if (rd_plan_init_sampler(&plan, request, error) != RANDD_OK || plan.epoch == 0)
        return RANDD_OK;
    if (request->flags & RANDD_ENDLESS)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "a permutation ends after n values, so --count cannot be endless; "
                       "--streams N gives N of them");
    if (!arrangement->has_count && request->offset <= plan.epoch)
        arrangement->count = plan.epoch - request->offset;
    return RANDD_OK;
}

static randd_status draw(randd_client *client, const rd_options *options, randd_request *request,
                         rd_error *error)
{
    rd_arrangement arrangement;
    rd_parameters parameters = {0};
    bool needs_seed = !(request->flags & RANDD_SEED_GIVEN);
    bool is_ready = rd_arrangement_init(&arrangement, options, request, options->has_count,
                                        error) == RANDD_OK &&
                    rd_parameters_read(&parameters, options->words + 1, options->word_count - 1,
                                       request, &arrangement, error) == RANDD_OK &&
                    (!needs_seed || choose_seed(client, request, error) == RANDD_OK) &&
                    fit_arrays(client, &parameters, &arrangement, request, error) == RANDD_OK &&
                    check_points(request, &arrangement, error) == RANDD_OK &&
                    count_permutation(request, &arrangement, error) == RANDD_OK;
    const rd_draw_job job = {.request = request,
                             .arrangement = &arrangement,
                             .shows_seed = needs_seed && request->flags & RANDD_SEED_GIVEN};
    randd_status status = is_ready ? rd_deliver(client, options, &job, error) : error->status;
    rd_parameters_release(&parameters);
    rd_arrangement_release(&arrangement);
    return status;
}

randd_status rd_command_draw(randd_client *client, const rd_options *options, rd_error *error)
{
    rd_given_array ids = {0};
    randd_status status =
        options->stream_ids ? rd_stream_ids_read(&ids, options->stream_ids, error) : RANDD_OK;
    randd_request request = options->request;
    request.distribution = options->words[0];
    request.stream_ids = ids.array.data;
    request.stream_id_count = ids.array.length;
    if (status == RANDD_OK)
        status = draw(client, options, &request, error);
    rd_given_array_release(&ids);
    return status;
}
