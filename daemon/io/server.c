#include "daemon/io/server.h"

#include "daemon/io/acceptor.h"
#include "daemon/io/tls.h"
#include "daemon/service/log.h"
#include "daemon/service/service.h"
#include "daemon/service/signals.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>

enum {
    MAX_AUTO_LOOPS = 16,
    POOL_PART_OF_HOST_MEMORY = 2, /* at most a half */
    MIN_UNSENT_DESCRIPTORS = 32,
    SPARE_DESCRIPTORS =
        RD_MAX_REFUSED + RD_SPARE_HANDSHAKES + RD_MAX_RECLAIMED + MIN_UNSENT_DESCRIPTORS + 128,
    FINAL_REPLIES_MS = 300 /* for the Ends of the requests that a stop cuts short */
};

typedef struct {
    int argc;
    char *const *argv;
    rd_config config, next_config;
    rd_limits limits; /* those of config, as far as the host allows */
    rd_liveness *liveness;
    rd_service service;
    rd_listeners listeners;
    rd_dispatch dispatch;
    rd_pool pool;
    rd_loans *loans;
    rd_acceptor acceptor;
    unsigned running_loops;

    uv_loop_t uv;
    rd_signal_counts signals; /* that have been acted on */
    bool requires_gpu;
    uv_async_t wake; /* a signal has come, a loop has emptied, or the watchdog is asking */
    uv_timer_t stage_timer;
    rd_stage stage;
} server;

/* ---- Limits ---- */

static unsigned usable_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores)
                                                           : MAX_AUTO_LOOPS;
}

/* Caps connections below the descriptor limit, past which clients would wait with no reply. */
static rd_limits effective_limits(const rd_config *config)
{
    rd_limits limits = config->limits;
    limits.descriptors = MIN_UNSENT_DESCRIPTORS;
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0)
        return limits;
    struct rlimit raised = {files.rlim_max, files.rlim_max};
    rlim_t limit = setrlimit(RLIMIT_NOFILE, &raised) == 0 ? files.rlim_max : files.rlim_cur;
    uint64_t room = limit / 2 > SPARE_DESCRIPTORS ? limit - SPARE_DESCRIPTORS : limit / 2;
    if (limits.connections > room) {
        rd_log_line(RD_LOG_WARNING,
                    "the limit of %" PRIu64 " open files allows %" PRIu64 " connections",
                    (uint64_t)limit, room);
        limits.connections = room;
    }
    limits.descriptors += MIN(room - limits.connections, limits.connections);
    /* That is also the most descriptors that may be on their way to clients. */
    limits.mappings = MIN(limits.mappings, limit);
    return limits;
}

static void post_state(server *self)
{
    const rd_acceptor *acceptor = &self->acceptor;
    rd_loop_state state = {self->limits, self->stage, acceptor->tls, acceptor->reloads};
    for (unsigned i = 0; i < self->running_loops; i++)
        rd_loop_post_state(&acceptor->loops[i], &state);
}

static void reload(server *self)
{
    rd_error error;
    SSL_CTX *tls = NULL;
    rd_service_reloading(&self->service);
    randd_status status =
        rd_config_reload(self->argc, self->argv, &self->config, &self->next_config, &error);
    if (status == RANDD_OK)
        status = rd_tls_load(&self->next_config.tls, &tls, &error);
    if (status == RANDD_OK && self->acceptor.tls && !tls)
        status = rd_fail(&error, RANDD_ERR_INVALID, "tls-certificate can only go at a restart");
    if (status == RANDD_OK) {
        self->config = self->next_config;
        SSL_CTX_free(self->acceptor.tls);
        self->acceptor.tls = tls;
        rd_log_set_level(self->config.log_level);
        self->limits = effective_limits(&self->config);
        self->acceptor.reloads++;
        rd_signals_set_drain(self->limits.drain_ms);
        rd_budgets_set_limits(self->acceptor.tenants, &self->limits);
        rd_tenants_set_policy(self->acceptor.tenants, &self->config.policy);
        post_state(self);
    }
    rd_service_reloaded(&self->service, status == RANDD_OK ? NULL : &error);
}

/* ---- Stopping ---- */

static void on_stage_timer(uv_timer_t *timer);

static void enter_next_stage(server *self)
{
    uint64_t drain_ms = self->config.limits.drain_ms;
    if (self->stage == RD_STAGE_CLOSING)
        return;
    if (++self->stage == RD_STAGE_DRAINING) {
        rd_service_stopping(&self->service, drain_ms);
        rd_acceptor_stop(&self->acceptor);
        rd_listeners_close(&self->listeners);
    }
    post_state(self);
    uv_timer_start(&self->stage_timer, on_stage_timer,
                   self->stage == RD_STAGE_DRAINING ? drain_ms : FINAL_REPLIES_MS, 0);
}

