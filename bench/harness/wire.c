#include "bench/harness/wire.h"

#include "bench/harness/failure.h"
#include "bench/harness/sockets.h"
#include "bench/harness/threads.h"

#include <string.h>
#include <sys/socket.h>

enum {
    SHORT_FRAME_BYTES = 4096
};

void rd_send_message(int socket, const Randd__ClientMessage *message)
{
    rd_buffer frame = {0};
    rd_require(rd_frame_append(&frame, &message->base), "malloc");
    rd_try_send_all(socket, rd_buffer_data(&frame), rd_buffer_length(&frame));
    rd_buffer_release(&frame);
}

void rd_send_hello(int socket)
{
    Randd__Hello hello = RANDD__HELLO__INIT;
    hello.protocol_version = RD_PROTOCOL_VERSION;
    RD_SEND(socket, HELLO, hello, &hello);
}

static bool receive_header(int socket, uint8_t *header, int *descriptor)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    struct msghdr message = {.msg_iov = &(struct iovec){header, RD_FRAME_HEADER_BYTES},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    ssize_t bytes = recvmsg(socket, &message, MSG_CMSG_CLOEXEC);
    *descriptor = -1;
    if (bytes <= 0)
        return false;
    const struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
    if (rights)
        memcpy(descriptor, CMSG_DATA(rights), sizeof *descriptor);
    return rd_try_receive_all(socket, header + bytes, RD_FRAME_HEADER_BYTES - (size_t)bytes);
}

Randd__ServerMessage *rd_receive_message(int socket, int *descriptor)
{
    uint8_t frame[SHORT_FRAME_BYTES];
    if (!receive_header(socket, frame, descriptor))
        return NULL;
    uint32_t length = rd_frame_length(frame);
    if (length > sizeof frame)
        rd_fail_row("the daemon's message is too long");
    if (!rd_try_receive_all(socket, frame, length))
        return NULL;
    Randd__ServerMessage *message = randd__server_message__unpack(NULL, length, frame);
    if (!message)
        rd_fail_row("the daemon's message cannot be read");
    return message;
}

int rd_handshake(int socket)
{
    rd_send_hello(socket);
    int descriptor = -1;
    Randd__ServerMessage *answer = rd_receive_message(socket, &descriptor);
    if (!answer || answer->kind_case != RANDD__SERVER_MESSAGE__KIND_WELCOME)
        rd_fail_row("no welcome: %s",
                    answer && answer->kind_case == RANDD__SERVER_MESSAGE__KIND_FATAL
                        ? answer->fatal->message
                        : "the connection closed, or another message came");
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
    RD_SEND(socket, REQUEST, request, &request);
}

void rd_disconnect(const rd_daemon *daemon, const int *sockets, unsigned count)
{
    double open_before = rd_daemon_metric(daemon, "randd_connections");
    if (open_before < count)
        rd_fail_row("the daemon has kept only %.0f of %u connections", open_before, count);
    for (unsigned i = 0; i < count; i++)
        rd_reset(sockets[i]);
    while (rd_daemon_metric(daemon, "randd_connections") > open_before - count)
        rd_pause(0.005);
}
