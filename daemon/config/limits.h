/* The settings that bound what clients may use. A reload changes them. */
#ifndef RD_DAEMON_CONFIG_LIMITS_H
#define RD_DAEMON_CONFIG_LIMITS_H

#include <stdint.h>

enum {
    RD_MOST_LOOPS = 256
};

typedef struct rd_limits {
    uint64_t connections;
    uint64_t frame_bytes;
    uint64_t requests; /* in flight on one connection */
    uint64_t host_bytes, gpu_bytes;
    uint64_t tenant_connections;    /* 0: only connections applies */
    uint64_t tenant_memory_percent; /* of host_bytes and of gpu_bytes */
    uint64_t handshake_ms, stall_ms, drain_ms;
} rd_limits;

#endif
