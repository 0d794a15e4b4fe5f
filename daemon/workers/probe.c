#include "daemon/workers/probe.h"

#include "core/clock.h"
#include "daemon/service/metrics.h"

enum {
    PERIOD_MS = 200, /* a probe takes about 0.3 ms from the GPU's other users */
    BUSY_WAIT_US = 400,
    REMEMBERED_S = 3,
    SMOOTHING = 4
};

static void launch(rd_probe *probe)
{
    probe->job.on_gpu = true;
    /* A pool refuses it only when the GPU is lost, and then it stays running for good. */
    (void)rd_worker_pool_submit(probe->pool, &probe->job);
}

static void on_done(rd_job *job)
{
    rd_probe *probe = (rd_probe *)job;
    if (job->error.status == RANDD_OK && job->on_gpu) {
        uint64_t wait = job->finished - job->started;
        bool busy = wait > BUSY_WAIT_US * RD_MICROSECOND;
        bool changed = busy != atomic_load(&probe->busy);
        /* One launch may come just as a slice ends, or its thread be kept from a core. */
        probe->in_doubt = changed && !probe->in_doubt;
        if (probe->in_doubt) {
            launch(probe);
            return;
        }
        uint64_t before = atomic_load(&probe->wait);
        if (!changed && before != 0)
            wait = (wait + (SMOOTHING - 1) * before) / SMOOTHING;
        atomic_store(&probe->wait, wait);
        atomic_store(&probe->busy, busy);
        if (changed)
            rd_metrics_add(RD_GAUGE_BUSY_GPUS, busy ? 1 : -1);
    }
    atomic_store(&probe->due, job->finished + PERIOD_MS * RD_MILLISECOND);
    atomic_store(&probe->running, job->abandoned);
}

randd_status rd_probe_init(rd_probe *probe, rd_worker_pool *pool, rd_error *error)
{
    static const atomic_bool never;
    const randd_request request = {.size = sizeof request, .distribution = "bits", .count = 4};
    probe->pool = pool;
    probe->job = (rd_job){.route = RD_ROUTE_GPU,
                          .fill = {.plan = &probe->plan,
                                   .plan_serial = UINT64_MAX,
                                   .count = request.count,
                                   .memory = RD_MEMORY_NONE,
                                   .cancelled = &never},
                          .done = on_done};
    return rd_plan_init(&probe->plan, &request, error);
}

void rd_probe_refresh(rd_probe *probe, uint64_t now)
{
    if (now >= atomic_load(&probe->due) && !atomic_exchange(&probe->running, true))
        launch(probe);
}

void rd_probe_expire(rd_probe *probe)
{
    atomic_store(&probe->due, 0);
}

bool rd_probe_was_busy(const rd_probe *probe, uint64_t now)
{
    return atomic_load(&probe->busy) && now < atomic_load(&probe->due) + REMEMBERED_S * RD_SECOND;
}
