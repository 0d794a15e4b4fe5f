#include "daemon/service/metrics.h"

#include <inttypes.h>
#include <stdatomic.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

typedef struct series {
    const char *name;
    const char *help; /* NULL: it continues the family of the previous series */
    const char *labels;
    bool nanoseconds;
} series;

static const series counters[RD_COUNTERS] = {
    [RD_COUNT_CONNECTIONS] = {"connections_accepted_total", .help = "Connections accepted."},
    [RD_COUNT_RECLAIMED] = {"connections_reclaimed_total",
                            .help = "Connections closed to make room for another tenant."},
    [RD_COUNT_DROPPED_LINES] = {"log_lines_dropped_total", .help = "Lines left out of the log."},
    [RD_COUNT_PROTOCOL_ERRORS] = {"protocol_errors_total",
                                  .help = "Connections closed for breaking the protocol."},
    [RD_COUNT_TLS_FAILURES] = {"tls_failures_total", .help = "Connections on which TLS failed."},
    [RD_COUNT_GPU_FAULTS] = {"gpu_faults_total", .help = "CUDA errors and overdue blocks."},
    [RD_COUNT_GENERATING_NS] = {"generating_seconds_total", "Time spent generating blocks.",
                                .nanoseconds = true},
    [RD_COUNT_WRITING_NS] = {"writing_seconds_total", "Time spent writing blocks.",
                             .nanoseconds = true},
    [RD_COUNT_OVERLAP_NS] = {"overlap_seconds_total", "Time spent generating and writing at once.",
                             .nanoseconds = true},
    [RD_COUNT_CHOSE_CPU] = {"auto_choices_total", "Times that auto chose a back end by its cost.",
                            .labels = "{backend=\"cpu\"}"},
    [RD_COUNT_CHOSE_GPU] = {"auto_choices_total", .labels = "{backend=\"gpu\"}"},
    [RD_COUNT_STAGED_BYTES] = {"staged_bytes_total", .help = "Bytes made ahead in GPU memory."},
    [RD_COUNT_RELOADS] = {"reloads_total", "Reloads of the settings.", .labels = "{result=\"ok\"}"},
    [RD_COUNT_FAILED_RELOADS] = {"reloads_total", .labels = "{result=\"failed\"}"},
    [RD_LIMIT_CONNECTIONS] = {"limit_hits_total", "Times that a limit turned something away.",
                              .labels = "{limit=\"connections\"}"},
    [RD_LIMIT_FRAME_SIZE] = {"limit_hits_total", .labels = "{limit=\"frame-size\"}"},
    [RD_LIMIT_REQUESTS] = {"limit_hits_total", .labels = "{limit=\"requests\"}"},
    [RD_LIMIT_MAPPINGS] = {"limit_hits_total", .labels = "{limit=\"mappings\"}"},
    [RD_LIMIT_HOST_MEMORY] = {"limit_hits_total", .labels = "{limit=\"host-memory\"}"},
    [RD_LIMIT_GPU_MEMORY] = {"limit_hits_total", .labels = "{limit=\"gpu-memory\"}"},
    [RD_LIMIT_TENANT_SHARE] = {"limit_hits_total", .labels = "{limit=\"tenant-share\"}"},
    [RD_LIMIT_RATE] = {"limit_hits_total", .labels = "{limit=\"tenant-rate\"}"},
    [RD_LIMIT_DENIED] = {"limit_hits_total", .labels = "{limit=\"deny\"}"},
    [RD_LIMIT_HANDSHAKE_TIME] = {"limit_hits_total", .labels = "{limit=\"handshake-time\"}"},
    [RD_LIMIT_STALL_TIME] = {"limit_hits_total", .labels = "{limit=\"stall-time\"}"},
};

