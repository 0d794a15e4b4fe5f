#include "bench/harness/wire.h"

#include "bench/harness/failure.h"
#include "bench/harness/sockets.h"
#include "bench/harness/threads.h"
#include "proto/frame.h"

#include <sys/socket.h>
#include <unistd.h>

enum {
    SHORT_FRAME_BYTES = 4096
};

static void send_message(int socket, const Randd__ClientMessage *message)
{
    uint8_t frame[SHORT_FRAME_BYTES];
    rd_send_all(socket, frame, rd_frame_pack(&message->base, frame));
}

int rd_handshake(int socket)
{
    Randd__Hello hello = RANDD__HELLO__INIT;
    hello.protocol_version = RD_PROTOCOL_VERSION;
    Randd__ClientMessage message = RANDD__CLIENT_MESSAGE__INIT;
    message.kind_case = RANDD__CLIENT_MESSAGE__KIND_HELLO;
    message.hello = &hello;
    send_message(socket, &message);

    uint8_t frame[SHORT_FRAME_BYTES];
    rd_receive_all(socket, frame, RD_FRAME_HEADER_BYTES);
    uint32_t length = rd_frame_length(frame);
    if (length > sizeof frame)
        rd_fail_row("the daemon's welcome is too long");
    rd_receive_all(socket, frame, length);
    Randd__ServerMessage *answer = randd__server_message__unpack(NULL, length, frame);
    if (!answer || answer->kind_case != RANDD__SERVER_MESSAGE__KIND_WELCOME)
        rd_fail_row("no welcome: %s",
                    answer && answer->kind_case == RANDD__SERVER_MESSAGE__KIND_FATAL
                        ? answer->fatal->message
                        : "some other message came");
    randd__server_message__free_unpacked(answer, NULL);
    return socket;
}

void rd_send_endless_request(int socket)
{
    Randd__Request request = RANDD__REQUEST__INIT;
    request.id = 1;
    request.distribution = "uniform";
    request.dtype = "f32";
    request.endless = true;
    Randd__ClientMessage message = RANDD__CLIENT_MESSAGE__INIT;
    message.kind_case = RANDD__CLIENT_MESSAGE__KIND_REQUEST;
    message.request = &request;
    send_message(socket, &message);
}

void rd_disconnect(const rd_daemon *daemon, const int *sockets, unsigned count)
{
    double open_before = rd_daemon_metric(daemon, "randd_connections");
    if (open_before < count)
        rd_fail_row("the daemon has kept only %.0f of %u connections", open_before, count);
    for (unsigned i = 0; i < count; i++) {
        /* A reset leaves no port in TIME_WAIT. */
        setsockopt(sockets[i], SOL_SOCKET, SO_LINGER, &(struct linger){1, 0},
                   sizeof(struct linger));
        close(sockets[i]);
    }
    while (rd_daemon_metric(daemon, "randd_connections") > open_before - count)
        rd_pause(0.005);
}
