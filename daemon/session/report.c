#include "daemon/session/report.h"

#include "core/clock.h"
#include "core/text.h"
#include "daemon/service/log.h"
#include "daemon/session/replies.h"
#include "proto/arena.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    MAX_TENANTS = 1000, /* clients read frames of up to 1 MiB */
    UUID_TEXT_BYTES = 48
};

typedef struct {
    const rd_peer *peer;
    uint64_t now;
    rd_arena arena; /* it keeps any failure in its flags */
    Randd__Report report;
    double gpu_time;
} survey;

static char *uuid_text(rd_arena *arena, const unsigned char *uuid)
{
    char text[UUID_TEXT_BYTES] = "GPU";
    for (int i = 0; i < RD_GPU_UUID_BYTES; i++)
        rd_text_append(text, sizeof text, "%s%02x",
                       i == 0 || (i >= 4 && i <= 10 && i % 2 == 0) ? "-" : "", uuid[i]);
    return rd_arena_copy_text(arena, text);
}

static void add_gpu(survey *self, size_t index)
{
    const rd_capabilities *caps = self->peer->host->caps;
    const rd_cuda_device *device = &caps->devices[index];
    Randd__GpuReport *gpu = rd_arena_alloc(&self->arena, 1, sizeof *gpu);
    if (!gpu)
        return;
    randd__gpu_report__init(gpu);
    gpu->index = (uint32_t)device->ordinal;
    gpu->name = (char *)device->name;
    gpu->uuid = uuid_text(&self->arena, device->uuid);
    gpu->state = !rd_has_gpu(caps)                                                    ? "failed"
                 : caps->probes && rd_probe_was_busy(&caps->probes[index], self->now) ? "busy"
                                                                                      : "ok";
    gpu->memory_bytes = device->bytes;
    gpu->staging_bytes = caps->staging ? rd_staging_bytes(&caps->staging[index]) : 0;
    double load =
        caps->gpu_loads ? rd_meter_rate(&caps->gpu_loads[index], self->now) / RD_SECOND : 0;
    gpu->load = MIN(load, 1); /* copies overlap with kernels */
    self->report.gpus[self->report.n_gpus++] = gpu;
}

static void add_tenant(void *context, const rd_tenant *tenant, size_t tenants)
{
    static char *const kinds[] = {"user", "certificate", "address", "handshake"};
    survey *self = context;
    Randd__Report *report = &self->report;
    const uint64_t *held = tenant->held;
    double gpu_time = rd_meter_rate(&tenant->gpu_time, self->now);
    self->gpu_time += gpu_time;
    if (!report->is_operator && tenant != self->peer->tenant)
        return;
    double speed = rd_meter_rate(&tenant->bytes, self->now);
    if (speed == 0 && gpu_time == 0 && rd_tenant_holds_nothing(tenant))
        return;
    if (!report->tenants)
        report->tenants = rd_arena_alloc(&self->arena, tenants, sizeof(Randd__TenantReport *));
    Randd__TenantReport *row = rd_arena_alloc(&self->arena, 1, sizeof *row);
    if (!report->tenants || !row)
        return;
    randd__tenant_report__init(row);
    row->name = rd_arena_copy_text(&self->arena, tenant->identity.name);
    row->kind = kinds[tenant->identity.kind];
    row->connections = tenant->connections;
    row->requests = atomic_load(&tenant->requests);
    row->mappings = held[RD_BUDGET_MAPPINGS];
    row->generators = atomic_load(&tenant->generators);
    row->host_bytes = held[RD_BUDGET_HOST] + held[RD_BUDGET_POOL] + held[RD_BUDGET_HOST_GENERATORS];
    row->gpu_bytes = held[RD_BUDGET_GPU] + held[RD_BUDGET_STAGING] + held[RD_BUDGET_GPU_GENERATORS];
    row->socket_bytes = held[RD_BUDGET_SOCKETS];
    row->total_requests = atomic_load(&tenant->total_requests);
    row->total_bytes = atomic_load(&tenant->total_bytes);
    row->bytes_per_second = speed;
    row->cpu_load = rd_meter_rate(&tenant->cpu_time, self->now) / RD_SECOND;
    row->gpu_share = gpu_time;
    row->rate_limit = atomic_load(&tenant->rate);
    row->weight = atomic_load(&tenant->weight);
    report->tenants[report->n_tenants++] = row;
}

/* A connection counts for a little, so that among idle tenants the largest comes first. */
static double busyness(const Randd__TenantReport *row)
{
    return row->cpu_load + row->gpu_share + (double)row->connections * 1e-4;
}

static int busiest_first(const void *a, const void *b)
{
    double first = busyness(*(Randd__TenantReport *const *)a);
    double second = busyness(*(Randd__TenantReport *const *)b);
    return (first < second) - (first > second);
}

static void rank_tenants(survey *self)
{
    Randd__Report *report = &self->report;
    for (size_t i = 0; i < report->n_tenants && self->gpu_time > 0; i++)
        report->tenants[i]->gpu_share /= self->gpu_time;
    qsort(report->tenants, report->n_tenants, sizeof(Randd__TenantReport *), busiest_first);
    report->omitted_tenants = report->n_tenants - MIN(report->n_tenants, MAX_TENANTS);
    report->n_tenants -= report->omitted_tenants;
}

void rd_report(rd_peer *peer, uint64_t id)
{
    Randd__GpuReport *gpus[RD_CONFIG_LIST_ITEMS];
    survey self = {.peer = peer, .now = peer->host->now(), .report = RANDD__REPORT__INIT};
    rd_arena_init(&self.arena, NULL, 0, SIZE_MAX / 2);
    self.report.id = id;
    self.report.is_operator = peer->access.is_operator;
    self.report.gpus = gpus;
    for (size_t i = 0; i < peer->host->caps->device_count; i++)
        add_gpu(&self, i);
    rd_tenants_visit(peer->tenant->all, add_tenant, &self);
    if (self.arena.out_of_memory || !self.report.tenants) {
        rd_outbox_shut(&peer->outbox, RD_OUTBOX_BROKEN);
    } else {
        rank_tenants(&self);
        rd_reply_report(peer, self.report);
    }
    rd_arena_release(&self.arena);
}

randd_status rd_disconnect(rd_peer *peer, uint64_t id, const char *name, rd_error *error)
{
    if (!peer->access.is_operator)
        return rd_fail(error, RANDD_ERR_DENIED,
                       "only root and the daemon's own user may disconnect a tenant, and only on "
                       "a Unix socket");
    uint64_t count = rd_tenants_disconnect(peer->tenant->all, name, peer->member);
    if (count == 0)
        return rd_fail(error, RANDD_ERR_UNKNOWN_NAME,
                       "no tenant '%.200s' has a connection to end; randc status lists them", name);
    rd_log_line(RD_LOG_INFO, "%s disconnected %s: %" PRIu64 " connection%s", rd_peer_name(peer),
                name, count, count == 1 ? "" : "s");
    rd_reply_disconnected(peer, id, count);
    return RANDD_OK;
}