static const series gauges[RD_GAUGES] = {
    [RD_GAUGE_START_TIME] = {"start_time_seconds", .help = "When it started, in Unix time."},
    [RD_GAUGE_CONNECTIONS] = {"connections", .help = "Open connections."},
    [RD_GAUGE_CONNECTION_LIMIT] = {"connections_limit", .help = "The limit on connections."},
    [RD_GAUGE_TENANTS] = {"tenants", .help = "Tenants with a connection."},
    [RD_GAUGE_REQUESTS] = {"requests_in_flight", .help = "Requests that have not ended."},
    [RD_GAUGE_MAPPINGS] = {"mappings", .help = "Mappings of shared or GPU memory."},
    [RD_GAUGE_HELD_MAPPINGS] = {"mappings_held",
                                .help = "Mappings, with those that clients keep after unmapping."},
    [RD_GAUGE_MAPPING_LIMIT] = {"mappings_limit", .help = "The limit on mappings held."},
    [RD_GAUGE_UNSENT_DESCRIPTORS] = {"mappings_unsent",
                                     .help = "Mappings whose descriptors wait to be sent."},
    [RD_GAUGE_SOCKET_BYTES] = {"socket_memory_used_bytes", .help = "Large send buffers in use."},
    [RD_GAUGE_SOCKET_LIMIT] = {"socket_memory_limit_bytes",
                               .help = "The limit on large send buffers."},
    [RD_GAUGE_POOL_BYTES] = {"pool_used_bytes", .help = "Block buffers in use."},
    [RD_GAUGE_POOL_LIMIT] = {"pool_limit_bytes", .help = "The size of the pool of block buffers."},
    [RD_GAUGE_HOST_BYTES] = {"host_memory_used_bytes", .help = "Host memory held for clients."},
    [RD_GAUGE_HOST_LIMIT] = {"host_memory_limit_bytes", .help = "The limit on host memory."},
    [RD_GAUGE_GPU_BYTES] = {"gpu_memory_used_bytes", .help = "GPU memory held for clients."},
    [RD_GAUGE_GPU_LIMIT] = {"gpu_memory_limit_bytes", .help = "The limit on GPU memory."},
    [RD_GAUGE_STAGING_BYTES] = {"staging_used_bytes", .help = "Staging memory that requests hold."},
    [RD_GAUGE_GPUS] = {"gpus", .help = "GPUs in working order."},
    [RD_GAUGE_BUSY_GPUS] = {"gpus_busy",
                            .help = "GPUs on which a launch last had to wait its turn."},
    [RD_GAUGE_DEGRADED] = {"degraded", .help = "1 after a GPU fault."},
    [RD_GAUGE_READY] = {"ready", .help = "1 while new connections are wanted."},
};

static const series latencies[RD_LATENCIES] = {
    [RD_LATENCY_FIRST_BLOCK] = {"first_block_seconds",
                                .help = "From a request's arrival until its first block is ready."},
    [RD_LATENCY_REQUEST] = {"request_seconds", .help = "From a request's arrival until its end."},
    [RD_LATENCY_FILL] = {"fill_seconds", .help = "Generating one block."},
    [RD_LATENCY_WRITE] = {"write_seconds", .help = "Writing one block to a socket."},
};

static const char *const backends[] = {"cpu", "gpu"}; /* by on_gpu */
static const char *const deliveries[RD_METRIC_DELIVERIES] = {"socket", "shm", "device-memory"};

/* A status that is not listed counts as "failed". */
static const struct {
    randd_status status;
    const char *outcome, *refusal;
} endings[] = {
    {RANDD_OK, "done", NULL},
    {RANDD_ERR_CANCELLED, "cancelled", NULL},
    {RANDD_ERR_STOPPING, "stopping", NULL},
    {RANDD_ERR_INVALID, NULL, "invalid"},
    {RANDD_ERR_UNKNOWN_NAME, NULL, "unknown-name"},
    {RANDD_ERR_UNSUPPORTED, NULL, "unsupported"},
    {RANDD_ERR_LIMIT, NULL, "limit"},
    {RANDD_ERR_DENIED, NULL, "denied"},
    {RANDD_ERR_SERVER, "failed", NULL},
};

static const uint64_t bucket_ns[] = {10000,      30000,      100000,      300000,      1000000,
                                     3000000,    10000000,   30000000,    100000000,   300000000,
                                     1000000000, 3000000000, 10000000000, 100000000000};

typedef _Atomic uint64_t cell;

typedef struct histogram {
    cell buckets[LENGTH(bucket_ns) + 1], nanoseconds;
} histogram;

/* Threads add to different shards, so that they do not fight over cache lines. */
typedef struct shard {
    _Alignas(128) cell counters[RD_COUNTERS];
    cell gauges[RD_GAUGES]; /* may wrap in one shard; the sum is right */
    cell values[LENGTH(backends)][RD_METRIC_DELIVERIES];
    cell bytes[LENGTH(backends)][RD_METRIC_DELIVERIES];
    cell endings[LENGTH(endings)];
    histogram latencies[RD_LATENCIES][LENGTH(backends)];
} shard;

static shard shards[32];

static shard *own_shard(void)
{
    static atomic_uint threads;
    static _Thread_local unsigned thread_number;
    if (thread_number == 0)
        thread_number = atomic_fetch_add(&threads, 1) + 1;
    return &shards[thread_number % LENGTH(shards)];
}

static void add(cell *to, uint64_t amount)
{
    atomic_fetch_add_explicit(to, amount, memory_order_relaxed);
}

void rd_metrics_count(rd_counter counter)
{
    rd_metrics_count_by(counter, 1);
}

void rd_metrics_count_by(rd_counter counter, uint64_t amount)
{
    add(&own_shard()->counters[counter], amount);
}

void rd_metrics_delivered(bool on_gpu, rd_metric_delivery delivery, uint64_t values, uint64_t bytes)
{
    shard *own = own_shard();
    add(&own->values[on_gpu][delivery], values);
    add(&own->bytes[on_gpu][delivery], bytes);
}

void rd_metrics_ended(randd_status status)
{
    size_t i = 0;
    while (i + 1 < LENGTH(endings) && endings[i].status != status)
        i++;
    add(&own_shard()->endings[i], 1);
}

