/* How the daemon looks from outside: notifications and the watchdog for systemd, and /metrics,
 * /healthz and /readyz. It runs on threads of its own. */
#ifndef RD_DAEMON_SERVICE_H
#define RD_DAEMON_SERVICE_H

#include "daemon/service/http.h"
#include "daemon/service/liveness.h"

#include <pthread.h>
#include <stdatomic.h>

typedef enum rd_service_phase {
    RD_SERVICE_STARTING,
    RD_SERVICE_SERVING,
    RD_SERVICE_STOPPING
} rd_service_phase;

/* It starts zeroed. */
typedef struct rd_service {
    rd_liveness *liveness;
    rd_http http;
    _Atomic rd_service_phase phase;
    atomic_bool degraded;
    uint64_t watchdog_us; /* 0: there is no watchdog thread */
    pthread_t watchdog;
} rd_service;

/* http_address is HOST:PORT, which is logged as "metrics on HOST:PORT", or empty for none. The
 * watchdog and HTTP probes use liveness after rd_service_ready. Stop it after an error too. */
randd_status rd_service_start(rd_service *service, rd_liveness *liveness, const char *http_address,
                              rd_error *error);
/* Ends its threads, and so its probes. Call it before the loops end. */
void rd_service_stop(rd_service *service);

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
