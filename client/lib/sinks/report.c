#include "client/lib/sinks/report.h"

#include "client/lib/sinks/printable.h"

#include <math.h>

enum {
    REPORT_BYTES = 16 << 20
};

static double amount(double sent)
{
    return isfinite(sent) && sent > 0 ? sent : 0;
}

static double fraction(double sent)
{
    return fmin(amount(sent), 1);
}

/* These leave any failure in the arena's flags. */

static const randd_gpu_report *gpu(rd_arena *arena, const Randd__GpuReport *sent)
{
    randd_gpu_report *copy = rd_arena_alloc(arena, 1, sizeof *copy);
    if (copy)
        *copy = (randd_gpu_report){.name = rd_printable_copy(arena, sent->name),
                                   .uuid = rd_printable_copy(arena, sent->uuid),
                                   .state = rd_printable_copy(arena, sent->state),
                                   .memory_bytes = sent->memory_bytes,
                                   .staging_bytes = sent->staging_bytes,
                                   .load = fraction(sent->load),
                                   .index = sent->index};
    return copy;
}

static const randd_tenant_report *tenant(rd_arena *arena, const Randd__TenantReport *sent)
{
    randd_tenant_report *copy = rd_arena_alloc(arena, 1, sizeof *copy);
    if (copy)
        *copy = (randd_tenant_report){.name = rd_printable_copy(arena, sent->name),
                                      .kind = rd_printable_copy(arena, sent->kind),
                                      .connections = sent->connections,
                                      .requests = sent->requests,
                                      .mappings = sent->mappings,
                                      .generators = sent->generators,
                                      .host_bytes = sent->host_bytes,
                                      .gpu_bytes = sent->gpu_bytes,
                                      .socket_bytes = sent->socket_bytes,
                                      .total_requests = sent->total_requests,
                                      .total_bytes = sent->total_bytes,
                                      .bytes_per_second = amount(sent->bytes_per_second),
                                      .cpu_load = amount(sent->cpu_load),
                                      .gpu_share = fraction(sent->gpu_share),
                                      .rate_limit = sent->rate_limit,
                                      .weight = sent->weight};
    return copy;
}

randd_status rd_report_set(rd_report *report, const char *address, const Randd__Report *sent,
                           rd_error *error)
{
    rd_arena *arena = &report->arena;
    rd_arena_release(arena);
    rd_arena_init(arena, NULL, 0, REPORT_BYTES);
    const randd_gpu_report **gpus = rd_arena_alloc(arena, sent->n_gpus + 1, sizeof(void *));
    for (size_t i = 0; gpus && i < sent->n_gpus; i++)
        gpus[i] = gpu(arena, sent->gpus[i]);
    const randd_tenant_report **tenants =
        rd_arena_alloc(arena, sent->n_tenants + 1, sizeof(void *));
    for (size_t i = 0; tenants && i < sent->n_tenants; i++)
        tenants[i] = tenant(arena, sent->tenants[i]);
    report->shown = (randd_report){.server = rd_printable_copy(arena, address),
                                   .backend = rd_printable_copy(arena, sent->backend),
                                   .gpus = gpus,
                                   .tenants = tenants,
                                   .omitted_tenants = sent->omitted_tenants,
                                   .is_operator = sent->is_operator != 0};
    if (arena->over_limit)
        return rd_fail(error, RANDD_ERR_PROTOCOL, "%s sent an oversized report", address);
    return arena->out_of_memory ? rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory") : RANDD_OK;
}
