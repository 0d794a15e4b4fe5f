/* Bytes in and out of one non-blocking socket, plain or through TLS. */
#ifndef RD_DAEMON_IO_CHANNEL_H
#define RD_DAEMON_IO_CHANNEL_H

#include "daemon/session/session.h"

#include <openssl/ssl.h>

typedef struct rd_channel {
    SSL *tls;
    int socket;
    bool is_unix;
    /* False from when a call would block until polling reports the socket ready. */
    bool readable, writable;
    bool read_needs_write; /* TLS must send something before it can read on */
    bool more_follows;     /* another TLS record comes after the one being sent */
} rd_channel;

/* Only one thread may call this, and the channel must not move afterwards. False if there is no
 * context or no memory. */
bool rd_channel_start_tls(rd_channel *channel, SSL_CTX *context);

/* Gives OK with the certificate's tenant, or AGAIN. Errors: TLS. */
randd_status rd_channel_handshake(rd_channel *channel, rd_identity *tenant, rd_error *error);

/* These give the bytes moved, which may be 0, or -1 once the peer has gone. */
ssize_t rd_channel_read(rd_channel *channel, void *buffer, size_t capacity);
ssize_t rd_channel_write(rd_channel *channel, const rd_output *output);

/* Says that no more will be written. Reads then give the socket's raw bytes. */
void rd_channel_finish(rd_channel *channel);
/* Whether closing now could lose something that was written. */
bool rd_channel_has_undelivered(const rd_channel *channel);
void rd_channel_close(rd_channel *channel);

#endif
