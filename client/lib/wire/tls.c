#include "client/lib/wire/tls.h"

#include "client/lib/wire/socket.h"
#include "proto/tls_suites.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <poll.h>
#include <string.h>

/* OpenSSL's own socket BIO raises SIGPIPE, so these three replace it. */

static int socket_write(BIO *bio, const char *data, size_t bytes, size_t *sent)
{
    rd_tls_session *session = BIO_get_data(bio);
    randd_status status = rd_socket_send(session->fd, data, bytes, sent, &session->socket_error);
    BIO_clear_retry_flags(bio);
    if (status == RANDD_AGAIN)
        BIO_set_retry_write(bio);
    return status == RANDD_OK;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): written through the iovec */
static int socket_read(BIO *bio, char *data, size_t bytes, size_t *received)
{
    rd_tls_session *session = BIO_get_data(bio);
    struct iovec space = {data, bytes};
    randd_status status =
        rd_socket_receive(session->fd, &space, 1, false, NULL, received, &session->socket_error);
    BIO_clear_retry_flags(bio);
    if (status == RANDD_AGAIN)
        BIO_set_retry_read(bio);
    return status == RANDD_OK;
}

static long socket_control(BIO *bio, int command, long number, void *pointer)
{
    (void)bio;
    (void)number;
    (void)pointer;
    return command == BIO_CTRL_FLUSH;
}

static randd_status fail(rd_error *error, const char *what, const char *subject)
{
    unsigned long code = ERR_get_error();
    const char *reason =
        ERR_SYSTEM_ERROR(code) ? strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);
    ERR_clear_error();
    return rd_fail(error, RANDD_ERR_TLS, "%s%s: %s", what, subject, reason ? reason : "no reason");
}

static randd_status configure(rd_tls *tls, rd_error *error)
{
    tls->context = SSL_CTX_new(TLS_client_method());
    tls->socket_method = BIO_meth_new(BIO_TYPE_SOURCE_SINK, "randd socket");
    SSL_CTX *context = tls->context;
    if (!context || !tls->socket_method ||
        !SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) ||
        !rd_tls_prefer_fastest_suite(context))
        return fail(error, "cannot set up TLS", "");
    BIO_meth_set_write_ex(tls->socket_method, socket_write);
    BIO_meth_set_read_ex(tls->socket_method, socket_read);
    BIO_meth_set_ctrl(tls->socket_method, socket_control);
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
    /* One recv a record, not two. A larger buffer is slower: after each record OpenSSL moves all
     * the others to its front. */
    SSL_CTX_set_read_ahead(context, 1);
    SSL_CTX_set_default_passwd_cb_userdata(context, ""); /* or it would ask on the terminal */

    if (!(tls->ca_file ? SSL_CTX_load_verify_file(context, tls->ca_file)
                       : SSL_CTX_set_default_verify_paths(context)))
        return fail(error, "cannot read the TLS authorities in ",
                    tls->ca_file ? tls->ca_file : "the system's store");
    if (!tls->certificate_file)
        return RANDD_OK;
    if (!SSL_CTX_use_certificate_chain_file(context, tls->certificate_file))
        return fail(error, "cannot read the TLS certificate ", tls->certificate_file);
    const char *key_file = tls->key_file ? tls->key_file : tls->certificate_file;
    if (!SSL_CTX_use_PrivateKey_file(context, key_file, SSL_FILETYPE_PEM) ||
        !SSL_CTX_check_private_key(context))
        return fail(error, "cannot use the TLS key ", key_file);
    return RANDD_OK;
}

void rd_tls_release(rd_tls *tls)
{
    SSL_CTX_free(tls->context);
    BIO_meth_free(tls->socket_method);
    tls->context = NULL;
    tls->socket_method = NULL;
}

static bool expect_host(SSL *ssl, const char *host)
{
    if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl), host))
        return true;
    SSL_set_hostflags(ssl, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    return SSL_set1_host(ssl, host) && SSL_set_tlsext_host_name(ssl, host);
}

randd_status rd_tls_begin(rd_tls_session *session, rd_tls *tls, int fd, const char *host,
                          rd_error *error)
{
    ERR_clear_error();
    if (!tls->context && configure(tls, error) != RANDD_OK) {
        rd_tls_release(tls);
        return error->status;
    }
    *session = (rd_tls_session){.ssl = SSL_new(tls->context), .fd = fd};
    BIO *bio = session->ssl && expect_host(session->ssl, host) ? BIO_new(tls->socket_method) : NULL;
    if (!bio)
        return fail(error, "cannot start TLS with ", host);
    BIO_set_data(bio, session);
    BIO_set_init(bio, 1);
    SSL_set_bio(session->ssl, bio, bio);
    return RANDD_OK;
}

void rd_tls_end(rd_tls_session *session)
{
    SSL_free(session->ssl);
    session->ssl = NULL;
}

static randd_status interpret(rd_tls_session *session, int result, rd_error *error)
{
    int kind = SSL_get_error(session->ssl, result);
    session->events = kind == SSL_ERROR_WANT_WRITE ? POLLOUT : POLLIN;
    if (kind == SSL_ERROR_NONE)
        return RANDD_OK;
    if (kind == SSL_ERROR_WANT_READ || kind == SSL_ERROR_WANT_WRITE)
        return RANDD_AGAIN;
    long verdict = SSL_get_verify_result(session->ssl);
    if (verdict != X509_V_OK)
        rd_error_set(error, RANDD_ERR_TLS, "the server's certificate is not accepted: %s",
                     X509_verify_cert_error_string(verdict));
    else if (session->socket_error.status != RANDD_OK)
        *error = session->socket_error;
    else if (kind == SSL_ERROR_ZERO_RETURN)
        rd_error_set(error, RANDD_ERR_CONNECTION, "the server closed the connection");
    else
        fail(error, "TLS failed", "");
    ERR_clear_error();
    return error->status;
}

randd_status rd_tls_handshake(rd_tls_session *session, rd_error *error)
{
    ERR_clear_error();
    randd_status status = interpret(session, SSL_connect(session->ssl), error);
    session->starved = status == RANDD_AGAIN;
    return status;
}

randd_status rd_tls_send(rd_tls_session *session, const void *data, size_t bytes, size_t *sent,
                         rd_error *error)
{
    ERR_clear_error();
    return interpret(session, SSL_write_ex(session->ssl, data, bytes, sent), error);
}

randd_status rd_tls_receive(rd_tls_session *session, struct iovec space, size_t *received,
                            rd_error *error)
{
    *received = 0;
    ERR_clear_error();
    /* One read gives one record at most. */
    for (bool more = session->failure.status == RANDD_OK; more;) {
        size_t bytes = 0;
        int result = SSL_read_ex(session->ssl, (char *)space.iov_base + *received,
                                 space.iov_len - *received, &bytes);
        randd_status status = interpret(session, result, &session->failure);
        session->starved = status == RANDD_AGAIN;
        *received += bytes;
        more = status == RANDD_OK && *received < space.iov_len && SSL_has_pending(session->ssl);
    }
    if (*received > 0)
        return RANDD_OK;
    if (session->starved)
        return RANDD_AGAIN;
    *error = session->failure;
    return error->status;
}

bool rd_tls_buffered(const rd_tls_session *session)
{
    return session->ssl && !session->starved &&
           (SSL_has_pending(session->ssl) || session->failure.status != RANDD_OK);
}
