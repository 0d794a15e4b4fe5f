#include "client/lib/sources/cpu.h"

#include <sys/param.h>

enum {
    READ_STEP_BYTES = 256 << 10,
    FILL_STEP_BYTES = 1 << 20,
    MAX_STEP_COST = 8 << 20
};

void rd_cpu_source_check(const rd_cpu_source *cpu, const rd_job *job, rd_error *refusal)
{
    if (!job->plan.engine->portable)
        rd_error_set(refusal, RANDD_ERR_UNSUPPORTED,
                     "engine %s needs a daemon that has libcurand: local does not serve it",
                     job->plan.engine->name);
    else if (rd_job_needs_mapping(job))
        rd_error_set(refusal, RANDD_ERR_UNSUPPORTED, "%s memory needs a daemon",
                     job->transport == RANDD_TRANSPORT_DEVICE ? "GPU" : "shared");
    else if (cpu->isa_error.status != RANDD_OK)
        *refusal = cpu->isa_error;
}

/* Every other question needs a feature, and so a daemon. */
static randd_status describe(const rd_cpu_source *cpu, rd_question *question, rd_error *error)
{
    if (cpu->isa_error.status != RANDD_OK)
        return rd_fail(error, cpu->isa_error.status, "%s", cpu->isa_error.message);
    rd_error backend;
    rd_error_set(&backend, RANDD_OK, "cpu (%s), in this process", rd_isa_name(cpu->isa));
    Randd__Welcome welcome = RANDD__WELCOME__INIT;
    welcome.protocol_version = RD_PROTOCOL_VERSION;
    welcome.software = "librandd " RANDD_VERSION;
    welcome.backend = backend.message;
    welcome.stream_version = RD_STREAM_VERSION;

    rd_arena arena;
    rd_arena_init(&arena, NULL, 0, RD_CATALOGUE_ARENA_BYTES);
    const Randd__Catalogue *catalogue =
        rd_describe_catalogue(&arena, "it needs a daemon that has libcurand");
    randd_status status = catalogue ? rd_description_set(question->answer.description, "local",
                                                         &welcome, catalogue, error)
                                    : rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    rd_arena_release(&arena);
    return status;
}

static randd_status prepare(rd_subrequest *subrequest)
{
    rd_plan *plan = &subrequest->job->plan;
    if (!plan->table && rd_plan_build_table(plan, &subrequest->error) != RANDD_OK)
        return subrequest->error.status;
    const randd_reply reply = {.dtype = rd_dtype_name(plan->dtype),
                               .dims = plan->dims,
                               .value_bytes = plan->value_bytes,
                               .words_per_draw = plan->words_per_draw,
                               .values_per_draw = plan->values_per_draw,
                               .server = "local",
                               .backend = "cpu",
                               .transport = RANDD_TRANSPORT_LOCAL,
                               .portable = 1};
    return rd_subrequest_accept(subrequest, &reply);
}

static void start(rd_subrequest *subrequest)
{
    const rd_target *target = &subrequest->job->sink.target;
    randd_status status = RANDD_OK;
    if (target->kind == RD_ASK)
        status =
            describe((rd_cpu_source *)subrequest->source, target->question, &subrequest->error);
    else if (target->kind != RD_CONNECT)
        status = prepare(subrequest);

    if (status != RANDD_OK || subrequest->next == subrequest->end)
        rd_subrequest_end(subrequest, status == RANDD_OK ? RD_DONE : RD_FAILED);
    else if (subrequest->for_worker)
        rd_subrequest_end(subrequest, RD_READY);
    else if (target->kind == RD_FILL)
        rd_subrequest_enqueue(subrequest, &subrequest->run_queue->producing);
}

static randd_status make_block(rd_subrequest *subrequest, rd_error *error)
{
    rd_isa isa = ((rd_cpu_source *)subrequest->source)->isa;
    rd_sink *sink = &subrequest->job->sink;
    const rd_plan *plan = &subrequest->job->plan;
    uint64_t first = subrequest->next, end = plan->endless ? plan->total : subrequest->end;
    if (first >= end)
        return rd_plan_exhausted(plan, error);
    size_t step_bytes = sink->target.kind == RD_FILL ? FILL_STEP_BYTES : READ_STEP_BYTES;
    uint64_t count = (step_bytes + plan->value_bytes - 1) / plan->value_bytes;
    count = MIN(MIN(count, MAX_STEP_COST / rd_plan_cost(plan) + 1), end - first);

    const randd_block block = {
        .bytes = count * plan->value_bytes, .count = count, .position = first};
    void *out = rd_sink_reserve(sink, &subrequest->blocks, block);
    if (!out)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    if (rd_generate(plan, isa, first, count, out, error) != RANDD_OK)
        return error->status;
    rd_subrequest_advance(subrequest, count);
    return RANDD_OK;
}

static void produce(rd_subrequest *subrequest)
{
    if (make_block(subrequest, &subrequest->error) != RANDD_OK)
        rd_subrequest_end(subrequest, RD_FAILED);
    else if (subrequest->next == subrequest->end && !subrequest->job->plan.endless)
        rd_subrequest_end(subrequest, RD_DONE);
}

void rd_cpu_source_init(rd_cpu_source *cpu)
{
    *cpu = (rd_cpu_source){.source = {.start = start, .produce = produce}};
    rd_isa_choose(&cpu->isa, &cpu->isa_error);
}
