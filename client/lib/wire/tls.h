/* TLS 1.3 over a connected socket. No call waits: AGAIN means poll for session->events. */
#ifndef RD_CLIENT_WIRE_TLS_H
#define RD_CLIENT_WIRE_TLS_H

#include "core/error.h"

#include <openssl/bio.h>
#include <stdbool.h>
#include <sys/uio.h>

/* What a client's sessions share. The files, any of which may be NULL, are read on first use. */
typedef struct rd_tls {
    const char *ca_file, *certificate_file, *key_file;
    SSL_CTX *context;
    BIO_METHOD *socket_method;
} rd_tls;

typedef struct rd_tls_session {
    SSL *ssl;
    int fd;
    short events;
    bool starved; /* what OpenSSL has read ahead, if anything, is only part of a record */
    rd_error socket_error;
    rd_error failure; /* of a read: it waits until the bytes before it have been taken */
} rd_tls_session;

void rd_tls_release(rd_tls *tls);

/* The server's certificate must be for host. The session must not move. Errors: TLS. */
randd_status rd_tls_begin(rd_tls_session *session, rd_tls *tls, int fd, const char *host,
                          rd_error *error);
/* Sends nothing, so a forked child may call it. */
void rd_tls_end(rd_tls_session *session);

/* These give OK, AGAIN, TLS or CONNECTION. */
randd_status rd_tls_handshake(rd_tls_session *session, rd_error *error);
randd_status rd_tls_send(rd_tls_session *session, const void *data, size_t bytes, size_t *sent,
                         rd_error *error);
randd_status rd_tls_receive(rd_tls_session *session, struct iovec space, size_t *received,
                            rd_error *error);

/* Whether there are bytes to receive that the socket no longer shows. */
bool rd_tls_buffered(const rd_tls_session *session);

#endif
