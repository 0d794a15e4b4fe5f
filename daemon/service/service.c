#include "daemon/service/service.h"

#include "core/clock.h"
#include "daemon/service/log.h"
#include "daemon/service/metrics.h"

#include <inttypes.h>
#include <microhttpd.h>
#include <string.h>
#include <systemd/sd-daemon.h>

enum {
    HEALTH_TIMEOUT_US = 2000000,
    FLUSH_MS = 1000,
    TEARDOWN_US = 10000000 /* asked of systemd on top of the drain */
};

static bool loops_answer(rd_service *service, uint64_t timeout_us, unsigned *stuck)
{
    return service->phase == RD_SERVICE_STARTING ||
           rd_liveness_probe(service->liveness, timeout_us, stuck);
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
        return MHD_HTTP_SERVICE_UNAVAILABLE;
    }
    fputs(service->degraded ? "degraded\n" : "ok\n", body);
    return MHD_HTTP_OK;
}

static unsigned get(void *context, const char *path, FILE *body)
{
    rd_service *service = context;
    rd_service_phase now = service->phase;
    if (strcmp(path, "/metrics") == 0) {
        rd_metrics_print(body);
        return MHD_HTTP_OK;
    }
    if (strcmp(path, "/readyz") == 0 && now != RD_SERVICE_SERVING) {
        fputs(now == RD_SERVICE_STARTING ? "starting\n" : "stopping\n", body);
        return MHD_HTTP_SERVICE_UNAVAILABLE;
    }
    if (strcmp(path, "/readyz") == 0 || strcmp(path, "/healthz") == 0)
        return get_health(service, body);
    fputs("try /metrics, /healthz or /readyz\n", body);
    return MHD_HTTP_NOT_FOUND;
}

static randd_status start_http(rd_service *service, const char *address_text, rd_error *error)
{
    if (!*address_text)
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

randd_status rd_service_start(rd_service *service, rd_liveness *liveness, const char *http_address,
                              rd_error *error)
{
    service->liveness = liveness;
    rd_metrics_set(RD_GAUGE_START_TIME, (uint64_t)time(NULL));
    if (start_http(service, http_address, error) != RANDD_OK)
        return error->status;
    return start_watchdog(service, error);
}

void rd_service_stop(rd_service *service)
{
    if (!service->liveness)
        return;
    rd_liveness_end(service->liveness);
    rd_http_stop(&service->http);
    if (service->watchdog_us)
        pthread_join(service->watchdog, NULL);
}

void rd_service_ready(rd_service *service, const char *status)
{
    service->phase = RD_SERVICE_SERVING;
    rd_metrics_set(RD_GAUGE_READY, 1);
    rd_log_line(RD_LOG_INFO, "ready");
    /* Whoever is told may look in the log for a port that the daemon chose. */
    rd_log_flush(FLUSH_MS);
    sd_notifyf(0, "READY=1\nSTATUS=%s", status);
}

void rd_service_reloading(rd_service *service)
{
    if (service->phase == RD_SERVICE_SERVING)
        sd_notifyf(0, "RELOADING=1\nMONOTONIC_USEC=%" PRIu64, rd_nanoseconds() / RD_MICROSECOND);
}

void rd_service_reloaded(rd_service *service, const rd_error *failure)
{
    rd_metrics_count(failure ? RD_COUNT_FAILED_RELOADS : RD_COUNT_RELOADS);
    if (failure)
        rd_log_line(RD_LOG_ERROR, "reload failed, so the old settings stay: %s", failure->message);
    else
        rd_log_line(RD_LOG_INFO, "reloaded");
    if (service->phase == RD_SERVICE_SERVING)
        sd_notify(0, "READY=1");
}

void rd_service_degraded(rd_service *service, const char *reason)
{
    service->degraded = true;
    rd_metrics_set(RD_GAUGE_DEGRADED, 1);
    rd_log_line(RD_LOG_ERROR, "degraded: %s", reason);
    sd_notifyf(0, "STATUS=degraded: %s", reason);
}

void rd_service_stopping(rd_service *service, uint64_t drain_ms)
{
    service->phase = RD_SERVICE_STOPPING;
    rd_metrics_set(RD_GAUGE_READY, 0);
    rd_log_line(RD_LOG_INFO, "stopping: requests in flight have %g s", (double)drain_ms / 1000);
    sd_notifyf(0, "STOPPING=1\nSTATUS=draining\nEXTEND_TIMEOUT_USEC=%" PRIu64,
               drain_ms * 1000 + TEARDOWN_US);
}