static void on_stage_timer(uv_timer_t *timer)
{
    enter_next_stage(timer->loop->data);
}

static void on_wake(uv_async_t *wake)
{
    server *self = wake->loop->data;
    rd_liveness_answer(self->liveness, self->acceptor.loop_count);
    rd_signal_counts received = rd_signals_received();
    if (received.reloads != self->signals.reloads)
        reload(self);
    /* A second SIGTERM or SIGINT ends the drain. */
    for (; self->signals.stops != received.stops; self->signals.stops++)
        enter_next_stage(self);
    self->signals = received;
    if (self->stage == RD_STAGE_SERVING)
        return;
    for (unsigned i = 0; i < self->running_loops; i++)
        if (atomic_load(&self->acceptor.loops[i].load) != 0)
            return;
    uv_stop(&self->uv);
}

static void on_gpu_fault(void *context, const char *reason)
{
    server *self = context;
    rd_service_degraded(&self->service, reason);
    if (self->requires_gpu)
        rd_signals_stop_as_failure();
}

/* ---- Starting ---- */

static void wake_main_loop(void *context)
{
    uv_async_send(&((server *)context)->wake);
}

static void wake_loops(void *context)
{
    server *self = context;
    for (unsigned i = 0; i < self->running_loops; i++)
        rd_loop_wake(&self->acceptor.loops[i]);
    wake_main_loop(self);
}

static randd_status open_memory(server *self, rd_error *error)
{
    const rd_config *config = &self->config;
    uint64_t limit = self->limits.host_bytes / POOL_PART_OF_HOST_MEMORY;
    if (rd_pool_open(&self->pool, config->pool_bytes < limit ? config->pool_bytes : limit,
                     config->block_bytes, error) != RANDD_OK)
        return error->status;
    const rd_capabilities *caps = &self->dispatch.caps;
    if (rd_has_gpu(caps) && self->pool.bytes != 0) {
        self->pool.pinned =
            rd_cuda_pin(caps->devices, self->pool.memory, self->pool.bytes, error) == RANDD_OK;
        if (!self->pool.pinned)
            rd_log_line(RD_LOG_WARNING, "sockets will be slower: %s", error->message);
    }
    return rd_loans_open(&self->loans, error);
}

static randd_status open_tenants(server *self, rd_error *error)
{
    rd_tenants *tenants =
        rd_tenants_new(&self->limits, self->pool.bytes,
                       self->config.staging_bytes * self->dispatch.caps.device_count,
                       self->dispatch.queues + self->acceptor.loop_count);
    if (!tenants)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    rd_tenants_set_policy(tenants, &self->config.policy);
    tenants->on_dismissal = wake_loops;
    tenants->context = self;
    self->acceptor.tenants = tenants;
    return RANDD_OK;
}

static randd_status start_loops(server *self, rd_error *error)
{
    size_t bytes = self->acceptor.loop_count * sizeof(rd_loop);
    self->acceptor.loops = aligned_alloc(_Alignof(rd_loop), bytes);
    if (!self->acceptor.loops)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    memset(self->acceptor.loops, 0, bytes);
    rd_session_host sessions = {.caps = &self->dispatch.caps,
                                .pool = &self->pool,
                                .loans = self->loans,
                                .limits = self->limits};
    for (; self->running_loops < self->acceptor.loop_count; self->running_loops++) {
        rd_loop *loop = &self->acceptor.loops[self->running_loops];
        loop->index = self->running_loops;
        loop->dispatch = &self->dispatch;
        loop->tenants = self->acceptor.tenants;
        loop->liveness = self->liveness;
        loop->on_empty = &self->wake;
        if (rd_loop_start(loop, &sessions, error) != RANDD_OK)
            return error->status;
    }
    return RANDD_OK;
}

static randd_status start_main_loop(server *self, rd_error *error)
{
    uv_timer_init(&self->uv, &self->stage_timer);
    int failure = uv_async_init(&self->uv, &self->wake, on_wake);
    if (failure)
        return rd_fail(error, RANDD_ERR_SYSTEM, "cannot set up the loop: %s", uv_strerror(failure));
    rd_signals_set_drain(self->config.limits.drain_ms);
    if (rd_signals_start(wake_main_loop, self, error) != RANDD_OK)
        return error->status;
    rd_log_start();
    return RANDD_OK;
}

