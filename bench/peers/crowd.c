#include "bench/peers/crowd.h"

#include "bench/harness/failure.h"
#include "bench/harness/options.h"
#include "bench/harness/sockets.h"
#include "bench/harness/threads.h"
#include "bench/harness/wire.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    THREADS = 4,
    OTHER_USER = 65534,
    SPARE_DESCRIPTORS = 200,
    EVENTS = 16,
    REOPEN_MS = 5 /* so that a crowd that is turned away does not spin */
};

typedef struct connection {
    rd_crowd_member member;
    uint64_t payload_left;
    bool counted; /* as settled */
} connection;

/* One thread's part of the crowd. */
typedef struct group {
    rd_crowd *crowd;
    pthread_t thread;
    int epoll;
    connection *connections;
    unsigned count, closed, next;
} group;

struct rd_crowd {
    const rd_neighbour *neighbour;
    rd_daemon daemon; /* a copy with its own unix_path, which the threads use until they end */
    group groups[THREADS];
    atomic_uint unsettled;
    atomic_uint_fast64_t served, refused, dropped;
    atomic_bool holds_unread; /* on a connection that the daemon has closed */
    atomic_bool stop;
};

const char *rd_crowd_missing(const rd_neighbour *neighbour)
{
    if (neighbour->on_unix && geteuid() != 0)
        return "only root can connect as another user";
    if (sysconf(_SC_OPEN_MAX) < (long)rd_scaled(neighbour->connections) + SPARE_DESCRIPTORS)
        return "the hard limit on open files is too low";
    return NULL;
}

static void watch(const group *own, connection *client, int operation)
{
    struct epoll_event event = {client->member.deaf ? EPOLLRDHUP : EPOLLIN, {.ptr = client}};
    rd_require(epoll_ctl(own->epoll, operation, client->member.socket, &event) == 0, "epoll_ctl");
}

static void open_next(group *own)
{
    connection *client = NULL;
    do {
        client = &own->connections[own->next];
        own->next = own->next + 1 < own->count ? own->next + 1 : 0;
    } while (client->member.socket >= 0);
    const rd_crowd *crowd = own->crowd;
    int socket = crowd->neighbour->on_unix ? rd_try_connect_unix(crowd->daemon.unix_path)
                                           : rd_try_connect_tcp(crowd->daemon.port, RD_OTHER_HOST);
    if (socket < 0) {
        rd_require(atomic_load(&crowd->stop), "the neighbour's connect");
        return;
    }
    client->member = (rd_crowd_member){.socket = socket, .kept = client->member.kept};
    client->payload_left = 0;
    own->closed--;
    watch(own, client, EPOLL_CTL_ADD);
    rd_send_hello(socket);
}

/* Counts a reply. False if it is the daemon's last. */
static bool note_reply(rd_crowd *crowd, const Randd__ServerMessage *reply)
{
    bool fatal = reply->kind_case == RANDD__SERVER_MESSAGE__KIND_FATAL;
    bool end = reply->kind_case == RANDD__SERVER_MESSAGE__KIND_END;
    const Randd__Error *error = fatal ? reply->fatal : end ? reply->end->error : NULL;
    if (!error) {
        crowd->served += reply->kind_case != RANDD__SERVER_MESSAGE__KIND_WELCOME;
        return true;
    }
    if (error->code != RANDD__CODE__CODE_LIMIT && error->code != RANDD__CODE__CODE_TIMEOUT &&
        error->code != RANDD__CODE__CODE_NO_MEMORY)
        rd_fail_row("the neighbour was refused: %s", error->message);
    crowd->refused += end;
    return end;
}

/* Takes one reply or some payload. False if the daemon has closed the connection. */
static bool receive(group *own, connection *client)
{
    rd_crowd_member *member = &client->member;
    if (client->payload_left) {
        /* On TCP this discards without copying, and only TCP neighbours read payloads. */
        static char unwritten[RD_MIB];
        ssize_t bytes =
            recv(member->socket, unwritten, MIN(client->payload_left, sizeof unwritten), MSG_TRUNC);
        client->payload_left -= (uint64_t)MAX(bytes, 0);
        return bytes > 0;
    }
    Randd__ServerMessage *reply = rd_receive_message(member->socket, &member->descriptor);
    bool open = reply && note_reply(own->crowd, reply);
    if (open) {
        if (reply->kind_case == RANDD__SERVER_MESSAGE__KIND_BLOCK &&
            reply->block->place_case != RANDD__BLOCK__PLACE_SLOT)
            client->payload_left = reply->block->bytes;
        own->crowd->neighbour->react(member, reply);
        if (member->deaf)
            watch(own, client, EPOLL_CTL_MOD);
    }
    if (member->descriptor >= 0)
        close(member->descriptor);
    if (reply)
        randd__server_message__free_unpacked(reply, NULL);
    return open;
}

