/* One client's throughput while another tenant, from another loopback address, misbehaves. */
#include "bench/harness/failure.h"
#include "bench/harness/readers.h"
#include "bench/harness/sockets.h"
#include "bench/harness/threads.h"
#include "bench/harness/wire.h"
#include "bench/rows/rows.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

typedef enum behaviour {
    FLOOD,
    STALL,
    HALF_SEND
} behaviour;

enum {
    CROWD_ADDRESS = 2,
    FLOOD_THREADS = 4,
    HALF_FRAME_BYTES = 32768
};

typedef struct crowd {
    rd_side victim;
    behaviour behaviour;
    unsigned count;
    int *sockets;
    int readable; /* an epoll set */
    pthread_t threads[FLOOD_THREADS];
    atomic_bool stop;
} crowd;

/* MSG_TRUNC discards without copying, so the crowd takes all that it can get at little cost. */
static void *drain(void *argument)
{
    crowd *tenant = argument;
    static char unwritten[RD_MIB];
    while (!atomic_load(&tenant->stop)) {
        struct epoll_event event;
        if (epoll_wait(tenant->readable, &event, 1, 10) == 1)
            recv(event.data.fd, unwritten, sizeof unwritten, MSG_TRUNC | MSG_DONTWAIT);
    }
    return NULL;
}

static void misbehave(const crowd *tenant, int socket)
{
    if (tenant->behaviour == HALF_SEND) {
        static const uint32_t half_frame[HALF_FRAME_BYTES / sizeof(uint32_t)] = {2 *
                                                                                 HALF_FRAME_BYTES};
        rd_send_all(socket, half_frame, sizeof half_frame);
        return;
    }
    rd_send_endless_request(socket);
    struct epoll_event event = {.events = EPOLLIN, .data.fd = socket};
    rd_require(epoll_ctl(tenant->readable, EPOLL_CTL_ADD, socket, &event) == 0, "epoll_ctl");
}

/* Until the sockets' buffers are full, a crowd that never reads is still being served. */
static void await_stall(const rd_daemon *daemon)
{
    double sent = -1;
    double before = 0;
    do {
        rd_pause(0.05);
        before = sent;
        sent = rd_daemon_metric(daemon, "randd_bytes_total");
    } while (sent > before);
}

static rd_trial run_beside_crowd(void *self, uint64_t units, unsigned variant)
{
    crowd *tenant = self;
    const rd_daemon *daemon = rd_shared_daemon();
    for (unsigned i = 0; i < tenant->count; i++)
        tenant->sockets[i] = rd_handshake(rd_connect_tcp(daemon->port, CROWD_ADDRESS));
    for (unsigned i = 0; i < tenant->count; i++)
        misbehave(tenant, tenant->sockets[i]);
    if (tenant->behaviour == STALL)
        await_stall(daemon);
    unsigned threads = tenant->behaviour == FLOOD ? FLOOD_THREADS : 0;
    atomic_store(&tenant->stop, false);
    for (unsigned i = 0; i < threads; i++)
        tenant->threads[i] = rd_start_thread(drain, tenant);

    rd_trial trial = tenant->victim.run(tenant->victim.self, units, variant);

    atomic_store(&tenant->stop, true);
    for (unsigned i = 0; i < threads; i++)
        pthread_join(tenant->threads[i], NULL);
    rd_disconnect(daemon, tenant->sockets, tenant->count);
    return trial;
}

static void against_being_alone(const rd_row *row, rd_row_result *result)
{
    rd_readers readers;
    crowd tenant = {.victim = rd_readers_open(&readers, rd_shared_daemon()->tcp_address,
                                              RANDD_TRANSPORT_SOCKET, 1, RD_NORMAL_F32),
                    .behaviour = row->kind,
                    .count = (unsigned)rd_scaled(row->clients),
                    .sockets = rd_allocate(row->clients * sizeof(int)),
                    .readable = epoll_create1(EPOLL_CLOEXEC)};
    rd_require(tenant.readable >= 0, "epoll_create1");
    tenant.victim.units = rd_scaled(row->bytes / RD_READ_UNIT);
    rd_side crowded = {.run = run_beside_crowd, .self = &tenant, .units = tenant.victim.units};
    rd_compare(row, crowded, tenant.victim, result);
    close(tenant.readable);
    free(tenant.sockets);
    rd_readers_close(&readers);
}

static void add(const char *name, const char *deed, behaviour kind)
{
    rd_add_row((rd_row){
        rd_new_text("tenant/%s", name),
        rd_new_text("1 TCP client beside a tenant who %s on 1,000 connections", deed),
        "the same alone", .target = {RD_RATIO_AT_LEAST, 0.4}, .measure = against_being_alone,
        .kind = kind, .clients = 1000, .bytes = 256 * RD_MIB, .repeats = 3, .extra_deadlines = 2});
}

void rd_add_tenant_rows(void)
{
    add("flood", "floods", FLOOD);
    add("stall", "stalls", STALL);
    add("half-send", "half-sends", HALF_SEND);
    rd_add_row((rd_row){"tenant/one-stall", "1 TCP client beside one that has stopped reading",
                        "the same alone", .target = {RD_RATIO_AT_LEAST, 0.9},
                        .measure = against_being_alone, .kind = STALL, .clients = 1,
                        .bytes = 256 * RD_MIB});
}
