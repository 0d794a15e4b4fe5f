#include "daemon/service/service.h"

#include "daemon/service/http.h"
#include "daemon/service/liveness.h"
#include "daemon/service/log.h"

#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <systemd/sd-daemon.h>
#include <time.h>

enum {
    HEALTH_TIMEOUT_US = 2000000,
    TEARDOWN_US = 10000000 /* asked of systemd on top of the drain */
};

typedef enum phase {
    STARTING,
    SERVING,
    STOPPING
} phase;

struct rd_service {
    rd_metrics *metrics;
    rd_liveness *liveness;
    rd_http http;
    _Atomic phase phase;
    atomic_bool loops_run, degraded;
    uint64_t watchdog_us; /* 0: there is no watchdog thread */
    pthread_t watchdog;
};

static bool loops_answer(rd_service *service, uint64_t timeout_us, unsigned *stuck)
{
    return !service->loops_run || rd_liveness_probe(service->liveness, timeout_us, stuck);
}

static void *feed_watchdog(void *context)
{
    rd_service *service = context;
    uint64_t period_us = service->watchdog_us / 4;
    while (rd_liveness_pause(service->liveness, period_us)) {
        unsigned stuck;
        if (loops_answer(service, period_us, &stuck))
            sd_notify(0, "WATCHDOG=1");
        else
            rd_log_line(RD_LOG_ERROR, "loop %u is stuck: the watchdog is not being fed", stuck);
    }
    return NULL;
}

static unsigned get_health(rd_service *service, FILE *body)
{
    unsigned stuck;
    if (!loops_answer(service, HEALTH_TIMEOUT_US, &stuck)) {
        fprintf(body, "loop %u is stuck\n", stuck);
        return RD_HTTP_UNAVAILABLE;
    }
    fputs(service->degraded ? "degraded\n" : "ok\n", body);
    return RD_HTTP_OK;
}

static unsigned get(void *context, const char *path, FILE *body)
{
    rd_service *service = context;
    phase now = service->phase;
    if (strcmp(path, "/metrics") == 0) {
        rd_metrics_print(service->metrics, body);
        return RD_HTTP_OK;
    }
    if (strcmp(path, "/readyz") == 0 && now != SERVING) {
        fputs(now == STARTING ? "starting\n" : "stopping\n", body);
        return RD_HTTP_UNAVAILABLE;
    }
    if (strcmp(path, "/readyz") == 0 || strcmp(path, "/healthz") == 0)
        return get_health(service, body);
    fputs("try /metrics, /healthz or /readyz\n", body);
    return RD_HTTP_NOT_FOUND;
}

static randd_status start_http(rd_service *service, const char *address_text, rd_error *error)
{
    if (!address_text || !*address_text)
        return RANDD_OK;
    rd_address address;
    service->http = (rd_http){.get = get, .context = service};
    if (rd_address_parse(&address, address_text, error) != RANDD_OK ||
        rd_http_start(&service->http, &address, error) != RANDD_OK)
        return error->status;
    char bound[RD_ADDRESS_TEXT_BYTES];
    rd_address_format(&address, bound);
    rd_log_line(RD_LOG_INFO, "metrics on %s", bound);
    return RANDD_OK;
}

static randd_status start_watchdog(rd_service *service, rd_error *error)
{
    if (sd_watchdog_enabled(0, &service->watchdog_us) <= 0)
        return RANDD_OK;
    int failure = pthread_create(&service->watchdog, NULL, feed_watchdog, service);
    if (!failure)
        return RANDD_OK;
    service->watchdog_us = 0;
    return rd_fail(error, RANDD_ERR_SYSTEM, "cannot start the watchdog: %s", strerror(failure));
}

static randd_status start_threads(rd_service *service, const char *http_address, rd_error *error)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    randd_status status = start_http(service, http_address, error);
    if (status == RANDD_OK)
        status = start_watchdog(service, error);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return status;
}

randd_status rd_service_open(const rd_service_options *options, rd_service **service,
                             rd_error *error)
{
    rd_liveness *liveness = rd_liveness_new(options->loops, options->wake_loops, options->context);
    rd_service *opened = liveness ? calloc(1, sizeof *opened) : NULL;
    if (!opened) {
        rd_liveness_free(liveness);
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    }
    opened->metrics = options->metrics;
    opened->liveness = liveness;
    randd_status status = start_threads(opened, options->http_address, error);
    if (status == RANDD_OK)
        *service = opened;
    else
        rd_service_close(opened);
    return status;
}

void rd_service_quiet(rd_service *service)
{
    if (!service)
        return;
    rd_liveness_end(service->liveness);
    rd_http_stop(&service->http);
    if (service->watchdog_us)
        pthread_join(service->watchdog, NULL);
    service->watchdog_us = 0;
}

void rd_service_close(rd_service *service)
{
    if (!service)
        return;
    rd_service_quiet(service);
    rd_liveness_free(service->liveness);
    free(service);
}

void rd_service_answer(rd_service *service, unsigned loop)
{
    rd_liveness_answer(service->liveness, loop);
}

void rd_service_ready(rd_service *service, const char *status)
{
    service->loops_run = true;
    service->phase = SERVING;
    rd_metrics_set(service->metrics, RD_GAUGE_READY, 1);
    rd_log_line(RD_LOG_INFO, "ready");
    sd_notifyf(0, "READY=1\nSTATUS=%s", status);
}

void rd_service_reloading(rd_service *service)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    if (service->phase == SERVING)
        sd_notifyf(0, "RELOADING=1\nMONOTONIC_USEC=%" PRIu64,
                   (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000);
}

void rd_service_reloaded(rd_service *service, const rd_error *failure)
{
    rd_metrics_count(service->metrics, failure ? RD_COUNT_FAILED_RELOADS : RD_COUNT_RELOADS);
    if (failure)
        rd_log_line(RD_LOG_ERROR, "reload failed, so the old settings stay: %s", failure->message);
    else
        rd_log_line(RD_LOG_INFO, "reloaded");
    if (service->phase == SERVING)
        sd_notify(0, "READY=1");
}

void rd_service_degraded(rd_service *service, const char *reason)
{
    service->degraded = true;
    rd_metrics_set(service->metrics, RD_GAUGE_DEGRADED, 1);
    rd_log_line(RD_LOG_ERROR, "degraded: %s", reason);
    sd_notifyf(0, "STATUS=degraded: %s", reason);
}

void rd_service_stopping(rd_service *service, uint64_t drain_ms)
{
    service->phase = STOPPING;
    rd_metrics_set(service->metrics, RD_GAUGE_READY, 0);
    rd_log_line(RD_LOG_INFO, "stopping: requests in flight have %g s", (double)drain_ms / 1000);
    sd_notifyf(0, "STOPPING=1\nSTATUS=draining\nEXTEND_TIMEOUT_USEC=%" PRIu64,
               drain_ms * 1000 + TEARDOWN_US);
}