static void announce(server *self)
{
    char text[RD_ADDRESS_TEXT_BYTES], last[RD_ADDRESS_TEXT_BYTES] = "";
    rd_log_line(RD_LOG_INFO, "randd %s, back end: %s", RANDD_VERSION, self->dispatch.caps.summary);
    for (size_t i = 0; i < self->listeners.count; i++) {
        rd_address_format(&self->listeners.items[i].address, text);
        if (strcmp(text, last) != 0)
            rd_log_line(RD_LOG_INFO, "listening on %s", text);
        memcpy(last, text, sizeof last);
    }
    rd_service_ready(&self->service, self->dispatch.caps.summary);
}

static randd_status start(server *self, rd_error *error)
{
    const rd_config *config = &self->config;
    rd_acceptor *acceptor = &self->acceptor;
    unsigned cores = usable_cores();
    unsigned auto_loops = cores < MAX_AUTO_LOOPS ? cores : MAX_AUTO_LOOPS;
    if (start_main_loop(self, error) != RANDD_OK)
        return error->status;
    self->limits = effective_limits(config);
    self->requires_gpu = config->require_gpu;
    /* An account may have been deleted, or its directory be down, since the settings were checked.
     */
    if (rd_config_resolve_policy(&self->config, error) != RANDD_OK)
        rd_log_line(RD_LOG_WARNING, "%s", error->message);
    acceptor->listeners = &self->listeners;
    acceptor->loop_count = config->loops ? (unsigned)config->loops : auto_loops;
    acceptor->buffer_bytes = (int)config->socket_buffer_bytes;
    self->dispatch.on_fault = on_gpu_fault;
    self->dispatch.context = self;
    /* The main loop answers too, as the last. */
    self->liveness = rd_liveness_new(acceptor->loop_count + 1, wake_loops, self);
    if (!self->liveness)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");

    /* The listeners come before the GPU, which is slow to start: a taken address fails at once, and
     * early clients wait instead of being refused. */
    if (rd_tls_load(&config->tls, &acceptor->tls, error) != RANDD_OK ||
        rd_listeners_open(&self->listeners, config, error) != RANDD_OK ||
        rd_service_start(&self->service, self->liveness, config->metrics, error) != RANDD_OK ||
        rd_dispatch_open(&self->dispatch, config,
                         config->threads ? (unsigned)config->threads : cores, error) != RANDD_OK ||
        open_memory(self, error) != RANDD_OK || open_tenants(self, error) != RANDD_OK ||
        start_loops(self, error) != RANDD_OK ||
        rd_acceptor_start(acceptor, &self->uv, error) != RANDD_OK)
        return error->status;
    announce(self);
    return RANDD_OK;
}

static void tear_down(server *self)
{
    rd_acceptor_stop(&self->acceptor);
    rd_listeners_close(&self->listeners);
    rd_service_stop(&self->service);
    rd_signals_detach();
    for (unsigned i = 0; i < self->running_loops; i++)
        rd_loop_join(&self->acceptor.loops[i]);
    rd_error ignored;
    if (self->pool.pinned)
        rd_cuda_unpin(self->dispatch.caps.devices, self->pool.memory, &ignored);
    rd_dispatch_close(&self->dispatch);
    rd_liveness_free(self->liveness);
    rd_close_uv(&self->uv);
    free(self->acceptor.loops);
    rd_loans_close(self->loans);
    rd_tenants_free(self->acceptor.tenants);
    SSL_CTX_free(self->acceptor.tls);
    rd_pool_close(&self->pool);
    free(self);
}

randd_status rd_serve(int argc, char *const argv[], const rd_config *config, bool *gpu_lost,
                      rd_error *error)
{
    *gpu_lost = false;
    server *self = calloc(1, sizeof *self);
    int failure = self ? uv_loop_init(&self->uv) : UV_ENOMEM;
    if (failure) {
        free(self);
        return rd_fail(error, RANDD_ERR_SYSTEM, "cannot make a loop: %s", uv_strerror(failure));
    }
    self->uv.data = self;
    self->argc = argc;
    self->argv = argv;
    self->config = *config;
    randd_status status = start(self, error);
    if (status == RANDD_OK)
        uv_run(&self->uv, UV_RUN_DEFAULT);
    rd_dispatch_settle(&self->dispatch);
    *gpu_lost = atomic_load(&self->dispatch.caps.gpu_lost);
    if (*gpu_lost && self->requires_gpu)
        status = rd_fail(error, RANDD_ERR_DEVICE, "the GPU has failed, and require-gpu is set");
    if (!*gpu_lost)
        tear_down(self);
    return status;
}
