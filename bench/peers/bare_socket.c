#include "bench/peers/bare_socket.h"

#include "bench/harness/failure.h"
#include "bench/harness/readers.h"
#include "bench/harness/sockets.h"
#include "bench/harness/threads.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

/* What separate requests are answered from. */
#define READY_BYTES (4 * RD_MIB)
/* What long reads come from, since a real server sends no byte twice. A last-level cache may hold
 * 300 MB. */
#define UNCACHED_BYTES (2 * RD_GIB)
#define LARGEST_WRITE RD_MIB
/* The system cuts this down to the most that it allows. */
#define LARGE_BUFFER ((int)(4 * RD_MIB))

static const struct {
    uint64_t write_bytes;
    bool large_buffers;
} tunings[] = {{256 * RD_KIB, false}, {64 * RD_KIB, false}, {LARGEST_WRITE, false},
               {256 * RD_KIB, true},  {64 * RD_KIB, true},  {LARGEST_WRITE, true}};

static const char *const tuning_names[RD_LENGTH(tunings) + 1] = {"256 KiB writes",
                                                                 "64 KiB writes",
                                                                 "1 MiB writes",
                                                                 "256 KiB writes, large buffers",
                                                                 "64 KiB writes, large buffers",
                                                                 "1 MiB writes, large buffers"};

typedef struct order {
    uint64_t bytes, write_bytes;
} order;

typedef struct connection {
    int ends[2]; /* the client's and the server's */
    pthread_t server;
    const char *ready; /* the server goes round these bytes, from start */
    uint64_t ready_bytes, start;
    char *inbox;
    rd_checksum checksum;
} connection;

struct rd_bare_socket {
    bool tcp, large_buffers;
    unsigned clients;
    connection *connections;
    char *ready;
    order order;
};

static uint64_t next_piece(order wanted, uint64_t done)
{
    return wanted.bytes - done < wanted.write_bytes ? wanted.bytes - done : wanted.write_bytes;
}

static void *serve(void *argument)
{
    const connection *pair = argument;
    for (order wanted; rd_try_receive_all(pair->ends[1], &wanted, sizeof wanted);)
        for (uint64_t done = 0; done < wanted.bytes; done += wanted.write_bytes)
            rd_send_all(pair->ends[1], pair->ready + (pair->start + done) % pair->ready_bytes,
                        next_piece(wanted, done));
    return NULL;
}

static void connect_all(rd_bare_socket *bare)
{
    const int size = LARGE_BUFFER;
    for (connection *pair = bare->connections; pair < bare->connections + bare->clients; pair++) {
        rd_socket_pair(bare->tcp, pair->ends);
        if (bare->large_buffers)
            rd_require(setsockopt(pair->ends[0], SOL_SOCKET, SO_RCVBUF, &size, sizeof size) == 0 &&
                           setsockopt(pair->ends[1], SOL_SOCKET, SO_SNDBUF, &size, sizeof size) ==
                               0,
                       "setsockopt");
        pair->server = rd_start_thread(serve, pair);
    }
}

static void disconnect_all(rd_bare_socket *bare)
{
    for (connection *pair = bare->connections; pair < bare->connections + bare->clients; pair++) {
        close(pair->ends[0]);
        pthread_join(pair->server, NULL);
        close(pair->ends[1]);
    }
}

static void prepare(rd_bare_socket *bare, uint64_t bytes, unsigned variant)
{
    bare->order = (order){bytes, tunings[variant].write_bytes};
    /* Setting a buffer size ends the kernel's own tuning for good, so a change needs new
     * sockets. */
    if (bare->large_buffers != tunings[variant].large_buffers) {
        disconnect_all(bare);
        bare->large_buffers = tunings[variant].large_buffers;
        connect_all(bare);
    }
}

rd_bare_socket *rd_bare_socket_open(bool tcp, unsigned clients)
{
    rd_bare_socket *bare = rd_allocate(sizeof *bare);
    *bare = (rd_bare_socket){.tcp = tcp,
                             .clients = clients,
                             .connections = rd_allocate(clients * sizeof(connection)),
                             .ready = rd_allocate(READY_BYTES)};
    for (unsigned i = 0; i < clients; i++)
        bare->connections[i] = (connection){
            .ready = bare->ready, .ready_bytes = READY_BYTES, .inbox = rd_allocate(LARGEST_WRITE)};
    connect_all(bare);
    return bare;
}

void rd_bare_socket_close(rd_bare_socket *bare)
{
    disconnect_all(bare);
    for (unsigned i = 0; i < bare->clients; i++)
        free(bare->connections[i].inbox);
    free(bare->connections);
    free(bare->ready);
    free(bare);
}

static void read_every_byte(void *self, unsigned index)
{
    const rd_bare_socket *bare = self;
    connection *pair = &bare->connections[index];
    rd_send_all(pair->ends[0], &bare->order, sizeof bare->order);
    for (uint64_t done = 0; done < bare->order.bytes; done += bare->order.write_bytes) {
        uint64_t bytes = next_piece(bare->order, done);
        rd_receive_all(pair->ends[0], pair->inbox, bytes);
        rd_checksum_add(&pair->checksum, pair->inbox, bytes, done);
    }
    pair->start += bare->order.bytes;
}

static rd_trial run_readers(void *self, uint64_t units, unsigned variant)
{
    rd_bare_socket *bare = self;
    prepare(bare, units * RD_READ_UNIT, variant);
    return rd_throughput(bare->clients * bare->order.bytes,
                         rd_run_together(bare->clients, read_every_byte, bare));
}

/* Made once, and in huge pages where the system has them, which spares the writers TLB misses. */
static const char *uncached_memory(size_t bytes)
{
    static char *memory;
    if (!memory) {
        memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        rd_require(memory != MAP_FAILED, "mmap");
        madvise(memory, bytes, MADV_HUGEPAGE);
        memset(memory, 0x5A, bytes);
    }
    return memory;
}

rd_side rd_bare_readers(rd_bare_socket *bare)
{
    uint64_t bytes = rd_scaled(UNCACHED_BYTES);
    uint64_t share = bytes / bare->clients / LARGEST_WRITE * LARGEST_WRITE;
    for (unsigned i = 0; i < bare->clients; i++) {
        bare->connections[i].ready = uncached_memory(bytes) + i * share;
        bare->connections[i].ready_bytes = share;
    }
    return (rd_side){.run = run_readers, .self = bare, .variants = tuning_names};
}

static void request(rd_calls *calls, uint64_t index, unsigned variant)
{
    (void)index;
    rd_bare_socket *bare = calls->self;
    prepare(bare, calls->bytes, variant);
    rd_send_all(bare->connections->ends[0], &bare->order, sizeof bare->order);
    rd_receive_all(bare->connections->ends[0], calls->buffer, calls->bytes);
}

rd_side rd_bare_requests(rd_bare_socket *bare, rd_calls *calls)
{
    calls->call = request;
    calls->self = bare;
    return rd_calls_side(calls);
}
