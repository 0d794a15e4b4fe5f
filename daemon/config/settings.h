/* The daemon's settings as plain data, which is copied by assignment. Sizes are in bytes. */
#ifndef RD_DAEMON_CONFIG_SETTINGS_H
#define RD_DAEMON_CONFIG_SETTINGS_H

#include "daemon/config/rules.h"

enum {
    RD_CONFIG_TEXT_BYTES = 1024,
    RD_CONFIG_LIST_ITEMS = 16,
    RD_CONFIG_MAX_KEYS = 64,
    RD_MAX_LOOPS = 256
};

/* What auto is stored as where 0 is a value. Elsewhere it is 0. */
#define RD_CONFIG_AUTO UINT64_MAX

/* The bounds on what clients may use. A reload changes them. */
typedef struct rd_limits {
    uint64_t connections;
    uint64_t frame_bytes;
    uint64_t requests; /* in flight on one connection */
    uint64_t mappings;
    uint64_t descriptors; /* not a setting: the open files that connections leave */
    uint64_t host_bytes, gpu_bytes, socket_bytes;
    uint64_t tenant_connections;    /* 0: only connections applies */
    uint64_t tenant_memory_percent; /* of mappings, and of each kind of memory */
    uint64_t handshake_ms, stall_ms, drain_ms;
} rd_limits;

/* What each tenant is allowed. A reload changes it. */
typedef struct rd_policy {
    rd_rules rates; /* bytes a second; 0: unlimited */
    rd_rules weights, denied;
} rd_policy;

/* Empty when not set. */
typedef char rd_config_text[RD_CONFIG_TEXT_BYTES];

typedef struct rd_config_list {
    size_t count;
    rd_config_text items[RD_CONFIG_LIST_ITEMS];
} rd_config_list;

typedef enum rd_backend_choice {
    RD_BACKEND_AUTO,
    RD_BACKEND_GPU,
    RD_BACKEND_CPU
} rd_backend_choice;

/* The first three come together. A reload changes these too. */
typedef struct rd_tls_files {
    rd_config_text certificate, key, client_ca, client_crl;
} rd_tls_files;

typedef struct rd_config {
    rd_config_text file;

    rd_config_list listen; /* valid addresses; none: the default socket */
    uint64_t socket_mode;
    rd_config_text socket_group; /* a name or a number; see rd_config_group */
    bool allow_plaintext;
    rd_tls_files tls;
    rd_config_text metrics;
    unsigned log_level; /* an rd_log_level */

    unsigned backend; /* an rd_backend_choice */
    bool require_gpu;
    rd_config_list devices;
    uint64_t threads, loops; /* 0: chosen from the number of cores */
    uint64_t gpu_timeout_ms;

    rd_limits limits;
    rd_policy policy;

    uint64_t pool_bytes, block_bytes, staging_bytes;
    uint64_t gpu_threshold_bytes;                              /* or RD_CONFIG_AUTO */
    uint64_t socket_buffer_bytes, ring_slots, ring_slot_bytes; /* 0: the daemon chooses */
    uint64_t curand_generators, curand_seek_values;

    /* For messages: the line of the file that set each value of each key, or 0. */
    unsigned lines[RD_CONFIG_MAX_KEYS][RD_CONFIG_LIST_ITEMS];
} rd_config;

#endif
