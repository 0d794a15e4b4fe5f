/* librandd-cuda's entry point: the steps of a fill, and the wait for its check. */
#include "client/lib/gpu/module.h"

#include "client/lib/cuda_module/context.h"
#include "core/clock.h"
#include "core/cpu/generate.h"
#include "gpu/launch.h"

#include <stdlib.h>
#include <time.h>

enum {
    PLAN_SERIAL = 1, /* a launcher serves one plan */
    POLL_NANOSECONDS = 50000
};

struct rd_cuda_client {
    rd_context *contexts;
    rd_isa isa;
    rd_error isa_error;
};

/* One fill. */
typedef struct fill_job {
    rd_cuda_client *client;
    rd_cuda_target target;
    rd_places places;
    rd_plan *plan;
    rd_error *error;
} fill_job;

static rd_cuda_client *open_client(void)
{
    rd_cuda_client *client = calloc(1, sizeof *client);
    if (client)
        rd_isa_choose(&client->isa, &client->isa_error);
    return client;
}

static void close_client(rd_cuda_client *client, bool forked)
{
    while (client->contexts) {
        rd_context *context = client->contexts;
        client->contexts = context->next;
        rd_context_close(context, forked);
    }
    free(client);
}

/* gpu/ gives SERVER for a failure that leaves the GPU usable, and here there is no server. */
static randd_status for_caller(randd_status status, rd_error *error)
{
    return status == RANDD_ERR_SERVER ? (error->status = RANDD_ERR_DEVICE) : status;
}

static randd_status collect(rd_cuda_client *client, rd_error *error)
{
    for (rd_context *context = client->contexts; context; context = context->next)
        if (rd_context_has_checks(context) &&
            rd_checks_collect(&context->checks, error) != RANDD_OK)
            return error->status;
    return RANDD_OK;
}

static randd_status plan_request(rd_plan *plan, const randd_request *request, rd_error *error)
{
    if (rd_plan_init(plan, request, error) != RANDD_OK)
        return error->status;
    if (!plan->engine->portable)
        return rd_fail(error, RANDD_ERR_UNSUPPORTED,
                       "engine %s needs a daemon that has libcurand, so it cannot fill the "
                       "caller's GPU memory; philox, xorwow, mrg32k3a and sobol can",
                       plan->engine->name);
    if (plan->endless)
        return rd_fail(error, RANDD_ERR_INVALID, "an endless request can only be read in blocks");
    return RANDD_OK;
}

/* Checks all that the host can read, and builds any table. */
static randd_status read_host_arrays(const fill_job *job)
{
    rd_plan *plan = job->plan;
    if (rd_plan_has_arrays(plan)) {
        if (job->client->isa_error.status != RANDD_OK)
            return (*job->error = job->client->isa_error).status;
        rd_plan readable = *plan;
        readable.per_value &= !job->places.gpu_checks;
        if (rd_check_arrays(&readable, job->client->isa, job->error) != RANDD_OK)
            return job->error->status;
    }
    return rd_plan_build_table(plan, job->error);
}

static randd_status launch(const fill_job *job, rd_context *context, rd_loan *loan)
{
    rd_plan *plan = job->plan;
    rd_error *error = job->error;
    rd_launcher launcher = {.multiprocessors = context->multiprocessors,
                            .table_serial = PLAN_SERIAL};
    if ((job->places.gpu_checks && rd_checks_reserve(&context->checks, &context->store,
                                                     &launcher.first_bad, error) != RANDD_OK) ||
        rd_loan_equip(loan, plan, &job->places, &launcher, error) != RANDD_OK)
        return error->status;
    randd_status status = rd_launch(&launcher, plan, PLAN_SERIAL, (rd_range){0, plan->total},
                                    job->target.out, job->target.stream, error);
    if (launcher.first_bad &&
        rd_checks_queue(&context->checks, plan, job->target, error) != RANDD_OK)
        return error->status;
    return status;
}

static randd_status fill_in_scope(const fill_job *job, rd_cuda_scope *scope)
{
    rd_context *context;
    if (rd_cuda_check_stream(scope, job->target.stream, job->error) != RANDD_OK ||
        read_host_arrays(job) != RANDD_OK ||
        rd_context_find(&job->client->contexts, scope, &context, job->error) != RANDD_OK)
        return job->error->status;
    rd_loan loan = {&context->store, .stream = job->target.stream};
    randd_status status = launch(job, context, &loan);
    rd_loan_end(&loan);
    return status;
}

static randd_status fill_planned(fill_job *job)
{
    const rd_plan *plan = job->plan;
    rd_error *error = job->error;
    const rd_gpu *driver;
    if (rd_check_buffer(plan, job->target, error) != RANDD_OK ||
        rd_cuda_driver(&driver, error) != RANDD_OK ||
        rd_find_host_arrays(driver, plan, &job->places, error) != RANDD_OK)
        return error->status;
    if (plan->total == 0)
        return read_host_arrays(job);
    rd_cuda_scope scope;
    const rd_cuda_memory *out = &job->places.out;
    if (rd_find_places(driver, plan, job->target.out, &job->places, error) != RANDD_OK ||
        rd_cuda_enter_device(&scope, driver, out->device, out->context, error) != RANDD_OK)
        return error->status;
    randd_status status = fill_in_scope(job, &scope);
    rd_cuda_leave(&scope);
    return status;
}

static randd_status fill(rd_cuda_client *client, const randd_request *request,
                         rd_cuda_target target, randd_reply *reply, rd_error *error)
{
    rd_plan plan;
    if (collect(client, error) != RANDD_OK || plan_request(&plan, request, error) != RANDD_OK)
        return error->status;
    randd_status status = fill_planned(&(fill_job){client, target, .plan = &plan, error});
    rd_plan_release(&plan);
    *reply = (randd_reply){.dtype = rd_dtype_name(plan.dtype),
                           .dims = plan.dims,
                           .value_bytes = plan.value_bytes,
                           .words_per_draw = plan.words_per_draw,
                           .values_per_draw = plan.values_per_draw,
                           .server = "local",
                           .backend = "gpu",
                           .transport = RANDD_TRANSPORT_LOCAL,
                           .portable = 1};
    return for_caller(status, error);
}

static randd_status check(rd_cuda_client *client, int timeout_ms, rd_error *error)
{
    const rd_time deadline = rd_now() + timeout_ms;
    for (;;) {
        if (collect(client, error) != RANDD_OK)
            return error->status;
        const rd_context *context = client->contexts;
        while (context && !context->checks.pending)
            context = context->next;
        if (!context)
            return RANDD_OK;
        if (rd_context_await(context, timeout_ms < 0, error) != RANDD_OK)
            return for_caller(error->status, error);
        if (timeout_ms < 0)
            continue;
        if (rd_now() >= deadline)
            return RANDD_AGAIN;
        nanosleep(&(struct timespec){.tv_nsec = POLL_NANOSECONDS}, NULL);
    }
}

const rd_cuda_module rd_cuda_module_entry = {RANDD_VERSION, open_client, fill, check, close_client};