void rd_metrics_time(rd_latency latency, bool on_gpu, uint64_t nanoseconds)
{
    size_t i = 0;
    while (i < LENGTH(bucket_ns) && nanoseconds > bucket_ns[i])
        i++;
    histogram *own = &own_shard()->latencies[latency][on_gpu];
    add(&own->buckets[i], 1);
    add(&own->nanoseconds, nanoseconds);
}

void rd_metrics_add(rd_gauge gauge, int64_t change)
{
    add(&own_shard()->gauges[gauge], (uint64_t)change);
}

void rd_metrics_set(rd_gauge gauge, uint64_t value)
{
    atomic_store_explicit(&shards[0].gauges[gauge], value, memory_order_relaxed);
}

/* Takes a cell of the first shard, and sums that cell over all shards. */
static uint64_t total(const cell *first)
{
    ptrdiff_t offset = (const char *)first - (const char *)shards;
    uint64_t sum = 0;
    for (size_t i = 0; i < LENGTH(shards); i++) {
        const void *same = (const char *)&shards[i] + offset;
        sum += atomic_load_explicit((const cell *)same, memory_order_relaxed);
    }
    return sum;
}

static void print_family(const char *name, const char *type, const char *help, FILE *out)
{
    fprintf(out, "# HELP randd_%s %s\n# TYPE randd_%s %s\n", name, help, name, type);
}

static void print_series(const series *about, const char *type, uint64_t value, FILE *out)
{
    if (about->help)
        print_family(about->name, type, about->help, out);
    fprintf(out, "randd_%s%s ", about->name, about->labels ? about->labels : "");
    if (about->nanoseconds)
        fprintf(out, "%.9f\n", (double)value / 1e9);
    else
        fprintf(out, "%" PRIu64 "\n", value);
}

static void print_delivered(const char *name, const char *help,
                            const cell cells[][RD_METRIC_DELIVERIES], FILE *out)
{
    print_family(name, "counter", help, out);
    for (size_t b = 0; b < LENGTH(backends); b++)
        for (size_t d = 0; d < RD_METRIC_DELIVERIES; d++)
            fprintf(out, "randd_%s{backend=\"%s\",delivery=\"%s\"} %" PRIu64 "\n", name,
                    backends[b], deliveries[d], total(&cells[b][d]));
}

static void print_endings(FILE *out)
{
    const cell *cells = shards[0].endings;
    print_family("requests_total", "counter", "Requests that have ended, refusals apart.", out);
    for (size_t i = 0; i < LENGTH(endings); i++)
        if (endings[i].outcome)
            fprintf(out, "randd_requests_total{outcome=\"%s\"} %" PRIu64 "\n", endings[i].outcome,
                    total(&cells[i]));
    print_family("refusals_total", "counter", "Requests refused.", out);
    for (size_t i = 0; i < LENGTH(endings); i++)
        if (endings[i].refusal)
            fprintf(out, "randd_refusals_total{code=\"%s\"} %" PRIu64 "\n", endings[i].refusal,
                    total(&cells[i]));
}

static void print_histogram(rd_latency latency, size_t backend, FILE *out)
{
    const histogram *first = &shards[0].latencies[latency][backend];
    const char *name = latencies[latency].name, *label = backends[backend];
    uint64_t count = 0;
    for (size_t i = 0; i < LENGTH(first->buckets); i++) {
        char bound[16] = "+Inf";
        if (i < LENGTH(bucket_ns))
            snprintf(bound, sizeof bound, "%g", (double)bucket_ns[i] / 1e9);
        count += total(&first->buckets[i]);
        fprintf(out, "randd_%s_bucket{backend=\"%s\",le=\"%s\"} %" PRIu64 "\n", name, label, bound,
                count);
    }
    fprintf(out, "randd_%s_sum{backend=\"%s\"} %.9f\n", name, label,
            (double)total(&first->nanoseconds) / 1e9);
    fprintf(out, "randd_%s_count{backend=\"%s\"} %" PRIu64 "\n", name, label, count);
}

void rd_metrics_print(FILE *out)
{
    static const series version = {"build_info", "The daemon's version.",
                                   .labels = "{version=\"" RANDD_VERSION "\"}"};
    const shard *first = &shards[0];
    print_series(&version, "gauge", 1, out);
    for (size_t i = 0; i < RD_GAUGES; i++) {
        /* A scrape can see a subtraction in one shard and miss its addition in another. */
        uint64_t value = total(&first->gauges[i]);
        print_series(&gauges[i], "gauge", value > INT64_MAX ? 0 : value, out);
    }
    for (size_t i = 0; i < RD_COUNTERS; i++)
        print_series(&counters[i], "counter", total(&first->counters[i]), out);
    print_delivered("values_total", "Values delivered.", first->values, out);
    print_delivered("bytes_total", "Bytes of values delivered.", first->bytes, out);
    print_endings(out);
    for (rd_latency latency = 0; latency < RD_LATENCIES; latency++) {
        print_family(latencies[latency].name, "histogram", latencies[latency].help, out);
        for (size_t backend = 0; backend < LENGTH(backends); backend++)
            print_histogram(latency, backend, out);
    }
}
