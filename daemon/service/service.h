/* How the daemon looks from outside: notifications and the watchdog for systemd, and /metrics,
 * /healthz and /readyz. It runs on threads of its own, which take no signals. */
#ifndef RD_DAEMON_SERVICE_H
#define RD_DAEMON_SERVICE_H

#include "core/error.h"
#include "daemon/service/metrics.h"

typedef struct rd_service rd_service;

typedef struct rd_service_options {
    rd_metrics *metrics;
    const char *http_address; /* HOST:PORT, or empty for none */
    unsigned loops;
    /* Must make every loop call rd_service_answer soon. It is called from any thread, between
     * rd_service_ready and rd_service_quiet, for the watchdog and the HTTP probes. */
    void (*wake_loops)(void *context);
    void *context;
} rd_service_options;

/* Logs "metrics on HOST:PORT". */
randd_status rd_service_open(const rd_service_options *options, rd_service **service,
                             rd_error *error);
/* Ends the threads, and so the calls of wake_loops. Call it before the loops end. */
void rd_service_quiet(rd_service *service);
/* Call it after the last rd_service_answer. */
void rd_service_close(rd_service *service);

/* One load when nobody has asked, so a loop may call it on every wake-up. */
void rd_service_answer(rd_service *service, unsigned loop);

/* Logs "ready"; status is the line that `systemctl status` shows. */
void rd_service_ready(rd_service *service, const char *status);
void rd_service_reloading(rd_service *service);
/* Logs and counts the outcome; failure is NULL if the new settings are in force. */
void rd_service_reloaded(rd_service *service, const rd_error *failure);
/* Logs "degraded: reason". Any thread may call it. */
void rd_service_degraded(rd_service *service, const char *reason);
/* Logs "stopping", and /readyz fails from now on. */
void rd_service_stopping(rd_service *service, uint64_t drain_ms);

#endif
