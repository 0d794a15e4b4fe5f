#include "daemon/io/channel.h"

#include "daemon/io/tls.h"

#include <errno.h>
#include <linux/sockios.h>
#include <openssl/err.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    TLS_RECORD_BYTES = SSL3_RT_MAX_PLAIN_LENGTH,
    TLS_BYTES_PER_WRITE = 128 << 10 /* encryption is slow, and others wait meanwhile */
};

static bool is_transient(int cause)
{
    return cause == EAGAIN || cause == EINTR;
}

/* OpenSSL's own socket BIO cannot pass MSG_MORE, without which each record is a packet that wakes
 * the client. Gathering the records here instead would leave a stalled reader holding them. */
static int send_record(BIO *bio, const char *data, size_t bytes, size_t *sent)
{
    const rd_channel *channel = BIO_get_data(bio);
    ssize_t done =
        send(channel->socket, data, bytes, MSG_NOSIGNAL | (channel->more_follows ? MSG_MORE : 0));
    BIO_clear_retry_flags(bio);
    if (done < 0 && is_transient(errno))
        BIO_set_retry_write(bio);
    *sent = done > 0 ? (size_t)done : 0;
    return done > 0;
}

static long control_sender(BIO *bio, int command, long number, void *pointer)
{
    (void)bio;
    (void)number;
    (void)pointer;
    return command == BIO_CTRL_FLUSH;
}

static BIO *new_sender(rd_channel *channel)
{
    static BIO_METHOD *method;
    if (!method && (method = BIO_meth_new(BIO_TYPE_SOURCE_SINK, "randd sender"))) {
        BIO_meth_set_write_ex(method, send_record);
        BIO_meth_set_ctrl(method, control_sender);
    }
    BIO *sender = method ? BIO_new(method) : NULL;
    if (sender) {
        BIO_set_data(sender, channel);
        BIO_set_init(sender, 1);
    }
    return sender;
}

bool rd_channel_start_tls(rd_channel *channel, SSL_CTX *context)
{
    channel->tls = context ? SSL_new(context) : NULL;
    if (!channel->tls || SSL_set_rfd(channel->tls, channel->socket) != 1)
        return false;
    BIO *sender = new_sender(channel);
    SSL_set0_wbio(channel->tls, sender);
    return sender != NULL;
}

/* Whether a TLS call that failed only has to wait. */
static bool tls_must_wait(rd_channel *channel, int result, bool reading)
{
    int cause = SSL_get_error(channel->tls, result);
    if (cause == SSL_ERROR_WANT_WRITE)
        channel->writable = false;
    if (reading) {
        channel->readable = false;
        channel->read_needs_write = cause == SSL_ERROR_WANT_WRITE;
    }
    return cause == SSL_ERROR_WANT_WRITE || (reading && cause == SSL_ERROR_WANT_READ);
}

randd_status rd_channel_handshake(rd_channel *channel, rd_identity *tenant, rd_error *error)
{
    ERR_clear_error();
    int result = SSL_accept(channel->tls);
    if (result == 1)
        return rd_tls_identify(channel->tls, tenant, error);
    return tls_must_wait(channel, result, true) ? RANDD_AGAIN
                                                : rd_tls_explain_failure(channel->tls, error);
}

static ssize_t read_tls(rd_channel *channel, unsigned char *buffer, size_t capacity)
{
    ERR_clear_error();
    size_t done = 0;
    while (done < capacity) {
        size_t part;
        if (SSL_read_ex(channel->tls, buffer + done, capacity - done, &part) != 1)
            return tls_must_wait(channel, 0, true) ? (ssize_t)done : -1;
        done += part;
    }
    return (ssize_t)done;
}

ssize_t rd_channel_read(rd_channel *channel, void *buffer, size_t capacity)
{
    if (channel->tls)
        return read_tls(channel, buffer, capacity);
    /* With no room for ancillary data, the kernel closes any descriptors that the peer sends. */
    ssize_t done = recv(channel->socket, buffer, capacity, 0);
    channel->readable = done == (ssize_t)capacity;
    if (done < 0 && is_transient(errno))
        return 0;
    return done > 0 ? done : -1;
}

/* If it stops short, the kernel may hold a last part of a packet until the caller comes back. */
static ssize_t write_tls(rd_channel *channel, const rd_output *output, size_t offered)
{
    ERR_clear_error();
    size_t done = 0;
    for (const struct iovec *part = output->parts; part < output->parts + output->count; part++)
        for (size_t at = 0, written; at < part->iov_len; at += written, done += written) {
            if (done >= TLS_BYTES_PER_WRITE)
                return (ssize_t)done;
            size_t left = part->iov_len - at;
            size_t record = left < TLS_RECORD_BYTES ? left : TLS_RECORD_BYTES;
            channel->more_follows = done + record < offered;
            int result = SSL_write_ex(channel->tls, (char *)part->iov_base + at, record, &written);
            channel->more_follows = false;
            if (result != 1)
                return tls_must_wait(channel, 0, false) ? (ssize_t)done : -1;
        }
    return (ssize_t)done;
}

static ssize_t send_parts(int socket, const rd_output *output)
{
    if (output->count == 1 && output->descriptor < 0)
        return send(socket, output->parts->iov_base, output->parts->iov_len, MSG_NOSIGNAL);
    struct msghdr message = {.msg_iov = (struct iovec *)output->parts, .msg_iovlen = output->count};
    union {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(sizeof(int))];
    } control = {.bytes = {0}};
    if (output->descriptor >= 0) {
        control.header = (struct cmsghdr){
            .cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
        memcpy(control.bytes + CMSG_LEN(0), &output->descriptor, sizeof(int));
        message.msg_control = &control;
        message.msg_controllen = sizeof control;
    }
    return sendmsg(socket, &message, MSG_NOSIGNAL);
}

ssize_t rd_channel_write(rd_channel *channel, const rd_output *output)
{
    size_t offered = 0;
    for (size_t i = 0; i < output->count; i++)
        offered += output->parts[i].iov_len;
    if (channel->tls)
        return write_tls(channel, output, offered);
    ssize_t done = send_parts(channel->socket, output);
    channel->writable = done == (ssize_t)offered;
    return done < 0 && is_transient(errno) ? 0 : done;
}

void rd_channel_finish(rd_channel *channel)
{
    if (channel->tls && SSL_is_init_finished(channel->tls))
        SSL_shutdown(channel->tls);
    SSL_free(channel->tls);
    channel->tls = NULL;
    channel->read_needs_write = false;
    channel->writable = true;
    shutdown(channel->socket, SHUT_WR);
}

bool rd_channel_has_undelivered(const rd_channel *channel)
{
    int queued = 0;
    return !channel->is_unix && ioctl(channel->socket, SIOCOUTQ, &queued) == 0 && queued > 0;
}

void rd_channel_close(rd_channel *channel)
{
    SSL_free(channel->tls);
    channel->tls = NULL;
    close(channel->socket);
}