static void serve(group *own, connection *client)
{
    /* The daemon has closed its end. Closing ours would free the descriptors that wait unread. */
    if (client->member.deaf) {
        watch(own, client, EPOLL_CTL_DEL);
        own->crowd->dropped++;
        own->crowd->holds_unread = true;
        return;
    }
    bool dropped = !receive(own, client);
    if (dropped || client->member.leaving) {
        own->crowd->dropped += dropped;
        rd_reset(client->member.socket);
        client->member.socket = -1;
        own->closed++;
    }
    if (!client->counted && (client->member.settled || client->member.socket < 0)) {
        client->counted = true;
        own->crowd->unsettled--;
    }
}

static void *run_group(void *argument)
{
    group *own = argument;
    /* The bare system call changes only this thread's user. */
    if (own->crowd->neighbour->on_unix)
        rd_require(syscall(SYS_setresuid, -1, OTHER_USER, -1) == 0, "setresuid");
    unsigned unopened = own->count;
    double last_opened = 0;
    while (!atomic_load(&own->crowd->stop)) {
        if (unopened || (own->closed && rd_seconds_now() > last_opened + 1e-3 * REOPEN_MS)) {
            open_next(own);
            unopened -= unopened != 0;
            last_opened = rd_seconds_now();
        }
        struct epoll_event events[EVENTS];
        int count = epoll_wait(own->epoll, events, EVENTS, unopened ? 0 : REOPEN_MS);
        for (int i = 0; i < count; i++)
            serve(own, events[i].data.ptr);
    }
    return NULL;
}

rd_crowd *rd_crowd_start(const rd_neighbour *neighbour, const rd_daemon *daemon)
{
    rd_crowd *crowd = rd_allocate(sizeof *crowd);
    unsigned count = (unsigned)rd_scaled(neighbour->connections);
    *crowd = (rd_crowd){.neighbour = neighbour, .daemon = *daemon, .unsettled = count};
    crowd->daemon.unix_path = rd_new_text("%s", daemon->unix_path);
    for (unsigned i = 0; i < THREADS; i++) {
        group *own = &crowd->groups[i];
        *own =
            (group){crowd, .epoll = epoll_create1(EPOLL_CLOEXEC), .count = (count + i) / THREADS};
        rd_require(own->epoll >= 0, "epoll_create1");
        own->closed = own->count;
        own->connections = rd_allocate(own->count * sizeof(connection));
        for (unsigned j = 0; j < own->count; j++)
            own->connections[j].member.socket = -1;
        own->thread = rd_start_thread(run_group, own);
    }
    while (atomic_load(&crowd->unsettled))
        rd_pause(0.005);
    if (neighbour->hoards)
        rd_daemon_await_stillness(daemon);
    return crowd;
}

static void release_member(rd_crowd_member *member)
{
    if (member->socket >= 0)
        rd_reset(member->socket);
    const struct iovec *kept = (const struct iovec *)rd_buffer_data(&member->kept);
    for (size_t i = 0; i < rd_buffer_length(&member->kept) / sizeof *kept; i++)
        munmap(kept[i].iov_base, kept[i].iov_len);
    rd_buffer_release(&member->kept);
}

void rd_crowd_stop(rd_crowd *crowd, rd_daemon *daemon)
{
    atomic_store(&crowd->stop, true);
    /* This also wakes the threads that are blocked on it. */
    rd_daemon_kill(daemon);
    for (group *own = crowd->groups; own < crowd->groups + THREADS; own++) {
        pthread_join(own->thread, NULL);
        for (unsigned i = 0; i < own->count; i++)
            release_member(&own->connections[i].member);
        free(own->connections);
        close(own->epoll);
    }
    free(crowd->daemon.unix_path);
    free(crowd);
}

uint64_t rd_crowd_served(const rd_crowd *crowd)
{
    return atomic_load(&crowd->served);
}

static bool is_loading(const rd_crowd *crowd, uint64_t served_before)
{
    const rd_gauge *gauge = crowd->neighbour->gauge;
    if (atomic_load(&crowd->holds_unread))
        return true;
    return rd_daemon_metric(&crowd->daemon, "randd_tenants") >= 2 &&
           (rd_crowd_served(crowd) > served_before ||
            (gauge && rd_daemon_metric(&crowd->daemon, gauge->name) >= gauge->min));
}

/* It waits, because a crowd may be between two connections or two requests. */
void rd_crowd_require_load(const rd_crowd *crowd, uint64_t served_before)
{
    double deadline = rd_seconds_now() + rd_bench.deadline / 4;
    while (!is_loading(crowd, served_before)) {
        if (rd_seconds_now() > deadline)
            rd_fail_row("the neighbour is not loading the daemon: %s", rd_crowd_summary(crowd));
        rd_pause(0.005);
    }
}

char *rd_crowd_summary(const rd_crowd *crowd)
{
    return rd_new_text("%" PRIu64 " replies, %" PRIu64 " refusals, %" PRIu64 " connections lost",
                       rd_crowd_served(crowd), (uint64_t)crowd->refused, (uint64_t)crowd->dropped);
}
