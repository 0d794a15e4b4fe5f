/* The process's counters for Prometheus. Any thread may record, for a few uncontended additions.
 * Labels come from enums and flags alone, so no client can add a series. */
#ifndef RD_DAEMON_SERVICE_METRICS_H
#define RD_DAEMON_SERVICE_METRICS_H

#include <randd.h>
#include <stdbool.h>
#include <stdio.h>

typedef enum rd_metric_delivery {
    RD_METRIC_SOCKET,
    RD_METRIC_SHM,
    RD_METRIC_DEVICE_MEMORY,
    RD_METRIC_DELIVERIES
} rd_metric_delivery;

typedef enum rd_counter {
    RD_COUNT_CONNECTIONS, /* accepted */
    RD_COUNT_RECLAIMED,
    RD_COUNT_DROPPED_LINES,
    RD_COUNT_PROTOCOL_ERRORS,
    RD_COUNT_TLS_FAILURES,
    RD_COUNT_GPU_FAULTS,
    RD_COUNT_GENERATING_NS, /* time in which a block was being generated */
    RD_COUNT_WRITING_NS,
    RD_COUNT_OVERLAP_NS, /* both at once */
    RD_COUNT_CHOSE_CPU,  /* by what auto has measured */
    RD_COUNT_CHOSE_GPU,
    RD_COUNT_STAGED_BYTES,
    RD_COUNT_RELOADS,
    RD_COUNT_FAILED_RELOADS,
    /* A limit turned something away or closed a connection. */
    RD_LIMIT_CONNECTIONS,
    RD_LIMIT_FRAME_SIZE,
    RD_LIMIT_REQUESTS,
    RD_LIMIT_MAPPINGS,
    RD_LIMIT_HOST_MEMORY,
    RD_LIMIT_GPU_MEMORY,
    RD_LIMIT_TENANT_SHARE,
    RD_LIMIT_RATE,
    RD_LIMIT_DENIED,
    RD_LIMIT_HANDSHAKE_TIME,
    RD_LIMIT_STALL_TIME,
    RD_COUNTERS
} rd_counter;

typedef enum rd_gauge {
    RD_GAUGE_START_TIME,
    RD_GAUGE_CONNECTIONS,
    RD_GAUGE_CONNECTION_LIMIT,
    RD_GAUGE_TENANTS,
    RD_GAUGE_REQUESTS,
    RD_GAUGE_MAPPINGS,
    RD_GAUGE_HELD_MAPPINGS,
    RD_GAUGE_MAPPING_LIMIT,
    RD_GAUGE_UNSENT_DESCRIPTORS,
    RD_GAUGE_SOCKET_BYTES,
    RD_GAUGE_SOCKET_LIMIT,
    RD_GAUGE_POOL_BYTES,
    RD_GAUGE_POOL_LIMIT,
    RD_GAUGE_HOST_BYTES,
    RD_GAUGE_HOST_LIMIT,
    RD_GAUGE_GPU_BYTES,
    RD_GAUGE_GPU_LIMIT,
    RD_GAUGE_STAGING_BYTES,
    RD_GAUGE_GPUS, /* devices in working order */
    RD_GAUGE_BUSY_GPUS,
    RD_GAUGE_DEGRADED, /* set by rd_service_degraded */
    RD_GAUGE_READY,    /* set by rd_service_ready and rd_service_stopping */
    RD_GAUGES
} rd_gauge;

typedef enum rd_latency {
    RD_LATENCY_FIRST_BLOCK, /* from a request's arrival until its first block is ready */
    RD_LATENCY_REQUEST,     /* from its arrival until its end */
    RD_LATENCY_FILL,        /* one block in a back end */
    RD_LATENCY_WRITE,       /* one block on its way into a socket */
    RD_LATENCIES
} rd_latency;

void rd_metrics_count(rd_counter counter);
void rd_metrics_count_by(rd_counter counter, uint64_t amount);
void rd_metrics_delivered(bool on_gpu, rd_metric_delivery delivery, uint64_t values,
                          uint64_t bytes);
/* A request ended: RANDD_OK, RANDD_ERR_CANCELLED, a refusal or a failure. */
void rd_metrics_ended(randd_status status);
void rd_metrics_time(rd_latency latency, bool on_gpu, uint64_t nanoseconds);

/* Use only one of these on a gauge. */
void rd_metrics_add(rd_gauge gauge, int64_t change);
void rd_metrics_set(rd_gauge gauge, uint64_t value);

/* In Prometheus's text format. */
void rd_metrics_print(FILE *out);

#endif
