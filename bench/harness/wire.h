/* Just enough of the protocol for connections that librandd would not make. */
#ifndef RD_BENCH_WIRE_H
#define RD_BENCH_WIRE_H

#include "bench/harness/daemon.h"
#include "proto/frame.h"

/* Sending ignores a closed connection, which the next read finds. */
void rd_send_message(int socket, const Randd__ClientMessage *message);
void rd_send_hello(int socket);

#define RD_SEND(socket, KIND, field, content)                                                \
    rd_send_message(socket, &(Randd__ClientMessage){                                         \
                                PROTOBUF_C_MESSAGE_INIT(&randd__client_message__descriptor), \
                                RANDD__CLIENT_MESSAGE__KIND_##KIND,                          \
                                {.field = (content)}})

/* NULL if the connection has closed. The caller frees the message, and closes the descriptor that
 * came with it unless that is -1. */
Randd__ServerMessage *rd_receive_message(int socket, int *descriptor);

/* Shakes hands on a connected socket, and returns it. */
int rd_handshake(int socket);
void rd_send_endless_request(int socket);

/* Closes sockets, then waits until the daemon has closed its ends. */
void rd_disconnect(const rd_daemon *daemon, const int *sockets, unsigned count);

#endif
