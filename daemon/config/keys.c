#include "daemon/config/keys.h"

#include "proto/address.h"

#include <ctype.h>

#define KIB UINT64_C(1024)
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)
#define TIB (1024 * GIB)
#define DAY_MS UINT64_C(86400000)
#define FIELD(name) offsetof(rd_config, name), sizeof((rd_config *)0)->name

static randd_status check_listen(const char *text, rd_error *error)
{
    rd_address address;
    randd_status status = rd_address_parse(&address, text, error);
    if (status == RANDD_OK && address.kind == RD_ADDRESS_LOCAL)
        return rd_fail(error, RANDD_ERR_INVALID, "'local' is for clients; did you mean unix:PATH?");
    return status;
}

static randd_status check_metrics(const char *text, rd_error *error)
{
    rd_address address;
    if (rd_address_parse(&address, text, error) != RANDD_OK || address.kind != RD_ADDRESS_TCP)
        return rd_fail(error, RANDD_ERR_INVALID, "'%s' is not HOST:PORT", text);
    return RANDD_OK;
}

const rd_key rd_keys[] = {
    {"listen", RD_KEY_LIST, FIELD(listen), "ADDRESS", "",
     "unix:PATH, HOST:PORT or tls:HOST:PORT; may repeat", .check = check_listen,
     .heading = "Access"},
    {"allow-plaintext", RD_KEY_SWITCH, FIELD(allow_plaintext), "", "false",
     .help = "allow plain TCP beyond loopback"},
    {"socket-mode", RD_KEY_MODE, FIELD(socket_mode), "OCTAL", "0666", "permissions of Unix sockets",
     .max = 0777},
    {"socket-group", RD_KEY_TEXT, FIELD(socket_group), "GROUP", "",
     .help = "group of Unix sockets"},
    {"tls-certificate", RD_KEY_TEXT, FIELD(tls.certificate), "FILE", "",
     "the daemon's certificate chain, in PEM", .reloads = true},
    {"tls-key", RD_KEY_TEXT, FIELD(tls.key), "FILE", "", "its private key", .reloads = true},
    {"tls-client-ca", RD_KEY_TEXT, FIELD(tls.client_ca), "FILE", "",
     "authorities that sign clients' certificates", .reloads = true},
    {"tls-client-crl", RD_KEY_TEXT, FIELD(tls.client_crl), "FILE", "",
     "lists of certificates that they have revoked", .reloads = true},

    {"backend", RD_KEY_CHOICE, FIELD(backend), "auto|gpu|cpu", "auto", "where values are made",
     .heading = "Back ends"},
    {"require-gpu", RD_KEY_SWITCH, FIELD(require_gpu), "", "false",
     .help = "exit rather than run without a GPU"},
    {"device", RD_KEY_LIST, FIELD(devices), "INDEX|UUID", "",
     .help = "a GPU to use instead of the first; may repeat"},
    {"threads", RD_KEY_COUNT, FIELD(threads), "N", "auto", "CPU worker threads", .min = 1,
     .max = 1024},
    {"loops", RD_KEY_COUNT, FIELD(loops), "N", "auto", "threads that serve connections", .min = 1,
     .max = RD_MAX_LOOPS},
    {"gpu-timeout", RD_KEY_TIME, FIELD(gpu_timeout_ms), "TIME", "30s",
     "a block that takes longer is a GPU fault", .min = 1, .max = DAY_MS},

    {"metrics", RD_KEY_TEXT, FIELD(metrics), "HOST:PORT", "",
     "serve /metrics, /healthz and /readyz", .check = check_metrics, .heading = "Observing"},
    {"log-level", RD_KEY_CHOICE, FIELD(log_level), "error|warning|info|debug", "info",
     "how much to log", .reloads = true},

    {"max-connections", RD_KEY_COUNT, FIELD(limits.connections), "N", "10000", "open connections",
     .min = 1, .max = 1000000, .reloads = true, .heading = "Limits"},
    {"max-frame-size", RD_KEY_SIZE, FIELD(limits.frame_bytes), "SIZE", "16M",
     "one message from a client", .min = KIB, .max = GIB, .reloads = true},
    {"max-requests", RD_KEY_COUNT, FIELD(limits.requests), "N", "1024",
     "requests in flight on one connection", .min = 1, .max = 65536, .reloads = true},
    {"max-mappings", RD_KEY_COUNT, FIELD(limits.mappings), "N", "32768",
     "rings and GPU arrays that clients hold", .max = 1000000, .reloads = true},
    {"max-host-memory", RD_KEY_SIZE, FIELD(limits.host_bytes), "SIZE", "4G",
     "buffers, rings, tables and frames", .min = MIB, .max = 64 * TIB, .reloads = true},
    {"max-gpu-memory", RD_KEY_SIZE, FIELD(limits.gpu_bytes), "SIZE", "32G",
     "GPU memory that clients map, and staging", .max = 64 * TIB, .reloads = true},
    {"max-socket-memory", RD_KEY_SIZE, FIELD(limits.socket_bytes), "SIZE", "1G",
     "large send buffers in the kernel", .max = 64 * TIB, .reloads = true},
    {"tenant-memory-share", RD_KEY_PERCENT, FIELD(limits.tenant_memory_percent), "PERCENT", "75%",
     "one tenant's part of each of those four", .min = 1, .max = 100, .reloads = true},
    {"tenant-connections", RD_KEY_COUNT, FIELD(limits.tenant_connections), "N", "auto",
     "one tenant's connections", .min = 1, .max = 1000000, .reloads = true},
    {"handshake-timeout", RD_KEY_TIME, FIELD(limits.handshake_ms), "TIME", "10s",
     "from connecting until the Hello", .min = 1, .max = DAY_MS, .reloads = true},
    {"stall-timeout", RD_KEY_TIME, FIELD(limits.stall_ms), "TIME", "10min",
     "for unread output or a half-sent frame", .min = 1, .max = 365 * DAY_MS, .reloads = true},
    {"drain-timeout", RD_KEY_TIME, FIELD(limits.drain_ms), "TIME", "2s",
     "for requests in flight at a stop", .max = DAY_MS, .reloads = true},
    {"curand-seek-limit", RD_KEY_COUNT, FIELD(curand_seek_values), "N", "1e10",
     "values that a curand-* seek may discard", .max = UINT64_MAX},

    {"tenant-rate", RD_KEY_RATE, FIELD(policy.rates), "'[TENANT] SIZE'", "",
     "bytes a second, for each tenant or that one; may repeat", .min = KIB, .max = 64 * TIB,
     .per_tenant = true, .reloads = true, .heading = "Policy"},
    {"tenant-weight", RD_KEY_COUNT, FIELD(policy.weights), "'[TENANT] N'", "",
     "its part of the time; may repeat", .min = 1, .max = 1000, .per_tenant = true,
     .reloads = true},
    {"deny", RD_KEY_TENANTS, FIELD(policy.denied), "TENANT", "",
     "a user, address, network or subject; may repeat", .per_tenant = true, .reloads = true},

    {"pool-size", RD_KEY_SIZE, FIELD(pool_bytes), "SIZE", "256M", "buffers for socket delivery",
     .min = 128 * KIB, .max = TIB, .heading = "Tuning"},
    {"block-size", RD_KEY_SIZE, FIELD(block_bytes), "SIZE", "1M", "one block on a socket",
     .min = 64 * KIB, .max = 64 * MIB},
    {"socket-buffer", RD_KEY_SIZE, FIELD(socket_buffer_bytes), "SIZE", "auto",
     "the kernel's send buffer of a connection", .min = 4 * KIB, .max = GIB},
    {"gpu-threshold", RD_KEY_SIZE, FIELD(gpu_threshold_bytes), "SIZE", "auto",
     "the smallest request that auto gives the GPU", .max = 64 * TIB},
    {"gpu-staging", RD_KEY_SIZE, FIELD(staging_bytes), "SIZE", "1G",
     "memory on each GPU for making long requests ahead", .max = TIB},
    {"ring-slots", RD_KEY_COUNT, FIELD(ring_slots), "N", "auto",
     "slots of a mapping, unless the client says", .min = 1, .max = 64},
    {"ring-slot-size", RD_KEY_SIZE, FIELD(ring_slot_bytes), "SIZE", "auto", "the size of each",
     .min = 64 * KIB, .max = GIB},
    {"curand-generators", RD_KEY_COUNT, FIELD(curand_generators), "N", "64",
     "cuRAND generators kept for reading on", .min = 1, .max = 4096},
};

const size_t rd_key_count = sizeof rd_keys / sizeof *rd_keys;

_Static_assert(sizeof rd_keys / sizeof *rd_keys <= RD_CONFIG_MAX_KEYS, "rd_config.lines is short");

static bool same_name(const char *key, const char *typed)
{
    while (*key && *key == (*typed == '_' ? '-' : tolower((unsigned char)*typed))) {
        key++;
        typed++;
    }
    return !*key && !*typed;
}

const rd_key *rd_key_find(const char *name)
{
    for (size_t i = 0; i < rd_key_count; i++)
        if (same_name(rd_keys[i].name, name))
            return &rd_keys[i];
    return NULL;
}
